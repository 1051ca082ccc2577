"""Features through the API, each in a process of its own: python steps.py REPEATS STEP ...

It runs in a folder that `save` has filled. The result is printed as JSON: each step's seconds, the
megabytes that it adds at its peak, and the longest that Ctrl-C would have had to wait.
"""

import json
import multiprocessing
import pickle
import re
import signal
import sys
import time
from pathlib import Path

import numpy as np

import fetaflow as ff
from fetaflow.readers import write_events

THREE_TERMS = "0.8*pfp(0.01) + 0.1*singleton + 0.1*degree"
PFP_MIXTURE = "0.9*pfp(0.01) + 0.1*random"
SOCIAL = "0.3*common_neighbours + 0.5*activity(1000, 0.75) + 0.2*degree"


def newcomers_only(model):
    return lambda history: ff.grow(model, nodes=len(history) // 3, outer={"new": 3}, seed=0)


def prepared(folder):
    return ff.prepare(ff.read(folder / "links.csv"), **json.loads((folder / "rules.json").read_text()))


def churn(history):
    return ff.evolve(history, steps=20, add=len(history) // 40, delete=len(history) // 40, seed=0)


# Each takes the history, and runs in the folder.
QUICK = {
    "read and prepare": lambda _: prepared(Path()),
    "write": lambda history: history.write("written.csv"),
    "summarize": ff.summarize,
    "trajectory": ff.trajectory,
    "score three terms": lambda history: ff.evaluate(history, THREE_TERMS),
    "score `recency`": lambda history: ff.evaluate(history, "recency(1000)"),
    "fit `pfp + singleton`": lambda history: ff.fit(history, "pfp + singleton"),
    "grow a PFP mixture": lambda history: ff.grow(PFP_MIXTURE, like=history, seed=0),
}
SLOW = {
    "grow `degree`, newcomers only": newcomers_only("degree"),
    "grow `degree**1.1`, newcomers only": newcomers_only("degree**1.1"),
    "grow with shared neighbours": lambda history: ff.grow(SOCIAL, like=history, seed=0),
    "score `triangle`": lambda history: ff.evaluate(history, "triangle"),
    "score `common_neighbours`": lambda history: ff.evaluate(history, "common_neighbours"),
    "compare": lambda history: ff.compare(history, {"a": THREE_TERMS, "b": PFP_MIXTURE}, holdout=0.2),
    "calibration": lambda history: ff.calibration(history, PFP_MIXTURE),
    "fit with the GLM": lambda history: ff.fit(history, "degree + random").glm,
    "fit with a profile": lambda history: ff.profile(history, "pfp + singleton"),
    "attachment curve": ff.attachment_curve,
    "fit an `exp(...)`": lambda history: ff.fit(history, "exp(log1p(degree) + log1p(events(1000)))"),
    "windows": lambda history: ff.windows(history, "degree + random"),
    "change points": lambda history: ff.change_points(history, "degree + random"),
    "placebo": ff.placebo,
    "rank 2,000 links": lambda history: ff.rank(PFP_MIXTURE, history, 0.2, sample=2000),
    "forecast": lambda history: ff.forecast(PFP_MIXTURE, history, holdout=0.2, replicates=5),
    "fitness": ff.fit_fitness,
    "search": ff.search,
    "evolve by as many changes": churn,
}
STEPS = QUICK | SLOW


def save(events, folder, **rules):
    """Keep events as a file, and their history ready to load."""
    Path(folder).mkdir(exist_ok=True)
    write_events(events, Path(folder, "links.csv"))
    Path(folder, "rules.json").write_text(json.dumps(rules))
    Path(folder, "history").write_bytes(pickle.dumps(prepared(Path(folder))))


def use_every_kernel():
    for model in ("degree", "degree**1.1", "degree * age(9)"):
        ff.grow(model, nodes=20, outer={"new": 2}, seed=0)
    events = ff.grow("degree", nodes=50, outer={"new": 2, "inner": 1}, seed=0).to_frame()
    ff.prepare(events)
    text = events.astype({"source": "str", "target": "str"})
    history = ff.prepare(text, directed=True, disconnected="delay")
    ff.evaluate(history, "0.4*triangle + 0.3*common_neighbours + 0.2*reciprocal + 0.1*degree")
    ff.fit_fitness(history)
    ff.trajectory(history)


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(step):
    with Path("history").open("rb") as stream:
        history = pickle.load(stream)
    Path("/proc/self/clear_refs").write_text("5")
    before, heard = megabytes("VmRSS"), [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    try:
        STEPS[step](history)
    except ff.FetaflowError:  # not every step is defined on every shape
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    heard.append(time.perf_counter())
    return heard[-1] - heard[0], max(megabytes("VmHWM") - before, 1), np.diff(heard).max()


if __name__ == "__main__":
    repeats, *steps = sys.argv[1:]
    use_every_kernel()
    assert len(ff.fit(ff.grow("degree", nodes=50, outer={"new": 2}, seed=0), "pfp").glm)  # for the imports
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        found = {step: pool.map(measure, [step] * int(repeats), 1) for step in steps}
    print(json.dumps({step: min(own) for step, own in found.items() if all(own)}))

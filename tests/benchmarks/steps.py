"""Each step on one size of network, in a process of its own: python steps.py LINKS FOLDER RESULT"""

import json
import sys
import time
from pathlib import Path

import fetaflow as ff


def use_every_kernel():
    for model in ("degree", "degree**1.1", "degree * age(9)"):
        ff.grow(model, nodes=20, outer={"new": 2}, seed=0)
    events = ff.grow("degree", nodes=50, outer={"new": 2, "inner": 1}, seed=0).to_frame()
    ff.prepare(events)
    history = ff.prepare(
        events.astype({"source": "str", "target": "str"}), directed=True, disconnected="delay"
    )
    ff.evaluate(history, "0.4*triangle + 0.3*common_neighbours + 0.3*reciprocal")
    ff.fit_fitness(history)
    ff.trajectory(history)


def megabytes(field):
    return (
        next(
            int(line.split()[1])
            for line in Path("/proc/self/status").read_text().splitlines()
            if field in line
        )
        / 1024
    )


def measure(links, folder):
    """By step: its seconds, and the megabytes that it adds at its peak."""
    found, file = {}, Path(folder, "links.csv")

    def step(name, work):
        Path("/proc/self/clear_refs").write_text("5")
        before, start = megabytes("VmRSS"), time.perf_counter()
        result = work()
        found[name] = time.perf_counter() - start, max(megabytes("VmHWM") - before, 1)
        return result

    history = step(
        "grow a PFP mixture with inner links",
        lambda: ff.grow("0.9*pfp(0.01) + 0.1*random", nodes=links // 4, outer={"new": 3, "inner": 1}, seed=0),
    )
    step(
        "score three terms",
        lambda: ff.evaluate(history.head(links), "0.8*pfp(0.01) + 0.1*singleton + 0.1*degree"),
    )
    step("fit `pfp + singleton`", lambda: ff.fit(history.head(links), "pfp + singleton"))
    history.write(file)
    step("read and prepare", lambda: ff.prepare(ff.read(file)))
    return found


if __name__ == "__main__":
    use_every_kernel()
    ff.fit(ff.grow("degree", nodes=50, outer={"new": 2}, seed=0), "pfp")
    Path(sys.argv[3]).write_text(json.dumps(measure(int(sys.argv[1]), sys.argv[2])))

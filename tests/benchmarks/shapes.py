"""Made-up events of any size, in the shapes that strain one step or another. No model of ours grows them."""

import numpy as np
import pandas as pd


def _events(source, target):
    return pd.DataFrame({"source": source, "target": target, "time": np.arange(len(source))})


def _growing(links, links_a_node, skew, rng):
    """A newcomer's link, or else one between old nodes. The larger `skew`, the more the oldest are drawn."""
    present = 2 + np.arange(links) // links_a_node
    source, target = (present * rng.random((2, links)) ** skew).astype(np.int64)
    arrives = np.arange(links) % links_a_node < max(links_a_node // 40, 1) * min(links_a_node - 1, 3)
    events = _events(np.where(arrives, present, source), target)
    return events.assign(time=np.where(arrives, (present - 2) * links_a_node, events["time"]))


def ordinary(links, rng):
    return _growing(links, 4, 2, rng)


def heavy_hubs(links, rng):
    """The largest hub has a tenth of all the links."""
    return _growing(links, 4, np.log(links / 4) / np.log(10), rng)


def mostly_inner(links, rng):
    return _growing(links, 39, 2, rng)


def many_triangles(links, rng):
    """Teams of six, from among those who arrived at about the same time."""
    teams = links // 13
    members = (np.arange(teams)[:, None] * 2 - rng.geometric(0.02, (teams, 6))).clip(min=0)
    one, other = np.triu_indices(6, 1)
    events = _events(members[:, one].ravel(), members[:, other].ravel())
    return events.assign(time=events["time"] // 15)


def one_huge_tie(links, rng):
    events = ordinary(links, rng)
    return events.assign(time=events["time"].clip(upper=links // 100)).sample(frac=1, random_state=rng)


def text_names(links, rng):
    """Addresses for names, and dates for times."""
    events = ordinary(links, rng)
    names = "user." + pd.Index(rng.permutation(links // 4 + 3)).astype(str) + "@example.org"
    time = pd.Timestamp("2001-01-01") + pd.to_timedelta(events["time"] * 37, "s")
    return pd.DataFrame({"source": names[events["source"]], "target": names[events["target"]], "time": time})


def removals(links, rng):
    """A third of the links are removed again, at some later time."""
    events = ordinary(links * 3 // 4, rng).assign(action="add")
    removed = events.sample(frac=1 / 3, random_state=rng).assign(action="remove")
    removed["time"] = rng.integers(removed["time"] + 1, len(events) + 4)
    return pd.concat([events, removed]).sort_values("time", kind="stable")


def reference_lists(links, rng):
    """Papers that each cite twenty, mostly recent, ones."""
    citing = 2 + np.arange(links) // 20
    cited = (citing * (1 - rng.random(links) ** 3)).astype(np.int64).clip(max=citing - 1)
    return _events(citing, cited).assign(time=citing)


def two_modes(links, rng):
    users, items = ((2 + np.arange(links) // each) * rng.random(links) ** 1.5 for each in (8, 30))
    return _events(*(own.astype(np.int64) for own in (users, items + links)))


def heavy_repeats(links, rng):
    """Messages, each between one of twenty times fewer pairs."""
    pairs = ordinary(links // 20, rng)
    rows = (np.linspace(1, len(pairs), links) * rng.random(links) ** 0.3).astype(np.int64)
    return _events(pairs["source"].to_numpy()[rows], pairs["target"].to_numpy()[rows])


def a_star(links, rng):
    """Nine links in ten are to one hub."""
    leaf = 1 + np.arange(links)
    return _events(leaf, np.where(rng.random(links) < 0.9, 0, rng.integers(leaf)))


def near_complete(links, rng):
    one, other = np.triu_indices(int((2.2 * links) ** 0.5), 1)
    rows = rng.permutation(len(one))[:links]
    return _events(one[rows], other[rows])


_OF_GROWTH = ordinary, heavy_hubs, many_triangles, mostly_inner, one_huge_tie, text_names, removals
_OF_OTHER_KINDS = reference_lists, two_modes, heavy_repeats, a_star, near_complete
SHAPES = {shape.__name__.replace("_", " "): shape for shape in _OF_GROWTH + _OF_OTHER_KINDS}
RULES = {"reference lists": {"directed": True}, "heavy repeats": {"directed": True, "repeats": "keep"}}

"""One colour and marker for each model and deletion rule, kept throughout a report."""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

REAL, RANDOM, DEGREE, MATCHING = "real", "random", "degree", "matching"
INK, MUTED, RULE = "#1b1f24", "#5b6470", "#e3e6ea"

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol. Markers tell models apart in
# grey print; the two lists differ in length, so a colour that comes round again has another marker.
COLOURS = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288", "#999933", "#56b4e9", "#882255")
MARKERS = ("D", "s", "^", "v", "p", "<", ">")
DASHES = ("-", "--", ":", "-.")


class Look(NamedTuple):
    colour: str
    marker: str = ""
    dashes: str = "-"


def assign_looks(models: Iterable[str]) -> dict[str, Look]:
    """The data, the baselines and matching look the same in every report; other models take turns."""
    looks = {REAL: Look(INK), RANDOM: Look("#8c939c", "X"), DEGREE: Look("#0072b2", "o")}
    looks[MATCHING] = Look("#004488", "o")
    others = [model for model in dict.fromkeys(models) if model not in looks]
    return looks | dict(zip(others, map(Look, cycle(COLOURS), cycle(MARKERS)), strict=False))

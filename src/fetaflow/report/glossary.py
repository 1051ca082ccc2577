"""Plain meanings of the words in formulas, for a reader who has not met them."""

import re
from collections.abc import Iterable

from fetaflow.report.study import Study

OPERATIONS = {
    "new": "a newcomer links to an existing node (one choice)",
    "inner": "two existing nodes link (two choices)",
    "pair": "two newcomers link to each other (no choice)",
    "remove": "a link is removed (two choices)",
}
COMPONENTS = {
    "random": "picks any node alike",
    "degree": "picks in proportion to a node's links: plain preferential attachment",
    "pfp": "positive-feedback preference: as degree at 0, and favours hubs more above 0, less below",
    "singleton": "picks among nodes with one link",
    "doubleton": "picks among nodes with two links",
    "triangle": "picks in proportion to the triangles that a node is in",
    "attribute": "picks in proportion to a number given for each node",
    "linear_decay": "a node's pull falls with its age, in a straight line",
    "exponential_decay": "a node's pull falls with its age, exponentially",
    "inverse": "the weaker a node's pull, the likelier it is picked",
}


def glossary(studies: Iterable[Study]) -> dict[str, str]:
    """The entries that these studies use."""
    used: set[str] = set()
    for study in studies:
        used.update(study.operations, re.findall(r"\w+", " ".join(study["scores"]["formula"])))
    return {word: meaning for word, meaning in (OPERATIONS | COMPONENTS).items() if word in used}

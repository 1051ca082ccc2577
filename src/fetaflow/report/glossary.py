"""Plain meanings of the words in formulas, for a reader who has not met them."""

import re
from collections.abc import Iterable

from fetaflow.models import COMPONENTS
from fetaflow.report.study import Study

OPERATIONS = {
    "new": "a newcomer links to an existing node (one choice)",
    "inner": "two existing nodes link (two choices)",
    "pair": "two newcomers link to each other (no choice)",
    "remove": "a link is removed (two choices)",
}
POSITIONS = {
    "first": "the first of two nodes to be chosen; in a directed network, the source",
    "second": "the node that the first one picks; 10+ in a key means choosers with 10 links or more",
    "new.in": "an existing node links to a newcomer",
}
MEANINGS = {
    "random": "picks any node alike",
    "degree": "picks in proportion to a node's links: plain preferential attachment",
    "pfp": "positive-feedback preference: as degree at 0, and favours hubs more above 0, less below",
    "singleton": "picks among nodes with one link",
    "doubleton": "picks among nodes with two links",
    "triangle": "picks in proportion to the triangles that a node is in",
    "degree_range": "picks among nodes whose degree lies in a range",
    "degree_plus": "picks in proportion to a node's links plus a constant",
    "degree_capped": "picks in proportion to a node's links, counted up to a cap",
    "curve": "a weight for each range of degree, given by where the range starts",
    "recency": "a node's pull halves for every so many changes since its last link",
    "activity": "picks by a node's links, each counting half for every so many changes since it was made",
    "age": "a node's pull halves for every so many nodes that arrive after it",
    "rank": "a node's pull falls as a power of its place in the order of arrival",
    "common_neighbours": "picks by neighbours shared with the chooser, weighted by a power of their degree",
    "reciprocal": "picks among nodes that already link to the chooser",
    "category": "a weight for each value of an attribute",
    "same": "picks among nodes that share the chooser's value of an attribute",
    "attribute": "picks in proportion to a number given for each node",
    "linear_decay": "a node's pull falls with its age, in a straight line",
    "exponential_decay": "a node's pull falls with its age, exponentially",
    "inverse": "the weaker a node's pull, the likelier it is picked",
}
MEANINGS |= {
    f"{way}_{name}": f"as {name}, counting only the links {words} a node"
    for way, words in (("in", "to"), ("out", "from"))
    for name in MEANINGS
    if f"{way}_{name}" in COMPONENTS
}
SIGNS = {
    "+": "mixes rules: the number before each is its share of the choices",
    " * ": "multiplies weights within a rule",
    "**": "raises a weight to a power",
}
MECHANISMS = {
    "recent activity": "how lately they gained a link",
    "shared neighbours": "the neighbours that they share with the chooser",
    "degree": "how many links they have",
    "age": "how long ago they arrived",
    "returned links": "whether they already link to the chooser",
    "likeness": "whether they share an attribute with the chooser",
    "the node itself": "their own attributes, or their order of arrival",
}
DELETIONS = {
    "preferential": "takes a link from a random node to an attractive neighbour",
    "inverse": "takes a link from a random node to an unattractive neighbour",
    "uniform": "takes any link of a random node",
    "matching": "takes links from the degrees that have too many nodes",
}


def glossary(studies: Iterable[Study]) -> dict[str, str]:
    """The entries that these studies use."""
    text = " ".join(" ".join([*study.operations, *study["scores"].get("formula", [])]) for study in studies)
    used = set(re.findall(r"new\.in|\w+", text)) | {sign for sign in SIGNS if sign in text}
    entries = OPERATIONS | POSITIONS | MEANINGS | SIGNS
    return {word.strip(): meaning for word, meaning in entries.items() if word in used}

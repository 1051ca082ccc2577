"""The rules that give a node its weight. A new component is one entry in the table below."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from fetaflow.errors import FetaflowError, one_of

DEGREES = ("degree", "in_degree", "out_degree")
# What a weight can depend on, beside those and `triangles` and `node`. These take no power.
TIMED = ("recency", "activity", "age", "linear")
ALONE = ("inverse", "closure", "reciprocal")  # and these are never part of a product


@dataclass(frozen=True)
class Parameter:
    """A component's argument. One that has `starts` can be fitted, between its bounds."""

    name: str
    low: float = -math.inf
    high: float = math.inf
    starts: tuple[float, ...] = ()
    logarithmic: bool = False  # fitted on a log scale
    default: Any = ...  # `...` is "left out"
    kind: Literal["number", "text", "term", "classes"] = "number"
    block: int | None = None  # shared by the weights of one factor's classes, where they multiply the term


@dataclass(frozen=True)
class Component:
    """`function` takes what the basis names, then the arguments, and gives weights.

    The basis `node` passes the population, and `closure` the shared neighbours' degrees. For `recency`
    and `age`, the function takes the arguments alone and gives the halvings for each step.
    """

    basis: str
    function: Callable[..., Any] = lambda *arguments: arguments
    parameters: tuple[Parameter, ...] = ()


EXPONENT = Parameter("exponent", -8, 8, starts=(1.0, 0.5, -0.5, 1.5))
_CLASSES = Parameter("weights", 1e-12, 1e12, starts=(1.0,), logarithmic=True, kind="classes")
_NAME = Parameter("name", kind="text")
_HALF_LIFE = Parameter("half_life", 0.5, 1e10, starts=(1e3, 30, 3e4), logarithmic=True)


def _pfp(degree: np.ndarray, delta: float) -> np.ndarray:
    positive = np.maximum(degree, 1)
    return np.where(degree > 0, positive ** (1 + delta * np.log10(positive)), 0.0)


def _curve(degree: np.ndarray, classes: tuple[tuple[int, float], ...]) -> np.ndarray:
    starts, weights = np.array(sorted(classes)).T
    return weights[np.maximum(np.searchsorted(starts, degree, side="right") - 1, 0)]


def _category(nodes: Any, name: str, classes: tuple[tuple[str, float], ...]) -> np.ndarray:
    codes, levels = nodes.categories(name)
    return np.array([dict(classes).get(level, 1.0) for level in [*levels, MISSING]])[codes]


MISSING = "(missing)"

COMPONENTS = {
    "random": Component("degree", np.ones_like),
    "degree": Component("degree", lambda degree: degree),
    "pfp": Component("degree", _pfp, (Parameter("delta", -5, 2, starts=(0.01, -0.15, -0.8, 0.2)),)),
    "singleton": Component("degree", lambda degree: degree == 1),
    "doubleton": Component("degree", lambda degree: degree == 2),
    "triangle": Component("triangles", lambda triangles: triangles),
    "degree_range": Component(
        "degree",
        lambda degree, low, high: (low <= degree) & (degree <= high),
        (Parameter("low", 0), Parameter("high", 0, default=math.inf)),
    ),
    "degree_plus": Component(
        "degree", np.add, (Parameter("constant", 1e-6, 1e9, starts=(1.0, 20.0), logarithmic=True),)
    ),
    "degree_capped": Component("degree", np.minimum, (Parameter("cap", 1),)),
    "curve": Component("degree", _curve, (_CLASSES,)),
    "recency": Component("recency", lambda half_life: 1 / half_life, (_HALF_LIFE,)),
    "activity": Component(
        "activity", parameters=(_HALF_LIFE, Parameter("power", 0.1, 4, starts=(1.0,), default=1.0))
    ),
    "age": Component("age", lambda half_life: 1 / half_life, (_HALF_LIFE,)),
    "exponential_decay": Component(
        "age",
        lambda rate: rate / math.log(2),
        (Parameter("rate", 1e-10, 1.5, starts=(1e-3, 2e-2, 2e-5), logarithmic=True),),
    ),
    "linear_decay": Component(
        "linear",
        parameters=(
            Parameter("rate", 1e-9, 1, starts=(1e-3, 1e-2, 1e-4), logarithmic=True),
            Parameter("floor", 0, 0.99, starts=(0.05,), default=0.01),
        ),
    ),
    "rank": Component(
        "node",
        lambda nodes, alpha: np.arange(1.0, nodes.count + 1) ** -alpha,
        (Parameter("alpha", -8, 8, starts=(0.5, -1.0)),),
    ),
    "common_neighbours": Component(
        "closure",
        lambda degree, power: np.maximum(degree, 1) ** power,
        (Parameter("power", -3, 3, starts=(0.0, -1.0), default=0.0),),
    ),
    "reciprocal": Component("reciprocal"),
    "attribute": Component("node", lambda nodes, name: nodes.numbers(name), (_NAME,)),
    "category": Component("node", _category, (_NAME, _CLASSES)),
    "same": Component("group", parameters=(_NAME,)),
    "inverse": Component(
        "inverse",
        parameters=(
            Parameter("beta", 1e-3, 1e9, starts=(1.0, 100.0), logarithmic=True, default=1.0),
            Parameter("of", kind="term", default=None),
        ),
    ),
}
COMPONENTS |= {
    f"{way}_{name}": replace(entry, basis=f"{way}_degree")
    for way in ("in", "out")
    for name, entry in COMPONENTS.items()
    if entry.basis == "degree" and name != "random"
}
_BUILT_IN = frozenset(COMPONENTS)


def component(name: str, function: Callable[..., Any], of: str = "degree") -> None:
    """Make a NumPy function a component, for every formula from now on.

    The function takes an array of what `of` names: "degree", "in_degree", "out_degree" or "triangles"; or,
    for "nodes", a table of the nodes' attributes. It returns weights of 0 or more. Its further arguments
    are numbers that a formula may give, or leave out to fit; a fit starts from their defaults.

    >>> import fetaflow as ff
    >>> component("logarithmic", lambda degree, shift=2.0: np.log(degree + shift))
    >>> ff.grow("logarithmic(1.5)", nodes=100, outer={"new": 1}, seed=1).links
    99
    """
    if not name.isidentifier() or name.lower() in _BUILT_IN:
        raise FetaflowError(
            f"A component needs one word as its name, and one that is not taken: not {name!r}."
        )
    further = (
        [] if isinstance(function, np.ufunc) else list(inspect.signature(function).parameters.values())[1:]
    )
    parameters = tuple(
        Parameter(
            given.name, -1e9, 1e9, starts=(1.0 if given.default is given.empty else float(given.default),)
        )
        for given in further
    )
    if one_of("basis", of, (*DEGREES, "triangles", "nodes")) == "nodes":
        entry = Component("node", lambda nodes, *numbers: function(nodes.table(), *numbers), parameters)
    else:
        entry = Component(of, function, parameters)
    COMPONENTS[name.lower()] = entry

"""The rules that give a node its weight. A new component is one entry in the table below."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Basis = Literal["degree", "triangles", "node", "recency", "age", "linear", "inverse"]


@dataclass(frozen=True)
class Parameter:
    """A component's argument. One that has `starts` can be fitted, between its bounds."""

    name: str
    low: float = -math.inf
    high: float = math.inf
    starts: tuple[float, ...] = ()
    logarithmic: bool = False  # fitted on a log scale
    default: Any = ...  # `...` is "left out"
    kind: Literal["number", "text", "term"] = "number"


@dataclass(frozen=True)
class Component:
    """`function` takes what the basis names, then the arguments.

    It gives weights by `degree`, by `triangles`, or by `node` (from the nodes' attributes and count);
    or, from the arguments alone, the halvings per step of `recency` or `age`.
    """

    basis: Basis
    function: Callable[..., Any] = lambda *arguments: arguments
    parameters: tuple[Parameter, ...] = ()


EXPONENT = Parameter("exponent", -8, 8, starts=(1.0, 0.5, -0.5, 1.5))


def _pfp(degree: np.ndarray, delta: float) -> np.ndarray:
    positive = np.maximum(degree, 1)
    return np.where(degree > 0, positive ** (1 + delta * np.log10(positive)), 0.0)


COMPONENTS = {
    "random": Component("degree", np.ones_like),
    "degree": Component("degree", lambda degree: degree),
    "pfp": Component("degree", _pfp, (Parameter("delta", -5, 2, starts=(0.01, -0.15, -0.8, 0.2)),)),
    "singleton": Component("degree", lambda degree: degree == 1),
    "doubleton": Component("degree", lambda degree: degree == 2),
    "triangle": Component("triangles", lambda triangles: triangles),
    "attribute": Component(
        "node", lambda nodes, name: nodes.attribute(name), (Parameter("name", kind="text"),)
    ),
    "linear_decay": Component(
        "linear",
        parameters=(
            Parameter("rate", 1e-9, 1, starts=(1e-3, 1e-2, 1e-4), logarithmic=True),
            Parameter("floor", 0, 0.99, starts=(0.05,), default=0.01),
        ),
    ),
    "exponential_decay": Component(
        "age",
        lambda rate: rate / math.log(2),
        (Parameter("rate", 1e-9, 10, starts=(1e-3, 1e-2, 1e-4, 1e-5), logarithmic=True),),
    ),
    "inverse": Component(
        "inverse",
        parameters=(
            Parameter("beta", 1e-3, 1e9, starts=(1.0, 100.0), logarithmic=True, default=1.0),
            Parameter("of", kind="term", default=None),
        ),
    ),
}

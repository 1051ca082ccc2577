"""Terms to the arrays that the kernels take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fetaflow.engine.codes import Array
from fetaflow.engine.weights import SETTINGS, Terms
from fetaflow.errors import FetaflowError

from .formula import DEGREE, Term

# Leaves room for sums, for products of two probabilities, and for an epoch's growth.
WEIGHT_RANGE = 1e150


class ExtremeWeightsError(FetaflowError):
    """A term's weights are too far apart for floating point."""


@dataclass(frozen=True)
class Population:
    """The nodes that tables are made for."""

    count: int
    attributes: Mapping[str, Array]
    largest_degree: int
    most_triangles: int = 0

    def attribute(self, name: str) -> Array:
        if name not in self.attributes:
            raise FetaflowError(
                f"The nodes have no attribute {name!r} (they have: {', '.join(self.attributes) or 'none'}). "
                f"Give it with attributes={{{name!r}: ...}}."
            )
        return self.attributes[name][: self.count]


def compile_terms(terms: Sequence[Term], population: Population) -> Terms:
    """Stack the terms' tables. An `inverse` term holds its attraction's, and a ceiling to take them from."""
    inverse = [term.uses("inverse") for term in terms]
    products = [
        (t.factors[0].arguments[1] or DEGREE) if i else t for t, i in zip(terms, inverse, strict=True)
    ]
    degrees = np.arange(population.largest_degree + 1.0)
    triangles = np.arange(population.most_triangles + 1.0)
    compiled = Terms(
        settings=np.zeros(len(terms), SETTINGS),
        by_degree=_tables(products, "degree", degrees, len(degrees)),
        by_triangles=_tables(products, "triangles", triangles, len(triangles)),
        by_node=_tables(
            products, "node", population, population.count * any(p.uses("node") for p in products)
        ),
        ceiling=np.zeros((len(terms), len(degrees))),
    )
    for row, (term, product) in enumerate(zip(terms, products, strict=True)):
        settings = compiled.settings[row]
        settings["uses_triangles"], settings["uses_nodes"] = product.uses("triangles"), product.uses("node")
        for factor in product.factors:
            basis = factor.component.basis
            if basis in ("recency", "age"):
                settings[f"{basis}_rate"] += factor.component.function(*factor.arguments)
            elif basis == "linear":
                settings["slope"], settings["floor"] = factor.arguments
        if inverse[row]:
            settings["inverse"] = True
            # The largest degree, as in the paper, unless an attraction could exceed it.
            most = np.maximum.accumulate(compiled.by_degree[row]) * compiled.by_node[row].max(initial=1.0)
            compiled.ceiling[row] = np.maximum(degrees, most) + term.factors[0].arguments[0]
    return compiled


def _tables(terms: Sequence[Term], basis: str, argument: object, size: int) -> Array:
    tables = np.ones((len(terms), size))
    for table, term in zip(tables, terms, strict=True):
        factors = [factor for factor in term.factors if factor.component.basis == basis]
        try:
            with np.errstate(over="raise", under="raise"):
                for factor in factors:
                    weights = np.asarray(factor.component.function(argument, *factor.arguments), np.float64)
                    table *= _power(weights, factor.exponent)
            usable = (
                not factors or ((table == 0) | ((table > 1 / WEIGHT_RANGE) & (table < WEIGHT_RANGE))).all()
            )
        except FloatingPointError:
            usable = False
        if not usable:
            raise ExtremeWeightsError(
                f"The weights of '{term}' on this network must be 0, or between {1 / WEIGHT_RANGE:g} and "
                f"{WEIGHT_RANGE:g}. Use milder numbers."
            )
    return tables


def _power(weights: Array, exponent: float) -> Array:
    """A weight of 0 stays 0 under a negative power."""
    if exponent == 1:
        return weights
    return np.power(weights, exponent, out=np.zeros_like(weights), where=(weights != 0) | (exponent == 0))

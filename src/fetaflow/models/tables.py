"""Terms to the arrays that the kernels take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.engine.weights import SETTINGS, Terms
from fetaflow.errors import FetaflowError

from .formula import DEGREE, Term

# Leaves room for sums, for products of two probabilities, and for an epoch's growth.
WEIGHT_RANGE = 1e150
_FLAGS = {
    "uses_triangles": ("triangles",),
    "uses_nodes": ("node",),
    "uses_direction": ("in_degree", "out_degree"),
    "uses_groups": ("group",),
    "reciprocal": ("reciprocal",),
    "closure": ("closure",),
}


class ExtremeWeightsError(FetaflowError):
    """A term's weights are negative, or too far apart for floating point."""


@dataclass(frozen=True)
class Population:
    """The nodes that tables are made for."""

    count: int
    attributes: Mapping[str, Array]
    directed: bool
    largest_degree: int
    most_triangles: int = 0

    def _attribute(self, name: str) -> Array:
        if name not in self.attributes:
            raise FetaflowError(
                f"The nodes have no attribute {name!r} (they have: {', '.join(self.attributes) or 'none'}). "
                f"Give it with attributes={{{name!r}: ...}}."
            )
        return self.attributes[name][: self.count]

    def numbers(self, name: str) -> Array:
        values = np.asarray(self._attribute(name))
        if values.dtype == object:
            raise FetaflowError(
                f'The attribute {name!r} holds text: use category("{name}") or same("{name}").'
            )
        if (values < 0).any():
            raise FetaflowError(
                f"The attribute {name!r} goes down to {values.min():g}; a weight can't be negative."
            )
        return values

    def categories(self, name: str) -> tuple[Array, list[str]]:
        """Each node's place among the attribute's values, or -1 if it has none; and the values as text."""
        codes, levels = pd.factorize(pd.Series(self._attribute(name)))
        return codes, [
            str(level).removesuffix(".0") if isinstance(level, float) else level for level in levels
        ]

    def table(self) -> pd.DataFrame:
        columns = {name: np.asarray(self._attribute(name)) for name in self.attributes}
        return pd.DataFrame(columns, index=range(self.count))


def compile_terms(terms: Sequence[Term], population: Population) -> Terms:
    """Stack the terms' tables. An `inverse` term holds its attraction's, and a ceiling to take them from."""
    products = [(term.factors[0].arguments[1] or DEGREE) if term.uses("inverse") else term for term in terms]
    for term in products:
        if term.uses("in_degree", "out_degree", "reciprocal") and not population.directed:
            raise FetaflowError(f"'{term}' needs a directed network: prepare or grow it with directed=True.")
    degrees = np.arange(population.largest_degree + 1.0)
    triangles = np.arange(population.most_triangles + 1.0)
    node_count, group_count = (population.count * any(p.uses(b) for p in products) for b in ("node", "group"))
    compiled = Terms(
        settings=np.zeros(len(terms), SETTINGS),
        by_degree=_tables(products, ("degree", "closure"), degrees, len(degrees)),
        by_in_degree=_tables(products, ("in_degree",), degrees, len(degrees)),
        by_out_degree=_tables(products, ("out_degree",), degrees, len(degrees)),
        by_triangles=_tables(products, ("triangles",), triangles, len(triangles)),
        by_node=_tables(products, ("node",), population, node_count),
        group=np.full((len(terms), group_count), -1, np.int32),
        next_in_group=np.empty((len(terms), group_count), np.int32),
        ceiling=np.zeros((len(terms), len(degrees))),
    )
    for row, (term, product) in enumerate(zip(terms, products, strict=True)):
        _set(compiled.settings[row], product)
        if product.uses("group"):
            compiled.group[row], compiled.next_in_group[row] = _groups(product, population)
        if product.uses("closure"):
            compiled.ceiling[row] = np.maximum.accumulate(compiled.by_degree[row] * degrees)
        if term.uses("inverse"):
            compiled.settings[row]["inverse"] = True
            # The largest degree, as in the paper, unless an attraction could exceed it.
            tables = (compiled.by_degree, compiled.by_in_degree, compiled.by_out_degree)
            most = np.prod([np.maximum.accumulate(table[row]) for table in tables], axis=0)
            most *= compiled.by_node[row].max(initial=1.0)
            compiled.ceiling[row] = np.maximum(degrees, most) + term.factors[0].arguments[0]
    return compiled


def _set(settings: np.void, term: Term) -> None:
    for flag, bases in _FLAGS.items():
        settings[flag] = term.uses(*bases)
    for factor in term.factors:
        basis = factor.component.basis
        if basis in ("recency", "age"):
            settings[f"{basis}_rate"] += factor.component.function(*factor.arguments)
        elif basis == "activity":
            half_life, settings["activity_power"] = factor.arguments
            settings["recency_rate"] = settings["activity_power"] / half_life
        elif basis == "linear":
            settings["slope"], settings["floor"] = factor.arguments


def _groups(term: Term, population: Population) -> tuple[Array, Array]:
    """Nodes are in one group where they agree on every field that the term names."""
    group = np.zeros(population.count, np.int64)
    for factor in term.factors:
        if factor.component.basis == "group":
            codes, levels = population.categories(*factor.arguments)
            known = (group >= 0) & (codes >= 0)
            group = np.where(known, pd.factorize(group * len(levels) + codes)[0], -1)
    order = np.argsort(group, kind="stable")
    firsts = np.flatnonzero(np.diff(group[order], prepend=-2))
    following = np.roll(order, -1)
    following[np.r_[firsts[1:], len(order)] - 1] = order[firsts]
    ring = np.empty_like(order)
    ring[order] = following
    return group, np.where(group >= 0, ring, np.arange(len(ring)))


def _tables(terms: Sequence[Term], bases: tuple[str, ...], argument: object, size: int) -> Array:
    tables = np.ones((len(terms), size))
    for table, term in zip(tables, terms, strict=True):
        factors = [factor for factor in term.factors if factor.component.basis in bases]
        try:
            with np.errstate(over="raise", under="raise", divide="ignore", invalid="ignore"):
                for factor in factors:
                    weights = np.asarray(factor.component.function(argument, *factor.arguments), np.float64)
                    table *= _power(weights, factor.exponent)
        except FloatingPointError:
            table[:] = np.nan
        if "degree" in bases and not np.isfinite(table[0]):  # as from log(0): degree 0 then has no weight
            table[0] = 0.0
        if factors and not ((table == 0) | ((table > 1 / WEIGHT_RANGE) & (table < WEIGHT_RANGE))).all():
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

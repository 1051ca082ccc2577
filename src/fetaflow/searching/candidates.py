"""A term on offer to a search."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

from fetaflow.durations import OWN_UNITS, SECONDS_IN
from fetaflow.history import History
from fetaflow.models import Factor, Term
from fetaflow.models.formula import RANDOM
from fetaflow.models.parser import parse_formula

_POWER_A_DELTA = 3.0  # the two then rise alike at a degree of about 30
_WIDEST_DELTA = 0.2  # to start from


class Candidate(NamedTuple):
    """A term with its numbers left out, and the same term with values to start from."""

    family: Term
    term: Term


def candidates(text: str, *starts: tuple[float, ...]) -> list[Candidate]:
    """One for each combination of the starting values."""
    family = parse_formula(text).terms[0]
    return [Candidate(family, family.with_shapes(values)) for values in product(*starts)]


def goes_by_calendar(history: History) -> bool:
    """A log of events does. Elsewhere a found model counts changes, so that it can grow without times."""
    is_log = history.repeats == "keep" and history.acts != "group"
    return is_log and history.time is not None and history.clock.times[-1] > 0


def as_duration(changes: float, history: History) -> tuple[float, str]:
    """How long so many changes take on average, in the longest unit that they fill."""
    clock = history.clock
    length = changes * clock.times[-1] / len(history)
    if not clock.is_calendar:
        return length, OWN_UNITS
    lengths = {
        unit: length / clock.length_of(unit, "") for unit in SECONDS_IN if unit not in ("weeks", "months")
    }
    unit = ["seconds", *(own for own in lengths if lengths[own] >= 1)][-1]
    return lengths[unit], unit


def in_time(candidate: Candidate, history: History) -> Candidate:
    """The same, with each half-life that is counted in changes given in time."""
    pairs = []
    for family, factor in zip(candidate.family.factors, candidate.term.factors, strict=True):
        if family.name.endswith(("recency", "activity")) and family.arguments[0] is ... and not family.unit:
            length, unit = as_duration(factor.arguments[0], history)
            family = replace(family, unit=unit)
            factor = replace(factor, arguments=(length, *factor.arguments[1:]), unit=unit)
        pairs.append((family, factor))
    return Candidate(*map(Term, zip(*pairs, strict=True)))


def simpler(candidate: Candidate) -> list[Candidate]:
    """The term with a factor left out, or with a number at its plain value."""
    found = []
    for place, factor in enumerate(candidate.family.factors):
        if not Term((factor,)).shapes and len(candidate.family.factors) == 1:
            continue
        plainer: list[tuple[Factor, ...]] = (
            [()] if factor.name != "common_neighbours" or len(candidate.family.factors) > 1 else []
        )
        if factor.exponent is ...:
            plainer.append((replace(factor, exponent=1.0),))
        elif factor.name in ("pfp", "degree_capped"):
            plainer.append((Factor("degree"),))
        elif factor.name.endswith("activity"):
            plainer.append((replace(factor, arguments=(..., 1.0)),))
        elif factor.name == "common_neighbours":
            plainer += [(replace(factor, arguments=(power,)),) for power in (0.0, -1.0, 1.0)]
        for others in plainer:
            family = Term(
                candidate.family.factors[:place] + others + candidate.family.factors[place + 1 :]
                or RANDOM.factors
            )
            values = candidate.family.shapes_in(candidate.term)
            gone = len(values) - len(family.shapes)
            before = len(Term(candidate.family.factors[:place]).shapes)
            found.append(Candidate(family, family.with_shapes(values[:before] + values[before + gone :])))
    return found


def look_alikes(candidate: Candidate) -> list[Candidate]:
    """`pfp` for a power of degree, and the reverse. Beside the one, the other is never added."""
    if str(candidate.family) not in ("pfp", "degree**..."):
        return []
    [value] = candidate.family.shapes_in(candidate.term)
    if candidate.family.factors[0].name == "pfp":
        return candidates("degree**...", (1 + _POWER_A_DELTA * value,))
    return candidates("pfp", (min(max((value - 1) / _POWER_A_DELTA, -_WIDEST_DELTA), _WIDEST_DELTA),))

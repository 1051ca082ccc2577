"""A model: the formulas for each operation."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from fetaflow.errors import FetaflowError, unknown

from .formula import RANDOM, Formula
from .parser import QUOTED, parse_formula

OPERATIONS = ("new", "inner", "remove")
_KEYS = ("new", "inner", "inner.first", "inner.second", "remove", "remove.first", "remove.second")

_BY_DEGREE = re.compile(r"(new|inner\.second|remove\.second)\.(\d{1,9})\+")

ModelSpec: TypeAlias = "Model | str | Mapping[str, Any]"


class Part(NamedTuple):
    """A formula, and the choices that it is for."""

    key: str
    formula: Formula
    first: bool  # serves the first of two choices
    second: bool  # serves the second, or a newcomer's
    low: int = 0  # from this degree of the chooser
    high: float = math.inf  # to below this one


@dataclass(frozen=True, repr=False)
class Model:
    """Formulas by key: an operation, or `inner.first`, `inner.second` and the same for `remove`.

    A key such as `new.1+` or `inner.second.10+` takes over for choosers of that degree or more.

    >>> model = Model.parse({"new": "degree", "inner": {"first": "random", "second": "pfp(0.1)"}})
    >>> print(model)
    new: degree; inner.first: random; inner.second: pfp(0.1)
    >>> Model.parse(str(model)) == model
    True
    """

    formulas: Mapping[str, Formula]

    @classmethod
    def parse(cls, spec: ModelSpec) -> "Model":
        """Read one formula for both `new` and `inner`, a mapping by operation, or a printed model."""
        if isinstance(spec, Model):
            return spec
        if isinstance(spec, str):
            spec = _split(spec)
        if not isinstance(spec, Mapping) or not spec:
            raise FetaflowError(
                f"A model is a formula, or a mapping of operations to formulas, not {spec!r}."
            )
        formulas = _flatten(spec)
        for operation in OPERATIONS[1:]:
            present = [key in formulas for key in (operation, f"{operation}.first", f"{operation}.second")]
            if any(present[1:]) and present != [False, True, True]:
                raise FetaflowError(f"Give {operation} either one formula, or both a first and a second.")
        for key in formulas:
            if _place(key)[0] not in formulas:
                raise FetaflowError(f"{key} is for some choosers only: give {_place(key)[0]} for the others.")
        return cls({key: formulas[key] for key in sorted(formulas, key=_rank)})

    def parts(self, operation: str) -> list[Part]:
        """An operation's formulas. Removals are random unless the model says otherwise."""
        found = {key: formula for key, formula in self.formulas.items() if key.startswith(operation)}
        if not found and operation != "remove":
            raise FetaflowError(f"The model '{self}' has no formula for {operation} links: add one.")
        parts = []
        for key, formula in (found or {"remove": Formula.of(RANDOM)}).items():
            base, low = _place(key)
            high = min(
                (start for name, start in map(_place, found) if name == base and start > low),
                default=math.inf,
            )
            first = base != "new" and not base.endswith("second")
            parts.append(Part(key, formula, first, not base.endswith("first"), low, high))
        return parts

    @property
    def is_fitted(self) -> bool:
        return not any(formula.open_numbers for formula in self.formulas.values())

    def require_fitted(self, *operations: str) -> None:
        for operation in operations:
            for part in self.parts(operation):
                if part.formula.open_numbers:
                    raise FetaflowError(
                        f"The formula '{part.formula}' leaves numbers out. "
                        "Fill them in, or fit it and use the fit's model."
                    )

    def describe(self) -> dict[str, str]:
        """The formulas as text, by operation."""
        return {
            operation: "; ".join(
                f"{part.key.partition('.')[2]}: {part.formula}".removeprefix(": ")
                for part in self.parts(operation)
            )
            for operation in OPERATIONS
            if operation == "remove" or any(key.startswith(operation) for key in self.formulas)
        }

    def __str__(self) -> str:
        if list(self.formulas) == ["new", "inner"] and self.formulas["new"] == self.formulas["inner"]:
            return str(self.formulas["new"])
        return "; ".join(f"{key}: {formula}" for key, formula in self.formulas.items())

    def __repr__(self) -> str:
        return f"Model.parse({str(self)!r})"


def _place(key: str) -> tuple[str, int]:
    """A key's choice, and the chooser's degree from which it holds."""
    match = _BY_DEGREE.fullmatch(key)
    return (match[1], int(match[2])) if match else (key, 0)


def _rank(key: str) -> tuple[int, int]:
    base, low = _place(key)
    return _KEYS.index(base), low


def _split(text: str) -> dict[str, str]:
    keyed = [
        re.fullmatch(r"\s*([\w.+]+)\s*:(.*)", part, re.S)
        for part in re.findall(rf"(?:{QUOTED}|[^;])+", text.strip())
    ]
    if not keyed or not all(keyed):
        return {"new": text, "inner": text}
    pairs = [(match[1], match[2].strip()) for match in keyed if match]
    if len(dict(pairs)) < len(pairs):
        raise FetaflowError(f"The model {text!r} names an operation twice: keep one.")
    return dict(pairs)


def _flatten(spec: Mapping[str, Any], prefix: str = "") -> dict[str, Formula]:
    formulas = {}
    for name, value in spec.items():
        key = f"{prefix}{name}".lower()
        key = f"inner.{key}" if key.partition(".")[0] in ("first", "second") else key
        base, low = _place(key)
        key = f"{base}.{low}+" if low else base
        if base not in _KEYS:
            raise unknown("operation", key, _KEYS)
        if isinstance(value, Mapping):
            formulas |= _flatten(value, f"{key}.")
        elif isinstance(value, str | Formula):
            formulas[key] = parse_formula(value) if isinstance(value, str) else value
        elif value is not None:
            raise FetaflowError(f"The formula for {key} must be text, such as 'degree', not {value!r}.")
    return formulas

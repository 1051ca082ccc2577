"""A model's formulas as the page prints them."""

import re
from typing import Any

from markupsafe import Markup

from fetaflow.models import Formula, Model
from fetaflow.report.study import Study
from fetaflow.report.wording import code

LONGEST_FORMULAS = 260  # letters: a longer model is folded away


def model_of(study: Study, name: str) -> Model:
    scores = study["scores"]
    return Model.parse(
        scores.loc[(scores["model"] == name) & (scores["operation"] == "overall"), "formula"].item()
    )


def parts(study: Study, name: str, operations: list[str] | None = None) -> dict[str, Formula]:
    """A model's formulas for the operations that have choices, without their terms of weight 0."""
    model = model_of(study, name)
    return {
        part.key: _without_unused_terms(part.formula)
        for operation in operations or study.operations
        for part in model.parts(operation)
    }


def formulas(study: Study, name: str, operations: list[str] | None = None) -> dict[str, str]:
    """Those as text, under "" if several share one; none if they are too long to read."""
    texts = {key: str(formula) for key, formula in parts(study, name, operations).items()}
    if len(set(texts.values())) == 1 < len(texts):
        texts = {"": next(iter(texts.values()))}
    return texts if sum(map(len, texts.values())) <= LONGEST_FORMULAS else {}


def formula_cell(texts: dict[str, str]) -> Markup:
    lines = (
        Markup('<span class="formula">{}{}</span>').format(
            key and Markup("<i>{}</i> ").format(key), code(text)
        )
        for key, text in texts.items()
    )
    return Markup().join(lines) or Markup("<small>long; folded away under Scores</small>")


def pasteable(study: Study, name: str) -> str:
    """The whole model, a formula to a line."""
    model = model_of(study, name)
    lines = [f"{key}: {formula}" for key, formula in model.formulas.items()]
    return ";\n".join(lines + [f"from {time}: {later}" for time, later in model.switches])


def term_cells(study: Study, row: Any) -> dict[str, str]:
    """The first cells of a table's row about one term of a model."""
    return {"Model": study.chip(row.model), "Operation": row.operation, "Term": code(short_term(row.term))}


def short_term(text: str) -> str:
    """
    >>> short_term("degree * curve({1: 0.5, 2: 1.5})")
    'degree * curve(…)'
    """
    return re.sub(r"\{.*?\}(?=\))", "…", text)


def _without_unused_terms(formula: Formula) -> Formula:
    """Shorter to read, and still the same model when pasted back in."""
    weights, terms = zip(*((weight, term) for weight, term in formula if weight != 0), strict=True)
    return Formula(terms, weights)

"""Text that a spreadsheet would run as a formula. In a CSV file, an apostrophe in front keeps it text."""

import pandas as pd

# Text that looks escaped already is escaped again, so that reading can take one apostrophe off.
_FORMULA = r"'* *[=+\-@\t\r\n]"
_NUMBER = r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def escaped(text: pd.Series) -> pd.Series:
    formulas = _are_formulas(text)
    return text.mask(formulas, "'" + text) if formulas.any() else text


def unescaped(columns: list[pd.Series]) -> list[pd.Series]:
    """Undo `escaped`. A file that also holds bare formulas was not escaped, and keeps its apostrophes."""
    if not any(text.str.startswith("'").any() for text in columns):
        return columns
    if any((_are_formulas(text) & ~text.str.startswith("'")).any() for text in columns):
        return columns
    return [
        text.mask(text.str.startswith("'") & _are_formulas(text.str[1:]), text.str[1:]) for text in columns
    ]


def _are_formulas(text: pd.Series) -> pd.Series:
    starts = text.str.match(_FORMULA)
    return starts & ~text.str.fullmatch(_NUMBER) if starts.any() else starts

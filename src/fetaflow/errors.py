"""The error that a user's mistake raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class FetaflowError(ValueError):
    """A mistake in a file, a formula or a setting. The message says what to change."""


def unknown(what: str, value: object, known: Iterable[str]) -> FetaflowError:
    """The error for a name that is not among `known`, with the nearest one as a hint.

    >>> print(unknown("component", "degre", ["degree", "random"]))
    Unknown component 'degre'. Did you mean 'degree'? Choose from: degree, random.
    """
    names = list(known)
    nearest = get_close_matches(str(value).lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return FetaflowError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(names)}.")

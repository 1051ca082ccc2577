"""Where the links that are held out of a fit begin."""

from fetaflow.errors import share

from .history import History, require_history


def holdout_start(history: History, holdout: float) -> int:
    """The first row of the last `holdout` share of the scored changes."""
    scored = len(require_history("history", history)) - history.warmup
    return len(history) - round(share("holdout", holdout) * scored)

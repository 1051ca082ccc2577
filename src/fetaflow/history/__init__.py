"""From events to a history: a simple graph's changes in one definite order."""

from .history import History
from .preparation import prepare

__all__ = ["History", "prepare"]

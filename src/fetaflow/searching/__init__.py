"""Finding the model: which terms each choice needs."""

from .selection import Search, search

__all__ = ["Search", "search"]

"""Choices, their scores, and the fits that make them most likely."""

from .choices import Choices, extract_choices
from .fitting import Fit, fit
from .profiles import profile
from .scores import evaluate

__all__ = ["Choices", "Fit", "evaluate", "extract_choices", "fit", "profile"]

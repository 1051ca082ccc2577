"""Choices, their scores, and the fits that make them most likely."""

from .changes import change_points, windows
from .choices import Choices, extract_choices
from .comparison import compare
from .curves import attachment_curve
from .fitness import fit_fitness
from .fitting import Fit, fit
from .profiles import profile
from .scores import evaluate

__all__ = [
    "Choices",
    "Fit",
    "attachment_curve",
    "change_points",
    "compare",
    "evaluate",
    "extract_choices",
    "fit",
    "fit_fitness",
    "profile",
    "windows",
]

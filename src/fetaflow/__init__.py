"""Find the rule that grew a network. Names load on first use, so that importing is instant.

Type checkers and editors read __init__.pyi instead.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_MODULE_OF = {
    "FetaflowError": "errors",
    "read": "readers",
    "History": "history",
    "prepare": "history",
    "Model": "models",
    "component": "models",
    "Fit": "fitting",
    "evaluate": "likelihood",
    "extract_choices": "likelihood",
    "fit": "fitting",
    "profile": "fitting",
    "attachment_curve": "fitting",
    "change_points": "searching.changes",
    "compare": "fitting",
    "drop_terms": "fitting",
    "fit_fitness": "fitting",
    "windows": "searching.changes",
    "search": "searching",
    "forecast": "prediction",
    "predict": "prediction",
    "rank": "prediction",
    "rank_scores": "prediction",
    "calibration": "simulation",
    "grow": "simulation",
    "placebo": "simulation",
    "evolve": "simulation",
    "evolution_statistics": "simulation",
    "degree_distribution": "statistics",
    "summarize": "statistics",
    "trajectory": "statistics",
    "report": "pipeline.in_memory",
    "load": "pipeline.loading",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


class _Package(ModuleType):
    """Importing the folder report/, even lazily, would otherwise put it in the place of the function."""

    report = property(lambda _: __getattr__("report"), lambda *_: None)


sys.modules[__name__].__class__ = _Package


def __dir__() -> list[str]:
    return __all__

"""Find the rule that grew a network. Names load on first use, so that importing is instant."""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "FetaflowError": "errors",
    "read": "readers",
    "History": "history",
    "prepare": "history",
    "Model": "models",
    "component": "models",
    "Fit": "inference",
    "evaluate": "inference",
    "extract_choices": "inference",
    "fit": "inference",
    "profile": "inference",
    "attachment_curve": "inference",
    "change_points": "inference",
    "compare": "inference",
    "fit_fitness": "inference",
    "windows": "inference",
    "search": "searching",
    "calibration": "simulation",
    "grow": "simulation",
    "evolve": "simulation",
    "evolution_statistics": "simulation",
    "degree_distribution": "statistics",
    "summarize": "statistics",
    "trajectory": "statistics",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

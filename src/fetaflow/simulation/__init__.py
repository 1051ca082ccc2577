"""Growing and evolving networks by the law that inference scores."""

from .evolution import evolve
from .growth import grow
from .verdict import evolution_statistics

__all__ = ["evolution_statistics", "evolve", "grow"]

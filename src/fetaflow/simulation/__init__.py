"""Growing and evolving networks by the law that inference scores."""

from .growth import grow

__all__ = ["grow"]

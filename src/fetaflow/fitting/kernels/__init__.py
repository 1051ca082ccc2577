"""The compiled loops of fitting."""

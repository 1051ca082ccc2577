"""The largest networks that fetaflow takes on."""

import os

from fetaflow.errors import FetaflowError

MOST_CHANGES = 500_000_000  # a link's key has 30 bits for each end
_BYTES_PER_CHANGE = 120  # about the peak of a simulation with inner links, or of a fit


def require_room(changes: float, what: str) -> None:
    """Refuse, before any work, what is past the limit or past this machine's memory."""
    if changes > MOST_CHANGES:
        raise FetaflowError(
            f"{what} means {changes:,.0f} links; the limit is {MOST_CHANGES:,}. Ask for fewer."
        )
    if hasattr(os, "sysconf"):
        needed, present = (
            changes * _BYTES_PER_CHANGE,
            os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        )
        if needed > present:
            raise FetaflowError(
                f"{what} means {changes:,.0f} links and about {needed / 1e9:.0f} GB of memory; "
                f"this machine has {present / 1e9:.0f} GB. Ask for fewer, or use a larger machine."
            )

"""The largest networks that fetaflow takes on."""

import os
from functools import cache
from pathlib import Path

from fetaflow.errors import FetaflowError

MOST_CHANGES = 500_000_000  # a link's key has 30 bits for each end
_BYTES_PER_CHANGE = 120  # about the peak of preparing, of growing with inner links, and of scoring
FEWER_LINKS = "Prepare fewer links, as with first_links"
_CONTAINERS_LIMIT = Path("/sys/fs/cgroup/memory.max")


def require_room(changes: float, what: str) -> None:
    """Refuse, before any work, what is past the limit or past this machine's memory."""
    if changes > MOST_CHANGES:
        raise FetaflowError(
            f"{what} means {changes:,.0f} links; the limit is {MOST_CHANGES:,}. Ask for fewer."
        )
    require_memory(changes * _BYTES_PER_CHANGE, f"{what}, at {changes:,.0f} links,", "Ask for fewer")


def require_memory(needed: float, what: str, remedy: str) -> None:
    if needed > memory():
        raise FetaflowError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{memory() / 1e9:,.1f} GB. {remedy}, or use a larger machine."
        )


@cache
def memory() -> float:
    """In bytes: the machine's, or a container's share of it."""
    if not hasattr(os, "sysconf"):
        return float("inf")
    share = _CONTAINERS_LIMIT.read_text().strip() if os.access(_CONTAINERS_LIMIT, os.R_OK) else ""
    whole = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min(whole, int(share)) if share.isdigit() else whole

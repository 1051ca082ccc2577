"""Progress bars for long steps."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def tracked(items: Sequence[Item], description: str, show: bool | None = None) -> Iterable[Item]:
    """The items, with a bar on standard error. By default it shows only on a terminal or in a notebook."""
    if not (sys.stderr.isatty() or "ipykernel" in sys.modules if show is None else show):
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=not show)

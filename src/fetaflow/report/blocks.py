"""What a section is made of. Every string is escaped in the page, unless it is `Markup`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: str


@dataclass(frozen=True)
class Facts:
    """A strip of headline numbers, by label."""

    kind: ClassVar = "facts"
    values: dict[str, str]


@dataclass(frozen=True)
class Table:
    """Rows of cells by heading. Columns named in `words` hold text, the others numbers."""

    kind: ClassVar = "table"
    title: str
    caption: str
    rows: list[dict[str, str]]
    words: Collection[str]

    @property
    def headings(self) -> list[str]:
        """The columns that hold something."""
        return [heading for heading in self.rows[0] if any(row[heading] for row in self.rows)]


@dataclass(frozen=True)
class Chart:
    """A drawn figure. `name` ends its file's name."""

    kind: ClassVar = "chart"
    name: str
    title: str
    caption: str
    svg: bytes


Block = Paragraph | Facts | Table | Chart

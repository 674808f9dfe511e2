"""Rows as a CSV or an xlsx file, in flat memory. No cell becomes a formula, and no value is rounded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from hyperdrive import cells
from hyperdrive.cells import Cell, Row

# With the apostrophe itself among them, dropping one leading apostrophe always gives the text back.
GUARDED = ("=", "+", "-", "@", "'")


def csv(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    """UTF-8. Text is always quoted, so NULL, which is nothing at all, differs from the empty text."""
    lines = (",".join(map(_field, row)) + "\r\n" for row in chain([columns], rows))
    while piece := "".join(islice(lines, 1000)):
        yield piece.encode(errors="replace")


def _field(cell: Cell) -> str:
    if cell is None:
        return ""
    if type(cell) is int:
        return str(cell)
    written = cells.text(cell)
    if not isinstance(cell, str) and (cells.is_number(cell) or written[0] != "-"):
        return written
    guard = "'" * (written.lstrip().startswith(GUARDED) or written.startswith(("\t", "\r")))
    return '"' + guard + written.replace('"', '""') + '"'


def xlsx(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    from hyperdrive import workbook

    return workbook.write(columns, rows)


class Format(NamedTuple):
    write: Callable[[Sequence[str], Iterable[Row]], Iterator[bytes]]
    media_type: str


FORMATS = {
    "csv": Format(csv, "text/csv; charset=utf-8"),
    "xlsx": Format(xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}

"""Rows as an xlsx file, in flat memory.

XlsxWriter makes the workbook, and the cells are written here, since it takes several times as long over each.
"""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from hyperdrive import cells
from hyperdrive.cells import Cell, Row
from hyperdrive.errors import TooLarge

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS, DIGITS = 1_048_576, 16_384, 32_767, 15  # Excel's limits
FIRST_DAY = date(1900, 3, 1)  # before it, Excel's calendar is a day off
EPOCH = datetime.fromisoformat("1899-12-30")
SHEET = "xl/worksheets/sheet1.xml"
STYLES = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"  # numbered from 1, in the order of their first use
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# What XML cannot hold is spelt _xHHHH_, and so is the first character of text that would read as such.
ESCAPED = re.compile("[&<>\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    """The file is made on disk before this returns, so that a refusal comes before the first byte."""
    if len(columns) > SHEET_COLUMNS:
        raise TooLarge(f"A sheet holds {SHEET_COLUMNS:,} columns. Take the CSV.")
    parts = _empty()
    before, after = re.split("<sheetData>.*</sheetData>", re.sub("<dimension [^>]*>", "", parts.pop(SHEET).decode()))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="replace", newline="") as sheet:
        sheet.writelines(chain([before, "<sheetData>"], _lines(columns, rows), ["</sheetData>", after]))
        sheet.flush()
        file = tempfile.TemporaryFile()  # noqa: SIM115 - closed once it has been read
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
            archive.write(sheet.name, SHEET)

    def pieces() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(2**16), b"")

    return pieces()


def _empty() -> dict[str, bytes]:
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, 255, 19)  # a date that does not fit shows as ####
        for at, style in enumerate(STYLES):
            sheet.write_blank(0, at, None, book.add_format({"num_format": style}))
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    letters = [xl_col_to_name(at) for at in range(len(columns))]
    for number, row in enumerate(chain([columns], rows), 1):
        if number > SHEET_ROWS:
            raise TooLarge(f"A sheet holds {SHEET_ROWS:,} rows. Take the CSV.")
        given = zip(letters, row, strict=True)
        line = [f'<c r="{letter}{number}"{_value(cell, number)}</c>' for letter, cell in given if cell is not None]
        yield f'<row r="{number}">{"".join(line)}</row>'


def _value(cell: Cell, line: int) -> str:
    """A cell's type and content. What Excel's own types would change is written as text."""
    if type(cell) is not str:
        if type(cell) is bool:
            return f' t="b"><v>{cell:d}</v>'
        if cells.is_number(cell) and _fits(cell):
            return f"><v>{cell!s}</v>"
        if type(cell) is date and cell >= FIRST_DAY:
            return f' s="1"><v>{cell.toordinal() - EPOCH.toordinal()}</v>'
        if type(cell) is datetime and not (cell.tzinfo or cell.microsecond % 1000) and cell.date() >= FIRST_DAY:
            return f' s="2"><v>{(cell - EPOCH) / timedelta(days=1)}</v>'
        cell = cells.text(cell)
    if len(cell) > CELL_CHARACTERS:
        raise TooLarge(
            f"Row {line - 1:,} has a value longer than a cell's {CELL_CHARACTERS:,} characters. Take the CSV."
        )
    return f' t="inlineStr"><is><t xml:space="preserve">{ESCAPED.sub(_escape, cell)}</t></is>'


def _escape(found: re.Match[str]) -> str:
    return ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def _fits(number: Any) -> bool:
    if isinstance(number, float) or (isinstance(number, int) and abs(number) < 10**DIGITS):
        return True
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0") if isinstance(number, Decimal) else ""
    return isinstance(number, Decimal) and len(digits) <= DIGITS and -300 < number.adjusted() < DIGITS

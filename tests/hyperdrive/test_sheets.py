import csv
import io
import tracemalloc
from datetime import UTC, date, datetime, time
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperdrive import cells, sheets
from hyperdrive.errors import TooLarge

any_cell = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.decimals(allow_nan=False)),
    *(st.text(st.characters()), st.binary(), st.dates(), st.times(), st.datetimes(timezones=st.just(UTC) | st.none())),
)
# A value, its field in CSV, and what a spreadsheet holds.
CASES = [
    (None, "", None),
    ("", '""', ""),
    ("=1+1", '"\'=1+1"', "=1+1"),
    (" -2", '"\' -2"', " -2"),
    ("+a", '"\'+a"', "+a"),
    ("@a", '"\'@a"', "@a"),
    ("'a", "\"''a\"", "'a"),
    ("007", '"007"', "007"),
    ("<r><t>a</t></r>", '"<r><t>a</t></r>"', "<r><t>a</t></r>"),
    (-5, "-5", -5),
    (-1.5, "-1.5", -1.5),
    (float("-inf"), '"\'-Infinity"', "-Infinity"),
    (True, "true", True),
    (Decimal("-1.10"), "-1.10", -1.1),
    (Decimal("1E+3"), "1000", 1000),
    (Decimal("0.1234567890123456789"), "0.1234567890123456789", "0.1234567890123456789"),
    (2**63 + 1, "9223372036854775809", "9223372036854775809"),
    (date(2027, 1, 31), "2027-01-31", datetime.fromisoformat("2027-01-31")),
    (date(1815, 6, 18), "1815-06-18", "1815-06-18"),
    (datetime(2027, 1, 31, 1, tzinfo=UTC), "2027-01-31 01:00:00+00:00", "2027-01-31 01:00:00+00:00"),
    (time(1, 2), "01:02:00", "01:02:00"),
    (b"\x00=", "\\x003d", "\\x003d"),
]


@settings(derandomize=True, deadline=None)
@given(st.lists(any_cell))
def test_stored_cells_come_back_the_same(row):
    (back,) = cells.load(cells.dump([row]))
    # JSON joins two halves of a surrogate pair, which no database gives apart.
    same = [(type(cell), cells.text(cell).encode("utf-16", "surrogatepass")) for cell in row]
    assert [(type(cell), cells.text(cell).encode("utf-16", "surrogatepass")) for cell in back] == same


def test_csv_keeps_each_value_and_makes_no_formula():
    written = b"".join(sheets.csv(["=name"], ([value] for value, _, _ in CASES))).decode()
    assert written.split("\r\n") == ['"\'=name"', *(field for _, field, _ in CASES), ""]


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from("=+-@'\" \t\r\n,a")))
def test_dropping_one_apostrophe_gives_any_text_back(text):
    _, (field,) = csv.reader(io.StringIO(b"".join(sheets.csv(["a"], [[text]])).decode(), newline=""))
    assert (field.removeprefix("'"), field.lstrip().startswith(tuple("=+-@"))) == (text, False)


def test_xlsx_keeps_each_value_and_makes_no_formula():
    file = io.BytesIO(b"".join(sheets.xlsx(["=name"], ([value] for value, _, _ in CASES))))
    column = openpyxl.load_workbook(file).active["A"]
    assert [cell.value for cell in column] == ["=name", *(held for _, _, held in CASES)]
    assert "f" not in {cell.data_type for cell in column}


def test_xlsx_refuses_a_value_that_it_would_cut():
    with pytest.raises(TooLarge, match="Row 1 has a value longer"):
        sheets.xlsx(["a"], [["a" * 32_768]])


@pytest.mark.parametrize("form", sheets.FORMATS)
def test_memory_does_not_grow_with_the_rows(form):
    def peak(count):
        tracemalloc.start()
        try:
            sum(map(len, sheets.FORMATS[form].write(["a"], ([f"{number:0200}"] for number in range(count)))))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert 2 * peak(2000) > peak(12_000)


def test_xlsx_spells_out_what_xml_cannot_hold_and_keeps_the_places_of_cells():
    moment = datetime.fromisoformat("2027-01-31 12:30:59.250")
    texts = ["a\0\r\n\x1b\uffff", "_x0041_", " <&> ", "\ud800"]
    file = io.BytesIO(b"".join(sheets.xlsx("abcde", [[*texts, None], [None, None, None, None, moment]])))
    sheet = openpyxl.load_workbook(file).active
    _, first, second = sheet.values
    # openpyxl leaves the format's own escapes in, which Excel reads back as the characters.
    assert first == ("a_x0000__x000D_\n_x001B__xFFFF_", "_x005F_x0041_", " <&> ", "?", None)
    assert second == (None, None, None, None, moment)
    assert (sheet["E3"].number_format, sheet.freeze_panes) == ("yyyy-mm-dd hh:mm:ss", "A2")

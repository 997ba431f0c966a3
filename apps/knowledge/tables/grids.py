"""The cells of a CSV or XLSX file, each row with the line that a person would find it on."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING

from apps.core.errors import Invalid
from apps.files.text import decoded

if TYPE_CHECKING:
    from python_calamine import CalamineSheet
from apps.knowledge.formats import Unreadable
from apps.knowledge.tables.values import Cell, number

MAX_ROWS = 500_000
MAX_CELLS = 5_000_000
SEPARATORS = "\t;|,"  # a tie goes to the one that is rarest in prose
SAMPLE = 200

Row = tuple[int, list[Cell]]

_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    name: str
    # Without the empty ones.
    rows: list[Row]
    guessed_encoding: str = ""


def check_size(rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise Unreadable(
            f"A table may have up to {MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Split the file."
        )


def of_csv(data: bytes) -> list[Grid]:
    text, guess = decoded(data)
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() - 1 :], declared[1]
    else:
        separator = _separator(text)
    check_size(text.count("\n"), text.count(separator))
    return [Grid("", list(_records(text, separator)), guess)]


def _records(text: str, separator: str, *, sampling: bool = False) -> Iterator[Row]:
    # The mark after the last line is swallowed only by a quotation that never ends.
    lines = io.StringIO(f"{text}\n\0")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for record in reader:
            if record == ["\0"]:
                return
            cells: list[Cell] = [cell.strip() for cell in record]
            if any(cells) and not record[-1].endswith("\0"):
                yield line, cells
            start, line = line, reader.line_num + 1
        line = start
    except csv.Error:
        pass  # the cell has grown past any sensible length
    if not sampling:
        message = f"Line {line} opens a quotation that does not end. Close it, or remove the mark."
        raise Invalid(message)


def _separator(text: str) -> str:
    """The one that splits the most lines into the same number of cells."""

    def regularity(separator: str) -> int:
        rows = [cells for _, cells in islice(_records(head, separator, sampling=True), SAMPLE)]
        split = [cells for cells in rows if len(cells) > 1]
        if separator == "," and all(number(",".join(map(str, cells))) for cells in split):
            return 0 if rows and len(rows[0]) == 1 else len(split)  # one column of 19,90
        return max(Counter(map(len, split)).values(), default=0)

    head = text[:200_000]
    return max(SEPARATORS, key=regularity)


def of_xlsx(data: bytes) -> list[Grid]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = (each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
    return [Grid(n, _rows(book.get_sheet_by_name(n, load_merged_cells=True))) for n in sheets]


def _rows(sheet: CalamineSheet) -> list[Row]:
    from python_calamine import CellError

    found = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[v.value if isinstance(v, CellError) else _cell(v) for v in row] for row in found]
    # A label that is merged down several rows belongs to each. An amount would count twice.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]) and isinstance(rows[top][left], str):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return [(line, row) for line, row in enumerate(rows, 1) if row.count("") < len(row)]


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return Decimal(f"{value:.15g}")  # the digits that Excel keeps
    return value if isinstance(value, date) else str(value).strip()

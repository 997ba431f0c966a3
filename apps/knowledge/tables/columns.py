"""Reads a column's cells as numbers or dates, in the notation that the file itself proves."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import cache, cached_property

from apps.core.errors import Refusal
from apps.knowledge.tables import values
from apps.knowledge.tables.grids import SAMPLE, Row
from apps.knowledge.tables.layout import Table
from apps.knowledge.tables.values import NOTHING, Cell, Mark, Order, folded, shown


class Column:
    def __init__(self, table: Table, place: int, mark: Mark | None, order: Order | None) -> None:
        self.table, self.place, self.name = table, place, table.columns[place]
        self._told_mark, self._told_order = mark, order
        self._number, self._days = cache(values.number), cache(values.days)

    def text(self, row: Row) -> str:
        return shown(row[1][self.place])

    def key(self, row: Row) -> str:
        """The same for cells that differ only in case, spacing or Unicode form."""
        return folded(row[1][self.place])

    def is_empty(self, row: Row) -> bool:
        cell = row[1][self.place]
        return isinstance(cell, str) and cell.lower() in NOTHING

    def is_number(self, row: Row) -> bool:
        return self._number(row[1][self.place]) is not None

    def unit(self, row: Row) -> str:
        found = self._number(row[1][self.place])
        return found.unit if found else ""

    def number(self, row: Row) -> Decimal | None:
        if self.is_empty(row):
            return None
        if (found := self._number(row[1][self.place])) is None:
            raise self.fault(row, "is not a number. Correct the cell, or filter that row out")
        first, *others = set(found.readings.values())
        if not others:
            return first
        if self._mark is None:
            raise self.fault(
                row,
                f"may mean {found.readings['.']} or {found.readings[',']}. Ask which is meant, "
                "and set decimal_mark to “.” or “,”",
            )
        return found.readings[self._mark]

    def day(self, row: Row) -> date | None:
        if self.is_empty(row):
            return None
        if not (readings := self._days(row[1][self.place])):
            raise self.fault(row, "is not a date. Write it as 2027-01-31, or filter that row out")
        first, *others = set(readings.values())
        if not others:
            return first
        if self._order is None:
            raise self.fault(
                row,
                f"may mean {readings['day_first']} or {readings['month_first']}. Ask which is "
                "meant, and set date_order to day_first or month_first",
            )
        return readings[self._order]

    def value(self, row: Row) -> Cell | None:
        """As whatever most of the column is, so that its values can be put in order."""
        if self._kind is Decimal:
            return self.number(row)
        if self._kind is date:
            return self.day(row)
        return None if self.is_empty(row) else self.text(row)

    def fault(self, row: Row, problem: str) -> Refusal:
        message = f"Line {row[0]}, column “{self.name}”: “{self.text(row)[:60]}” {problem}."
        return Refusal(message, code="unclear_value", status=422)

    @cached_property
    def _cells(self) -> list[Cell]:
        return list(dict.fromkeys(cells[self.place] for _, cells in self.table.rows))

    @cached_property
    def _kind(self) -> type:
        sample = [cell for cell in self._cells[:SAMPLE] if folded(cell) not in NOTHING]
        if sum(bool(self._days(cell)) for cell in sample) * 2 > len(sample):
            return date
        return Decimal if sum(bool(self._number(c)) for c in sample) * 2 >= len(sample) else str

    @cached_property
    def _mark(self) -> Mark | None:
        """A column of whole thousands proves nothing, so then the other columns are asked."""

        def marks(cells: Iterable[Cell]) -> set[Mark]:
            return _proven(found.readings for found in map(self._number, cells) if found)

        nearby = (cell for _, cells in self.table.rows[: 5 * SAMPLE] for cell in cells)
        if own := marks(self._cells):
            return _only(own, self._told_mark)
        return self._told_mark or _only(marks(nearby), None)

    @cached_property
    def _order(self) -> Order | None:
        return _only(_proven(map(self._days, self._cells)), self._told_order)


def _proven[Notation: (Mark, Order)](
    readings: Iterable[Mapping[Notation, object]],
) -> set[Notation]:
    return {next(iter(each)) for each in readings if len(each) == 1}


def _only[Notation: (Mark, Order)](proven: set[Notation], told: Notation | None) -> Notation | None:
    """What the file proves counts for more than what a model says of it."""
    return next(iter(proven)) if len(proven) == 1 else told

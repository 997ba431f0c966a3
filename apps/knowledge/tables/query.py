"""Answers a question from every row of a table, in decimal arithmetic."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal, localcontext
from functools import partial
from statistics import median
from typing import Any

from apps.core.errors import Invalid
from apps.knowledge.formats import XLSX
from apps.knowledge.tables import grids
from apps.knowledge.tables.columns import Column
from apps.knowledge.tables.grids import Row
from apps.knowledge.tables.layout import Table, table_of
from apps.knowledge.tables.questions import Filter, Group, Measure, Question
from apps.knowledge.tables.values import Cell, folded, shown

Line = list[Cell | None]

LONGEST_ANSWER = 10_000
LONGEST_CELL = 300
CURRENCY_COLUMNS = ("currency", "currency code", "währung", "devise", "moneda", "moeda", "valuta")
COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: f"{day:%G-W%V}",
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?")


def answer(media_type: str, data: bytes, question: Question) -> tuple[str, str]:
    """The answer, and which rows it comes from."""
    found = grids.of_xlsx(data) if media_type == XLSX else grids.of_csv(data)
    sheets = {grid.name: grid for grid in found if grid.rows}
    names = list(sheets)
    name = names[0] if len(names) == 1 else _pick("sheet", question.sheet, names)
    with localcontext(prec=80):
        return Query(table_of(sheets[name]), question).answer()


def _pick(kind: str, name: str, names: Sequence[str]) -> str:
    for each in names:
        if folded(each) == folded(name):
            return each
    problem = f"There is no {kind} “{name}”." if name else f"Name a {kind}."
    raise Invalid(f"{problem} Choose from: {', '.join(names)}.")


class Query:
    def __init__(self, table: Table, question: Question) -> None:
        self.table, self.question = table, question
        self.notes = dict.fromkeys(filter(None, [table.left_out()]))
        if not table.has_header:
            self.notes["No header was found, so the first row is counted as data."] = None
        self._columns = {
            name: Column(table, place, question.decimal_mark, question.date_order)
            for place, name in enumerate(table.columns)
        }

    def column(self, name: str) -> Column:
        return self._columns[_pick("column", name, self.table.columns)]

    def answer(self) -> tuple[str, str]:
        question, rows = self.question, self._whole_rows()
        # Words first, so that a filter can set aside a cell that is no number.
        for each in sorted(question.filters, key=lambda each: each.op in COMPARISONS):
            rows = list(filter(self._test(each), rows))
        summed = question.group_by or question.measures
        header, lines = self._summary(rows) if summed else self._listing(rows)
        scope = f"{len(rows):,} of {len(self.table.rows):,} rows"
        scope += f" in sheet {self.table.name}" if self.table.name else ""
        body = self._page(lines)
        return "\n".join([f"From {scope}.", " | ".join(header), *body, *self.notes]), scope

    def _whole_rows(self) -> list[Row]:
        width = len(self.table.columns)
        for line, cells in self.table.rows:
            if len(cells) > width and any(cells[width:]):
                raise Invalid(
                    f"Line {line} has {len(cells)} cells, ending in “{shown(cells[-1])[:60]}”, and "
                    f"the header has {width}. Put quotes around a value that holds the separator."
                )
        return self.table.rows

    def _page(self, lines: list[Line]) -> list[str]:
        start, room, page = self.question.offset, LONGEST_ANSWER, []
        for line in lines[start : start + self.question.limit]:
            page.append(" | ".join(map(_short, line)))
            if (room := room - len(page[-1])) < 0:
                break
        if (end := start + len(page)) < len(lines) or start:
            shows = f"This shows {len(page)} of {len(lines):,} lines."
            page.append(f"{shows} Go on with offset {end}." if end < len(lines) else shows)
        return page

    def _test(self, test: Filter) -> Callable[[Row], bool]:
        column = self.column(test.column)
        if test.op in ("empty", "not_empty"):
            return lambda row: column.is_empty(row) == (test.op == "empty")
        if test.op == "contains":
            wanted = folded(test.value)
            return lambda row: wanted in column.key(row)
        if test.op not in COMPARISONS:
            is_among = _among(column, test.values if test.op == "one_of" else [test.value])
            return lambda row: is_among(row) != (test.op == "!=")
        if isinstance(bound := _typed(test.value), str):
            raise Invalid(f"Write “{test.value}” as a number like 1234.5, or as 2027-01-31.")
        read, compare = (
            column.day if isinstance(bound, date) else column.number,
            COMPARISONS[test.op],
        )
        return lambda row: (value := read(row)) is not None and compare(value, bound)

    def _listing(self, rows: list[Row]) -> tuple[list[str], list[Line]]:
        columns = [self.column(name) for name in self.question.columns or self.table.columns]
        for sort in reversed(self.question.sort):
            rows = _sorted(rows, self.column(sort.column).value, sort.descending)
        lines: list[Line] = [[str(n), *(cells[c.place] for c in columns)] for n, cells in rows]
        return ["line", *(column.name for column in columns)], lines

    def _summary(self, rows: list[Row]) -> tuple[list[str], list[Line]]:
        question = self.question
        measures = question.measures or [Measure(op="count")]
        labellers = [self._labeller(group) for group in question.group_by]
        groups: dict[tuple[str, ...], list[Row]] = defaultdict(list, {} if labellers else {(): []})
        for row in rows:
            groups[tuple(folded(label(row)) for label in labellers)].append(row)
        measurers = [self._measurer(measure, rows) for measure in measures]
        lines: list[Line] = [
            [*(label(each[0]) for label in labellers), *(measure(each) for measure in measurers)]
            for _, each in sorted(groups.items())
        ]
        header = [*(group.column for group in question.group_by), *(m.name for m in measures)]
        for sort in reversed(question.sort):
            place = header.index(_pick("column of the result", sort.column, header))
            lines = _sorted(lines, operator.itemgetter(place), sort.descending)
        return header, lines

    def _labeller(self, group: Group) -> Callable[[Row], str]:
        column = self.column(group.column)
        if group.by == "value":
            return lambda row: column.text(row) or "(empty)"
        return lambda row: PERIODS[group.by](day) if (day := column.day(row)) else "(empty)"

    def _measurer(
        self, measure: Measure, all_rows: list[Row]
    ) -> Callable[[list[Row]], Cell | None]:
        if measure.op == "count" and not measure.column:
            return lambda rows: Decimal(len(rows))
        factors = [self.column(name) for name in (measure.column, *filter(None, [measure.times]))]
        for column in factors:
            if empty := sum(map(column.is_empty, all_rows)):
                self.notes[f"Rows left out because “{column.name}” is empty: {empty:,}."] = None
        return partial(self._measure, measure, factors)

    def _measure(self, measure: Measure, factors: list[Column], rows: list[Row]) -> Cell | None:
        for column in factors:
            rows = [row for row in rows if not column.is_empty(row)]
        if measure.op == "count":
            return Decimal(len(rows))
        if measure.op == "distinct":
            return Decimal(len({factors[0].key(row) for row in rows}))
        self._check_units(factors, rows)
        if measure.op in ("min", "max") and not measure.times:
            values = _sorted(list(map(factors[0].value, rows)), lambda v: v, measure.op == "max")
            return values[0] if values else None
        amounts = [Decimal(1)] * len(rows)
        for column in factors:
            amounts = [a * (column.number(row) or 0) for a, row in zip(amounts, rows, strict=True)]
        return _reduced(measure.op, amounts)

    def _check_units(self, factors: list[Column], rows: list[Row]) -> None:
        for column in factors:
            units = {unit: row for row in reversed(rows) if (unit := column.unit(row))}
            if len(units) > 1:
                first, second, *_ = sorted(units.values(), key=lambda row: row[0])
                raise column.fault(
                    second,
                    f"is in another unit than “{column.text(first)}” on line {first[0]}. "
                    "Filter to one with `contains`",
                )
            if units:
                self.notes[f"“{column.name}” has amounts in {next(iter(units))}."] = None
        for name, column in self._columns.items():
            if name.lower() in CURRENCY_COLUMNS and len(set(map(column.text, rows)) - {""}) > 1:
                mixed = f"These rows differ in “{name}”: group by it before quoting any money."
                self.notes[mixed] = None


def _reduced(op: str, amounts: list[Decimal]) -> Decimal | None:
    if not amounts:
        return None
    total = sum(amounts, Decimal())
    if op == "sum":
        return total
    if op == "average":
        return round(total / len(amounts), 6).normalize()
    return median(amounts) if op == "median" else max(amounts) if op == "max" else min(amounts)


def _typed(text: str) -> Cell:
    if _PLAIN_NUMBER.fullmatch(text := text.strip()):
        return Decimal(text)
    try:
        return date.fromisoformat(text) if "-" in text else text
    except ValueError:
        return text


def _among(column: Column, choices: list[str]) -> Callable[[Row], bool]:
    """As written, or by value: 19.9 finds “19,90 €”."""
    texts, typed = set(map(folded, choices)), set(map(_typed, choices))
    kinds = set(map(type, typed))
    return lambda row: (
        column.key(row) in texts
        or (Decimal in kinds and column.is_number(row) and column.number(row) in typed)
        or (date in kinds and column.day(row) in typed)
    )


def _sorted[T](items: list[T], value: Callable[[T], Any], descending: bool) -> list[T]:
    """Empty values come last either way."""
    keyed = [
        (key.casefold() if isinstance(key := value(item), str) else key, item) for item in items
    ]
    known = sorted((p for p in keyed if p[0] is not None), key=lambda p: p[0], reverse=descending)
    return [item for _, item in known] + [item for key, item in keyed if key is None]


def _short(cell: Cell | None) -> str:
    text = "" if cell is None else shown(cell)
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]} [read_file has the rest]"

"""Querysets that are compiled once and run many times."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, wraps
from operator import itemgetter
from typing import Any
from uuid import UUID, uuid4

from django.db import DEFAULT_DB_ALIAS
from django.db.models import FETCH_ONE, Model, QuerySet
from django.db.models.query import (
    FlatValuesListIterable,
    ModelIterable,
    ValuesListIterable,
    get_related_populators,
)
from django.db.models.sql import UpdateQuery

from apps.core import sql

# A statement, its values, and what runs it.
type Plan[T] = tuple[str, Sequence[Any], Callable[[str, Sequence[Any]], T]]

KEPT = 1024
# While a queryset is built, each id among its arguments is replaced by the one in its place here.
BLANKS = [uuid4() for _ in range(8)]


def compiled[**P, Row](build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Build the queryset once for each set of arguments other than ids, and run it at each call.

    So it may depend on nothing else: the time, for one, must be the database's `Now()`. It gives
    instances with no annotations or prefetching, or a `values_list`.
    """

    def plan(*arguments: Any) -> Plan[list[Row]]:
        reader = _Reader(build(*arguments))  # type: ignore[call-arg]
        return reader.statement, reader.values, reader.run

    return wraps(build)(_planned(plan))


def compiled_update[**P](
    build: Callable[P, tuple[QuerySet[Any], dict[str, Any]]],
) -> Callable[P, int]:
    """The same for rows of one table, and what to pass to their `update()`."""

    def plan(*arguments: Any) -> Plan[int]:
        rows, changes = build(*arguments)  # type: ignore[call-arg]
        update: Any = rows.query.chain(UpdateQuery)
        update.add_update_values(changes)
        statement, values = update.sql_with_params()
        return statement, values, sql.changes

    return wraps(build)(_planned(plan))


def instances[M: Model](
    model: type[M], columns: tuple[str, ...], statement: str, values: Sequence[Any]
) -> list[M]:
    """The rows of a statement that returns these columns. Other fields are deferred."""
    reader, loaded, in_order = _layout(model, columns)
    found = reader.run(statement, values)
    return [model.from_db(DEFAULT_DB_ALIAS, loaded, in_order(row)) for row in found]


@cache
def _layout(model: type[Model], columns: tuple[str, ...]) -> tuple[_Reader[Any], list[str], Any]:
    loaded = [field.attname for field in model._meta.concrete_fields if field.attname in columns]
    reader = _Reader(model._base_manager.values_list(*columns))
    return reader, loaded, itemgetter(*map(columns.index, loaded))


def _planned[T](plan: Callable[..., Plan[T]]) -> Callable[..., T]:
    @lru_cache(KEPT)
    def once(*blanked: Any) -> tuple[Plan[T], dict[int, int]]:
        made = plan(*blanked)
        return made, _gaps(made[1], blanked)

    def call(*arguments: Any) -> T:
        blanked = [BLANKS[n] if type(each) is UUID else each for n, each in enumerate(arguments)]
        (statement, values, run), gaps = once(*blanked)
        filled = list(values)
        for place, argument in gaps.items():
            filled[place] = arguments[argument].hex
        return run(statement, filled)

    return call


def _gaps(values: Sequence[Any], blanked: Sequence[Any]) -> dict[int, int]:
    """For each place in the values that holds a blank, the number of its argument."""
    ids = {each.hex: number for number, each in enumerate(blanked) if type(each) is UUID}
    texts = (value.hex if isinstance(value, UUID) else str(value) for value in values)
    gaps = {place: ids[text] for place, text in enumerate(texts) if text in ids}
    if set(gaps.values()) != set(ids.values()):
        raise TypeError("Each id must reach the queryset as it is.")
    return gaps


class _Reader[Row]:
    """A queryset's statement, and the means to read its rows."""

    def __init__(self, queryset: QuerySet[Any, Row]) -> None:
        self._compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.statement, self.values = self._compiler.as_sql()
        self._converters = self._compiler.get_converters([c[0] for c in self._compiler.select])
        if queryset._iterable_class is ModelIterable:
            layout, select = self._compiler.klass_info, self._compiler.select
            self._model = queryset.model
            self._loaded = [select[place][0].target.attname for place in layout["select_fields"]]
            self._related = get_related_populators(layout, select, DEFAULT_DB_ALIAS, FETCH_ONE)
        makers: dict[object, Callable[[Sequence[Any]], Any]] = {
            ModelIterable: self._instance,
            FlatValuesListIterable: itemgetter(0),
            ValuesListIterable: tuple,
        }
        self._make = makers[queryset._iterable_class]

    def run(self, statement: str, values: Sequence[Any]) -> list[Row]:
        found = self._compiler.apply_converters(sql.rows(statement, values), self._converters)
        return list(map(self._make, found))

    def _instance(self, row: Sequence[Any]) -> Any:
        instance = self._model.from_db(DEFAULT_DB_ALIAS, self._loaded, row[: len(self._loaded)])
        for related in self._related:
            related.populate(row, instance)
        return instance

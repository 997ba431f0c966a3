"""Statements that run many times a run. The ORM takes far longer to build one than to run it.

They go through `prepared_cursor()`, which our two database backends add to Django's.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

Fields = Sequence["Field[Any, Any]"]

ROWS_A_STATEMENT = 50


def rows(statement: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
    cursor = _database().prepared_cursor()
    cursor.execute(statement, values)
    return list(cursor.fetchall())


def changes(statement: str, values: Sequence[Any]) -> int:
    cursor = _database().prepared_cursor()
    cursor.execute(statement, values)
    return int(cursor.rowcount)


def change_each(statement: Callable[[str], str], values: Sequence[Sequence[Any]]) -> int:
    """`statement` is given the placeholders for some rows of values, as "(%s, %s), (%s, %s)"."""
    changed = 0
    for start in range(0, len(values), ROWS_A_STATEMENT):
        some = values[start : start + ROWS_A_STATEMENT]
        marks = _placeholders(len(some), len(some[0]))
        changed += changes(statement(marks), [value for row in some for value in row])
    return changed


def insert(*new: Model, unless_there: bool = False) -> int:
    """As `bulk_create`, for rows of one model that know their primary keys."""
    if not new:
        return 0
    fields, opening = _insertion(type(new[0]))
    ending = " ON CONFLICT DO NOTHING" if unless_there else ""
    values = [_saved(row, fields) for row in new]
    inserted = change_each(lambda marks: f"{opening}{marks}{ending}", values)
    for row in new:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return inserted


def update(row: Model, *names: str, provided: str = "") -> bool:
    """As `save(update_fields=names)`, with no signals. `provided` is a condition in SQL."""
    fields, statement = _updating(type(row), names, provided)
    return bool(changes(statement, _saved(row, fields)))


def _database() -> Any:
    return connections[DEFAULT_DB_ALIAS]


@lru_cache(maxsize=256)
def _placeholders(count: int, width: int) -> str:
    return ", ".join([f"({', '.join(['%s'] * width)})"] * count)


@cache
def _insertion(model: type[Model]) -> tuple[Fields, str]:
    fields = model._meta.concrete_fields
    return fields, f"INSERT INTO {model._meta.db_table} ({', '.join(_columns(fields))}) VALUES "


@cache
def _updating(model: type[Model], names: tuple[str, ...], provided: str) -> tuple[Fields, str]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field.name in names]
    assert len(fields) == len(names)
    assignments = ", ".join(f"{column} = %s" for column in _columns(fields))
    conditions = [f"{column} = %s" for column in _columns(meta.pk_fields)]
    where = " AND ".join(filter(None, [*conditions, provided]))
    return [*fields, *meta.pk_fields], f"UPDATE {meta.db_table} SET {assignments} WHERE {where}"


def _columns(fields: Fields) -> Iterable[str]:
    return (f'"{field.column}"' for field in fields)


def _saved(row: Model, fields: Fields) -> list[Any]:
    database = _database()
    return [field.get_db_prep_save(field.pre_save(row, False), database) for field in fields]

"""Rows as lines of JSON that either database can take, for the models of any migration state.

No model is instantiated, so no time is stamped again and sealed values stay as they were sealed.
"""

import re
from base64 import urlsafe_b64decode
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import partial
from typing import IO, Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model
from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from commandcenter.operating.archive import Migration, Table

# Few, since one row can hold a whole attachment.
ROWS_AT_ONCE = 20
# Types that are not listed are read by their field.
READERS: dict[str, Callable[[Any], object]] = {
    "DateField": date.fromisoformat,
    "DateTimeField": datetime.fromisoformat,
    "DurationField": TypeAdapter(timedelta).validate_python,
    "UUIDField": UUID,
}
_ESCAPE = re.compile(rb"\\(?:u0000|.)")


def models_after(migrations: Collection[Migration]) -> dict[str, type[Model]]:
    """By table, as those migrations leave them, which may not be as the code has them now."""
    state = MigrationLoader(None).project_state(sorted(migrations))
    models = state.apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in models if m._meta.managed and not m._meta.proxy}


def unknown_among(migrations: Iterable[Migration]) -> set[Migration]:
    return set(migrations) - set(MigrationLoader(None).graph.nodes)


def dump(model: type[Model], lines: IO[bytes]) -> Table:
    fields = _stored_fields(model)
    rows = model._base_manager.order_by().values_list(*(f.attname for f in fields.values()))
    count = 0
    for row in rows.iterator(ROWS_AT_ONCE):
        lines.write(to_json(row, bytes_mode="base64") + b"\n")
        count += 1
    return Table(columns=list(fields), rows=count)


def load(model: type[Model], table: Table, lines: Iterable[bytes]) -> None:
    """Replace the table's rows. The database fills its own full-text index as they arrive."""
    connection = connections[DEFAULT_DB_ALIAS]
    name, *columns = map(connection.ops.quote_name, [model._meta.db_table, *table.columns])
    target = f"{name} ({', '.join(columns)})"
    fields = _stored_fields(model)
    readers = [_reader(fields[column]) for column in table.columns]
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"DELETE FROM {name}")
        if connection.vendor == "sqlite":
            places = ", ".join(["%s"] * len(columns))
            insert = f"INSERT INTO {target} VALUES ({places})"
            cursor.executemany(insert, _rows(lines, readers))  # type: ignore[arg-type]
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in _rows(map(_without_nul, lines), readers):
                    copy.write_row(row)


def _stored_fields(model: type[Model]) -> dict[str, Field[Any, Any]]:
    fields = model._meta.local_concrete_fields
    return {str(field.column): field for field in fields if not field.generated}


def _rows(lines: Iterable[bytes], readers: list[Callable[[Any], Any]]) -> Iterator[list[Any]]:
    for line in lines:
        yield [read(value) for read, value in zip(readers, from_json(line), strict=True)]


def _reader(column: Field[Any, Any]) -> Callable[[Any], Any]:
    """From a value in a line to what the database's driver takes."""
    field: Any = column
    while field.is_relation:
        field = field.target_field
    kind, nullable = field.get_internal_type(), column.null
    prepare = partial(field.get_db_prep_value, connection=connections[DEFAULT_DB_ALIAS])
    parse = READERS.get(kind, field.to_python)

    def read(value: Any) -> Any:
        if value is None and nullable:
            return None
        return urlsafe_b64decode(value) if kind == "BinaryField" else prepare(parse(value))

    return read


def _without_nul(line: bytes) -> bytes:
    """SQLite stores U+0000 in text and PostgreSQL cannot, so it becomes U+FFFD."""
    if rb"\u0000" not in line:
        return line
    return _ESCAPE.sub(lambda escape: escape[0].replace(b"u0000", b"ufffd"), line)

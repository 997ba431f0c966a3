"""An index of a table's `words` column: FTS5 on SQLite, and a `tsvector` on PostgreSQL.

Text is split into words here and not by the database, so both find the same rows. A word holds only
letters and digits, so nothing that a person types can be query syntax.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from django.apps.registry import Apps
from django.db import connection, migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from apps.core.folding import fold

LONGEST_WORD = 64

# Thai, Lao, Burmese, Khmer, kana, Chinese and Korean, where spaces do not set words apart.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U0003134f"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|[{_INDIC}])+)")
_IDENTIFIER = re.compile(r"(?<!\w)(?=\w*?(?:_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}))\w+", re.ASCII)
_ITS_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0655]")  # Hebrew and Arabic vowels
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


def terms(text: str) -> list[str]:
    """The words to look for, without case or accents. Unspaced scripts give pairs of characters."""
    text = unicodedata.normalize("NFC", _POINTS.sub("", fold(_THOUSANDS.sub("", text))))
    found: list[str] = []
    for run, word in _WORD.findall(text.replace("_", "")):
        if word:
            found.append(word[:LONGEST_WORD])
        else:
            found += (run[at : at + 2] for at in range(max(1, len(run) - 1)))
    return found


def words(text: str) -> list[str]:
    """The words to be found by: the terms, the parts of identifiers, and unspaced characters."""
    parts = (part for name in _IDENTIFIER.findall(text) for part in _ITS_PARTS.findall(name))
    characters = [] if text.isascii() else re.findall(f"[{_UNSPACED}]", text)
    return [*terms(text), *(part.lower()[:LONGEST_WORD] for part in parts), *characters]


def matching(
    model: type[models.Model],
    wanted: Sequence[str],
    *,
    limit: int,
    prefix: bool = False,
    among: tuple[str, Sequence[int] | models.QuerySet[Any]] | None = None,
) -> list[int]:
    """The ids of some rows that hold every term.

    `among` is a column and the ids that it may hold: a list or, if they are many, their queryset.
    """
    table = model._meta.db_table
    params: list[object]
    if connection.vendor == "sqlite":
        sql = f"{table}_fts(%s) AS hit CROSS JOIN {table} ON id = hit.rowid WHERE true"
        params = [" ".join(f'"{term}"{"*" * prefix}' for term in wanted)]
        one_of, order = "IN (SELECT value FROM json_each(%s))", "ORDER BY hit.rowid DESC"
    else:
        sql = f"{table} WHERE lexemes @@ %s::tsquery"
        params = [" & ".join(f"'{term}'{':*' * prefix}" for term in wanted)]
        one_of, order = "IN (SELECT json_array_elements_text(%s::json)::bigint)", ""
    if among and isinstance(among[1], models.QuerySet):
        allowed, values = among[1].values("pk").query.sql_with_params()
        sql += f" AND EXISTS (SELECT 1 FROM ({allowed}) AS allowed WHERE allowed.pk = {among[0]})"
        params += values
    elif among:
        sql += f" AND {among[0]} {one_of}"
        params.append(json.dumps(among[1]))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT id FROM {sql} {order} LIMIT {limit:d}", params)  # type: ignore[arg-type]
        return [pk for (pk,) in cursor.fetchall()]


_ADD = "INSERT INTO {0}_fts(rowid, words) VALUES (new.id, new.words);"
_REMOVE = "INSERT INTO {0}_fts({0}_fts, rowid, words) VALUES ('delete', old.id, old.words);"
_CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE {0}_fts USING fts5"
        "(words, content={0}, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)",
        "INSERT INTO {0}_fts({0}_fts) VALUES ('rebuild')",
        f"CREATE TRIGGER {{0}}_added AFTER INSERT ON {{0}} BEGIN {_ADD} END",
        f"CREATE TRIGGER {{0}}_removed AFTER DELETE ON {{0}} BEGIN {_REMOVE} END",
        f"CREATE TRIGGER {{0}}_changed AFTER UPDATE OF words ON {{0}} BEGIN {_REMOVE} {_ADD} END",
    ],
    "postgresql": [
        "ALTER TABLE {0} ADD lexemes tsvector GENERATED ALWAYS AS (words::tsvector) STORED",
        "CREATE INDEX {0}_fts ON {0} USING gin (lexemes)",
    ],
}
_DROP = {
    "sqlite": [
        *(f"DROP TRIGGER IF EXISTS {{0}}_{event}" for event in ("added", "removed", "changed")),
        "DROP TABLE IF EXISTS {0}_fts",
    ],
    "postgresql": ["ALTER TABLE {0} DROP IF EXISTS lexemes"],
}


def index_of(table: str) -> migrations.RunPython:
    """Repeat this in any migration that alters the table, since SQLite then drops its triggers."""

    def drop(_: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        for statement in _DROP[editor.connection.vendor]:
            editor.execute(statement.format(table))

    def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        drop(apps, editor)
        for statement in _CREATE[editor.connection.vendor]:
            editor.execute(statement.format(table))

    return migrations.RunPython(create, drop)

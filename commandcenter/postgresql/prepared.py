"""Prepared statements on PostgreSQL, through psycopg's interface to libpq.

psycopg's own cursors give up the GIL several times a statement, and in a busy process each
wait for it is longer than the statement. This gives it up once.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any
from uuid import uuid4

from psycopg import Connection, errors
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult


class PreparedCursor:
    """As much of a cursor as `sql` uses. PostgreSQL infers the types of the values."""

    def __init__(self, connection: Connection[Any]) -> None:
        self._connection, self._line = connection, connection.pgconn
        self._types = Transformer(connection)
        self._names: dict[str, bytes] = {}
        self._returned = self.rowcount = 0
        self._statement = ""

    @classmethod
    def of(cls, connection: Connection[Any]) -> PreparedCursor:
        """What it prepares lasts as long as the connection, which the pool hands on."""
        kept: dict[str, PreparedCursor] = vars(connection)
        return kept.get("prepared_cursor") or kept.setdefault("prepared_cursor", cls(connection))

    def execute(self, statement: str, values: Sequence[Any]) -> None:
        self._statement, idle = statement, self._line.transaction_status == TransactionStatus.IDLE
        if idle and not self._connection.autocommit:
            _checked(self._line.exec_(b"BEGIN"))
        name = self._names.get(statement) or self._prepare(statement, len(values))
        texts: Any = self._types.dump_sequence(values, [PyFormat.TEXT] * len(values))
        try:
            result = _checked(self._line.exec_prepared(name, texts))
        except errors.FeatureNotSupported, errors.InvalidSqlStatementName:
            self._names.clear()  # a migration has outdated them, or they have been discarded
            raise
        self._types.set_pgresult(result)
        self._returned, self.rowcount = result.ntuples, result.command_tuples or 0

    def commit(self) -> None:
        if self._line.transaction_status != TransactionStatus.IDLE:
            _checked(self._line.exec_(b"COMMIT"))

    def fetchall(self) -> list[tuple[Any, ...]]:
        return self._types.load_rows(0, self._returned, tuple)

    @property
    def _query(self) -> SimpleNamespace:
        """Where Django's log of queries looks."""
        return SimpleNamespace(query=self._statement.encode())

    def _prepare(self, statement: str, count: int) -> bytes:
        name = uuid4().hex.encode()
        numbered = statement % tuple(f"${number}" for number in range(1, count + 1))
        _checked(self._line.prepare(name, numbered.encode()))
        self._names[statement] = name
        return name


def _checked(result: PGresult) -> PGresult:
    if result.status != ExecStatus.FATAL_ERROR:
        return result
    failure = errors.error_from_result(result)
    # Only libpq's own errors have no state, and they say that the connection broke.
    raise failure if failure.sqlstate else errors.OperationalError(str(failure))

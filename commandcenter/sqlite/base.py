"""Django's SQLite backend, with connections reused and this process's transactions taking turns.

SQLite makes a waiting writer sleep and try again. A busy engine begins its next transaction
within microseconds, so a request could wait for seconds.
"""

from contextlib import suppress
from functools import lru_cache
from queue import Empty, Full, LifoQueue
from sqlite3 import Connection
from threading import Lock
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base
from django.db.backends.utils import CursorWrapper

# After this, a waiter leaves it to SQLite's own lock and timeout.
PATIENCE_SECONDS = 5

_writing, _next_in_line = Lock(), Lock()


@lru_cache(maxsize=1024)
def _with_question_marks(statement: str) -> str:
    return base.FORMAT_QMARK_REGEX.sub("?", statement).replace("%%", "%")


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        if param_names is None:
            return _with_question_marks(query)
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    # A server sets this, as a new connection would parse the whole schema for each request.
    spares: LifoQueue[Connection] | None = None
    _has_turn = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        self._cursors: WeakSet[Cursor] = WeakSet()
        if self.spares:
            with suppress(Empty):
                return self.spares.get_nowait()
        new: Connection = super().get_new_connection(conn_params)
        return new

    def _close(self) -> None:
        if self.spares and not (self.connection.in_transaction or self.errors_occurred):
            for cursor in self._cursors:
                cursor.close()  # a half-read one would keep its next user in the past
            with suppress(Full):
                self.spares.put_nowait(self.connection)
                return
        super()._close()  # type: ignore[misc]

    def create_cursor(self, name: str | None = None) -> Cursor:
        cursor: Cursor = self.connection.cursor(factory=Cursor)
        self._cursors.add(cursor)
        return cursor

    def prepared_cursor(self) -> CursorWrapper:
        """The driver prepares every statement, and keeps the latest."""
        return self.cursor()

    def _start_transaction_under_autocommit(self) -> None:
        # Whoever has just written must pass through this too, and so cannot jump the queue.
        with _next_in_line:
            self._has_turn = _writing.acquire(timeout=PATIENCE_SECONDS)
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def commit(self) -> None:
        super().commit()  # if this fails, a rollback follows
        self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            _writing.release()

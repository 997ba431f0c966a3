"""Django's PostgreSQL backend, which can also run prepared statements."""

from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper, debug_transaction
from django.utils.asyncio import async_unsafe

from commandcenter.postgresql.prepared import PreparedCursor


class DatabaseWrapper(base.DatabaseWrapper):
    @async_unsafe
    def prepared_cursor(self) -> CursorWrapper:
        self.close_if_health_check_failed()
        self.ensure_connection()
        cursor: Any = PreparedCursor.of(self.connection)
        return self.make_debug_cursor(cursor) if self.queries_logged else self.make_cursor(cursor)

    def _commit(self) -> None:
        if self.connection is not None:
            with debug_transaction(self, "COMMIT"), self.wrap_database_errors:
                PreparedCursor.of(self.connection).commit()

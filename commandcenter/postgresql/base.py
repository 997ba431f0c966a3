"""Django's PostgreSQL backend, which can also run prepared statements and give up on a lock."""

from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper, debug_transaction
from django.utils.asyncio import async_unsafe

from commandcenter.postgresql.prepared import PreparedCursor

# If its process freezes, a transaction that waits for a lock would get it, and keep it until it
# times out. Each of that process's writers would do so in turn.
LEAVE_THE_QUEUE = "-c lock_timeout=2s"


class DatabaseWrapper(base.DatabaseWrapper):
    # Set by a thread that repeats a failed transaction. It gets a connection of its own.
    will_retry = False

    @property
    def pool(self) -> Any:
        return None if self.will_retry else super().pool

    def get_connection_params(self) -> dict[str, Any]:
        params = super().get_connection_params()
        if self.will_retry:
            params["options"] = f"{params.get('options', '')} {LEAVE_THE_QUEUE}"
        return params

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

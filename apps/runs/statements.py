"""What the engine says to the database at every step and every heartbeat, as plain statements."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db import connection

from apps.budgets.models import Budget
from apps.core import sql
from apps.runs.models import Step

CHANGE = f"UPDATE {Step._meta.db_table} SET {{}} WHERE run_id = %s AND key = %s"
IF_OPEN = " AND status = 'running'"
DRAFT = CHANGE.format("text = %s") + f"{IF_OPEN} AND attempt = %s"
OPEN = (
    f"SELECT key, agent, attempt FROM {Step._meta.db_table} "
    f"WHERE run_id = %s{IF_OPEN} ORDER BY position"
)
SPENT = f"SELECT round(spent, 10) FROM {Budget._meta.db_table} WHERE id = %s"


def change_step(run_id: UUID, key: str, *, if_open: bool = False, **values: Any) -> bool:
    statement = CHANGE.format(", ".join(f"{name} = %s" for name in values))
    stored = [_stored(run_id, key, name, value) for name, value in values.items()]
    return bool(sql.changes(statement + IF_OPEN * if_open, [*stored, run_id.hex, key]))


def save_drafts(drafts: Iterable[tuple[UUID, str, int, str]]) -> None:
    """Each is a run's id, a step, an attempt and its text. One that has ended is left alone."""
    values = [
        (_stored(run_id, key, "text", text), run_id.hex, key, attempt)
        for run_id, key, attempt, text in drafts
    ]
    with connection.cursor() as cursor:
        cursor.executemany(DRAFT, values)


def open_steps(run_id: UUID) -> list[tuple[str, str, int]]:
    """The key, agent and attempt of each."""
    return sql.rows(OPEN, [run_id.hex])


def spent(budget_id: UUID) -> float:
    return float(sql.rows(SPENT, [budget_id.hex])[0][0])


def _stored(run_id: UUID, key: str, name: str, value: Any) -> Any:
    if name in ("text", "data"):
        return bytes(getattr(Step, name).field.seal((run_id, key), value))
    return str(value) if isinstance(value, str) else value  # a choice, as its plain value

"""A year of one busy person's work, as copies of the tenancy tests' rows. Needs Django set up."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db import connection, connections, transaction
from django.db.models import Model
from django.utils import timezone

from apps.accounts.models import AuditEntry
from apps.budgets.models import Call
from apps.chat import digests
from apps.chat.models import Conversation, Message
from apps.connectors.models import CalendarAccount, Draft, Grant, MailAccount
from apps.core.fields import EncryptedField
from apps.exports.models import Share
from apps.knowledge.models import Document, Folder, Subject
from apps.knowledge.search import keywords, past_runs
from apps.ops import rollups, tool_days
from apps.outbox.models import Action, State
from apps.prompts.models import SavedPrompt
from apps.runs import services as runs
from apps.runs.models import ACTIVE, Run, Status, ToolRecord
from apps.schedules.models import Schedule
from apps.schedules.services import MAX_SCHEDULES
from apps.studio.models import Design, Kit
from commandcenter.standin import StandIn
from tests.tenancy import routes
from tests.tenancy.world import World

YEAR = timedelta(days=365)
TURNS = 3  # in each conversation
COMMONEST = ["launch", "price", "cotton", "hoodie", "supplier", "margin", "market", "customer"]
WORDS = [*COMMONEST, *(f"w{number}x" for number in range(30_000))]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))

Column = Callable[[int], Any]


def seed(count: int) -> dict[str, Any]:
    """Fill an empty database. Gives the visitors' credentials, and the routes' parameters."""
    random.seed(1)
    with StandIn() as standin:
        world: Any = World(standin)
    _keep_to_this_machine(world)
    while past_runs.read_next():
        pass
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size = -1000000")  # a gigabyte
    with transaction.atomic():
        run_ids = _add_runs(Run.objects.get(pk=world.values["run_id"]), count)
        _add_conversations(Message.objects.get(pk=world.values["message_id"]), run_ids)
        _add_the_rest(world.values, run_ids)
    if connection.vendor == "postgresql":  # as autovacuum would have by now
        connection.cursor().execute("VACUUM ANALYZE")
    while transaction.atomic(digests.make)(world.team.pk, world.member.user_id):
        pass
    rollups.rebuild(world.team)
    while sums := tool_days.next_sums():
        tool_days.store(sums)
    values = world.values | {"team": world.team.slug}
    for model in routes.admin_models().values():
        first = model._default_manager.values_list("pk", flat=True).first()
        values[f"{model._meta.app_label}_{model._meta.model_name}_pk"] = first
    connections.close_all()
    return {
        "values": {name: str(value) for name, value in values.items()},
        "visitors": {"owner": asdict(world.owner), "member": asdict(world.colleagues[0])},
    }


def _keep_to_this_machine(world: World) -> None:
    """With no outside account and nothing due, the server has nobody to call."""
    for account in (Grant, CalendarAccount, MailAccount):
        account.objects.all().delete()
    for run in Run.objects.filter(status__in=ACTIVE):
        runs.cancel(world.member, run.pk)
    Action.objects.update(check_at=None)
    Schedule.objects.update(next_at=timezone.now() + YEAR)


def _add_runs(run: Run, count: int) -> list[UUID]:
    def status(n: int) -> str:
        if n % 5000 == 1:
            return Status.PAUSED
        return {7: Status.FAILED, 8: Status.CANCELLED}.get(n % 50, Status.COMPLETED)

    budgets = _copy(run.budget, count)
    ids = _copy(
        run,
        count,
        budget_id=budgets.__getitem__,
        title=lambda _: _prose(6),
        status=status,
        listed=lambda n: n % 10 < 9,
    )
    of_run = ids.__getitem__
    for row in (*run.steps.all(), *run.events.all()):
        _copy(row, count, run_id=of_run)
    _copy(run.wording, count, run_id=of_run, words=lambda _: f" {_prose(6)} \n {_prose(60)} ")
    call = Call.objects.filter(run_id=run.pk).earliest("created_at")
    _copy(call, count, run_id=of_run, budget_id=budgets.__getitem__)
    used = ToolRecord(run=run, key="1", position=1, agent="cmo", tool="calculate", ok=True, data={})
    _copy(used, count // 5, run_id=lambda n: ids[n * 5], created_at=_spread(count // 5))
    _index(run, ids)
    return ids


def _add_conversations(message: Message, run_ids: Sequence[UUID]) -> None:
    count = len(run_ids) // 10
    ids = _copy(
        message.conversation,
        count,
        title=lambda _: _prose(6),
        updated_at=_spread(count),
        turns=lambda _: TURNS,
    )
    _copy(
        message,
        count * TURNS,
        conversation_id=lambda n: ids[n // TURNS],
        number=lambda n: n % TURNS + 1,
        text=lambda _: _prose(20),
        run_id=lambda n: run_ids[n // TURNS * 10 + 9 - n % TURNS],
    )
    Conversation.objects.update(summary_due=False)


def _add_the_rest(values: dict[str, Any], run_ids: Sequence[UUID]) -> None:
    count, of_run = len(run_ids), run_ids.__getitem__
    _copy(AuditEntry.objects.earliest("created_at"), count)
    _copy(
        Action.objects.get(pk=values["action_id"]),
        count // 10,
        run_id=of_run,
        status=lambda n: State.SENT if n % 500 else State.PENDING,
        needs_owner=lambda n: not n % 500,
    )
    _copy(Design.objects.get(pk=values["design_id"]), count // 20, run_id=of_run)
    kit = Kit.objects.get(pk=values["kit_id"])
    archives = _copy(kit.archive, count // 100)
    _copy(kit, len(archives), run_id=of_run, archive_id=archives.__getitem__)
    file = Document.objects.get(pk=values["file_id"])
    files = _copy(
        file,
        count // 20,
        name=lambda _: f"{_prose(3)}.csv",
        shared=lambda n: not n % 10,
        original_id=_copy(file.original, count // 20).__getitem__,
        extract_id=lambda _: None,
    )
    _index(file, files)
    share = Share.objects.get(pk=values["team_share_id"])
    _index(share, _copy(share, count // 100, run_id=of_run))
    _copy(SavedPrompt.objects.get(pk=values["prompt_id"]), count // 500)
    _copy(Draft.objects.get(pk=values["draft_id"]), count // 1000)
    _copy(Folder.objects.get(pk=values["folder_id"]), count // 2000)
    _copy(Schedule.objects.get(pk=values["schedule_id"]), MAX_SCHEDULES - 1, run_id=of_run)


def _index(row: Any, keys: Sequence[UUID]) -> None:
    """Make the copies of a row searchable as it is, with one passage each."""
    for subject in Subject.objects.filter(key=row.pk):
        ids = _copy(subject, len(keys), key=keys.__getitem__, size=lambda _: 1)
        tagged = {word: keywords.stored(row.team_id, word) for word in WORDS}
        _copy(
            subject.passages.earliest("position"),
            len(ids),
            subject_id=ids.__getitem__,
            words=partial(_tagged_prose, tagged),
        )


def _prose(length: int) -> str:
    return " ".join(random.choices(WORDS, cum_weights=ZIPF, k=length))


def _spread(count: int) -> Callable[[int], datetime]:
    start, step = timezone.now() - YEAR, YEAR / (count + 1)
    return lambda n: start + step * n


_numbers = itertools.count(1_000_000)


def _copy(row: Any, count: int, **columns: Column) -> list[Any]:
    """Store copies of a row, but for the columns that are worked out from each copy's number.

    `bulk_create` would take minutes. Gives the copies' ids.
    """
    meta, database = row._meta, connections["default"]
    is_uuid = isinstance(row.pk, UUID)
    ids = [UUID(int=random.getrandbits(128)) if is_uuid else next(_numbers) for _ in range(count)]
    keys: Sequence[Any] = ids
    if meta.is_composite_pk:  # a part of a run
        keys = [*zip(map(columns["run_id"], range(count)), itertools.repeat(row.pk[1]))]
    else:
        columns = {"id": ids.__getitem__, "created_at": _spread(count), **columns}

    def stored(field: Any) -> Iterator[Any]:
        own, same = columns.get(field.attname), getattr(row, field.attname)
        values = map(own, range(count)) if own else itertools.repeat(same, count)
        if isinstance(field, EncryptedField):
            return map(bytes, map(field.seal, keys, values, strict=False))
        if own:
            return (field.get_db_prep_save(value, database) for value in values)
        return itertools.repeat(field.get_db_prep_save(same, database), count)

    _insert(row, zip(*map(stored, meta.concrete_fields), strict=True))
    return ids


def _tagged_prose(tagged: dict[str, str], _: int) -> str:
    return " ".join(tagged[word] for word in _prose(20).split())


def _insert(like: Model, rows: Iterable[Sequence[Any]]) -> None:
    names = [f'"{field.column}"' for field in like._meta.concrete_fields]
    table = f"{like._meta.db_table} ({', '.join(names)})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            insert = f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(names))})"
            cursor.executemany(insert, rows)  # type: ignore[arg-type]
            return
        with cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

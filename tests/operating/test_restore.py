"""Backups restored by the real command, and compared with what they were made from."""

import json
import subprocess
import zipfile
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import environ
import pytest
from django.apps import apps
from django.conf import settings
from django.db import connections
from django.db.models import BinaryField
from django.db.utils import ConnectionHandler

from apps.accounts.models import AuditEntry
from apps.outbox.models import Action, State
from apps.providers.models import Breaker
from apps.runs.models import Run
from apps.schedules.models import Schedule
from commandcenter.standin import API_KEY, Rule
from tests.support.server import COMMAND, wait_for
from tests.tenancy.world import World

# All that holding may change. A run's budget passes to the lease that pauses it.
HELD = {
    *("runs.Run", "runs.Step", "runs.Event", "budgets.Budget"),
    *("outbox.Action", "schedules.Schedule"),
}
REVERSE_ALL = """
import gc
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
gc.disable()
executor = MigrationExecutor(connection)
graph = executor.loader.graph
forwards = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
executor.migrate(None, [(migration, True) for migration, _ in reversed(forwards)])
print(*sorted(connection.introspection.table_names()))
"""


def succeed(installation, *arguments):
    """With no time limit of its own, since a restore runs every migration."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, env=installation.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def database_of(installation):
    url = installation.environment.get("DATABASE_URL", f"sqlite:///{installation.home}/db.sqlite3")
    config = environ.Env.db_url_config(url)
    connections["other"] = ConnectionHandler({"default": {}, "other": config})["other"]
    try:
        yield "other"
    finally:
        connections["other"].close()
        del connections["other"]


def rows_in(alias):
    """Every value as the product reads it, so sealed ones are opened with their row."""

    def value(row, field):
        found = getattr(row, field.attname)
        return bytes(found) if isinstance(field, BinaryField) and found is not None else found

    return {
        (model._meta.label, row.pk): [value(row, field) for field in model._meta.concrete_fields]
        for model in apps.get_models(include_auto_created=True)
        for row in model._base_manager.using(alias)
    }


def files_in(home):
    named = apps.get_model("files.StoredFile").objects.values_list("content", flat=True)
    return {name: (home / "files" / name).read_bytes() for name in named}


@pytest.mark.timeout(400)
def test_everything_goes_to_postgresql_and_back_and_every_migration_reverses(
    back_up, standin, postgresql, elsewhere
):
    world = World(standin)
    Breaker.objects.create(
        scope="a\tb\\N\n", subject="\\u0000 \U0001f680", cooldown=timedelta(-3, 5, 7)
    )
    AuditEntry.objects.filter(team_id=world.team.pk).update(detail={"a": [None, 0.1, "\\", 2**60]})
    queued = Action.objects.first()
    Action.objects.filter(pk=queued.pk).update(status=State.QUEUED)
    Schedule.objects.update(next_at=queued.created_at)
    rows, files = rows_in("default"), files_in(settings.HOME)
    there, back = elsewhere(DATABASE_URL=postgresql.new_database()), elsewhere("back")

    succeed(there, "restore", path := back_up(), "--no-hold")
    with database_of(there) as alias:
        assert rows_in(alias) == rows

    # It comes back as an earlier release would have saved it, and with its work held.
    succeed(there, "backup", path)
    said = succeed(back, "restore", rewritten(path, as_before_approved_digests))
    assert "Held for their owners" in said
    with database_of(back) as alias:
        returned = rows_in(alias)
        assert returned.keys() >= rows.keys()
        assert {key[0] for key in returned if returned[key] != rows.get(key)} <= HELD
        assert_held(alias, queued)
        assert_indexed(alias)

    for installation in (there, back):
        assert files and files_in(installation.home) == files
        assert not [path for path in installation.home.rglob("*") if path.stat().st_mode & 0o077]
        with database_of(installation) as alias:
            assert Breaker.objects.using(alias).create(scope="next").pk > 1
        left = succeed(installation, "shell", "-v0", "-c", REVERSE_ALL)
        assert left.split() == ["cache", "django_migrations"]


def assert_held(alias, queued):
    schedule = Schedule.objects.using(alias).get()
    assert schedule.paused and "restored from a backup" in schedule.failure
    assert schedule.brief == Schedule.objects.get().brief
    action = Action.objects.using(alias).get(pk=queued.pk)
    assert (action.status, action.needs_owner) == (State.UNCERTAIN, True)
    assert not [run for run in Run.objects.using(alias) if run.is_active]


def assert_indexed(alias):
    with connections[alias].cursor() as cursor:
        for table in ("knowledge_passage", "runs_wording"):
            pk, words = cursor.execute(f"SELECT id, words FROM {table}").fetchone()
            found = cursor.execute(f"SELECT rowid FROM {table}_fts(%s)", [words.split()[0]])
            assert (pk,) in found.fetchall()


def rewritten(path, change):
    with zipfile.ZipFile(path) as source:
        members = {name: source.read(name) for name in source.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as copy:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            copy.writestr(name, content)
    return path


def as_before_approved_digests(manifest, members):
    manifest["migrations"].remove(["schedules", "0002_outward"])
    columns = manifest["tables"]["schedules_schedule"]["columns"]
    row = json.loads(members["tables/schedules_schedule.jsonl"])
    del row[columns.index("approved_digest")]
    columns.remove("approved_digest")
    members["tables/schedules_schedule.jsonl"] = json.dumps(row) + "\n"


def test_a_live_server_moves_to_postgresql(
    postgresql, founded, standin, serve, elsewhere, tmp_path
):
    keys = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": standin.url}
    standin.script(Rule(when="unfinished", times=1, hold_after=3), Rule(reply="Sell quokkas. " * 9))
    old = serve(**founded, **keys)
    api = old.api()

    def start(brief):
        return api.post("/agents/cmo/invoke", json={"input": brief}).json()["taskId"]

    def status(task):
        return api.get(f"/tasks/{task}").json()["status"]

    def found():
        return api.get("/search", params={"q": "quokkas"}).json()["hits"]

    finished = start("A plan")
    wait_for(found)
    unfinished = start("An unfinished plan")
    standin.wait_until(lambda: standin.held_streams == 1)
    before = api.get(f"/tasks/{finished}").json()
    prompt = Path(founded["COMMANDCENTER_HOME"], "prompts/notes/ours.txt")
    prompt.parent.mkdir(parents=True)
    prompt.write_text("Ours")
    succeed(old, "backup", tmp_path / "live.zip")
    old.stop()

    new = elsewhere(DATABASE_URL=postgresql.new_database(), **keys)
    assert "runs: 1" in succeed(new, "restore", tmp_path / "live.zip")
    with new:
        api.base_url = f"{new.url}/api/v1"
        assert api.get(f"/tasks/{finished}").json()["steps"] == before["steps"]
        assert len(found()) == 1
        assert (status(unfinished), len(standin.calls)) == ("paused", 2)
        assert api.post(f"/tasks/{unfinished}/resume", json={}).is_success
        wait_for(lambda: len(found()) == 2)
        assert "Saved and verified" in succeed(new, "backup", tmp_path / "live.zip")
    assert "Traceback" not in new.output
    assert (new.home / "prompts/notes/ours.txt").read_text() == "Ours"

    again = elsewhere("again", DATABASE_URL=new.environment["DATABASE_URL"])
    assert "already has tables" in again.command("restore", str(tmp_path / "live.zip")).stderr


def test_a_restore_that_fails_halfway_leaves_nothing(back_up, postgresql, elsewhere):
    def overlong(manifest, members):
        """One migration, which is quick, and a row that only SQLite would take."""
        table = {"columns": ["id", "name", "app_label", "model"], "rows": 1}
        manifest["migrations"] = [["contenttypes", "0001_initial"]]
        manifest["tables"] = {"django_content_type": table}
        members["tables/django_content_type.jsonl"] = json.dumps([1, "x" * 5000, "a", "b"]) + "\n"

    target = elsewhere(DATABASE_URL=postgresql.new_database())
    refused = target.command("restore", str(rewritten(back_up(), overlong)))
    assert "Nothing was restored. A row of django_content_type does not fit" in refused.stderr
    assert not list(target.home.iterdir())
    with database_of(target) as alias:
        assert not connections[alias].introspection.table_names()


def test_a_newer_backup_is_refused(back_up, elsewhere):
    newer = rewritten(back_up(), lambda manifest, _: manifest["migrations"].append(["runs", "99"]))
    target = elsewhere()
    refused = target.command("restore", str(newer))
    assert refused.returncode == 1 and "made by a newer Command Center" in refused.stderr
    assert not list(target.home.iterdir())


def test_data_is_never_overwritten(back_up, elsewhere):
    target = elsewhere()
    target.home.mkdir()
    (target.home / "db.sqlite3").write_text("mine")
    assert "already holds data (db.sqlite3)" in target.command("restore", str(back_up())).stderr
    assert [path.read_text() for path in target.home.iterdir()] == ["mine"]

import psycopg

from commandcenter.standin import API_KEY
from tests.schedules.conftest import DIGEST
from tests.support.server import wait_for

SCHEDULES = 5
BLOCKED = """SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'"""


def test_two_workers_that_find_the_same_schedules_due_fire_each_once(
    founded_scaled, serve, standin
):
    server = serve(**founded_scaled, ANTHROPIC_API_KEY=API_KEY, ANTHROPIC_BASE_URL=standin.url)
    database = founded_scaled["DATABASE_URL"]
    with server.api() as api, psycopg.connect(database, autocommit=True) as watcher:
        api.post("/workflows", json={"source": DIGEST}).raise_for_status()
        new = {"workflow": "digest", "cron": "0 9 1 1 *", "slots": {"topic": "tees"}}
        for _ in range(SCHEDULES):
            api.post("/schedules", json=new).raise_for_status()
        watcher.execute("UPDATE schedules_schedule SET next_at = now() - interval '3 days'")
        # The rows stay locked until both workers have found them due, so the race is certain.
        with psycopg.connect(database) as gate:
            gate.execute("SELECT 1 FROM schedules_schedule FOR UPDATE")
            server.add_worker()
            server.add_worker()
            wait_for(lambda: watcher.execute(BLOCKED).fetchone()[0] >= 2)

        wait_for(lambda: api.get("/tasks?status=completed").json()["count"] >= SCHEDULES, 60)
        assert api.get("/tasks").json()["count"] == len(standin.calls) == SCHEDULES
        assert [each["failure"] for each in api.get("/schedules").json()["items"]] == [
            None
        ] * SCHEDULES

"""Workers that are frozen or shut down while their writes wait for a lock, or for Redis."""

import signal

import psycopg
import pytest

from commandcenter.standin import API_KEY, Rule
from tests.support.server import wait_for

WRITERS = 4
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = %s"


class Busy:
    """A worker whose calls all wait at the stand-in, part of the way through."""

    def __init__(self, server, standin, runs):
        self.worker, self.api, self.standin = server.add_worker(), server.api(), standin
        self.url = server.environment["DATABASE_URL"]
        standin.script(Rule(reply="All of the answer. " * 9, hold_after=5))
        for _ in range(runs):
            self.api.post("/agents/assistant/invoke", json={"input": "Plan"}).raise_for_status()
        standin.wait_until(lambda: standin.held_streams == runs, 60)

    def rows(self, statement, *values):
        with psycopg.connect(self.url) as database:
            return database.execute(statement, values).fetchall()

    def writers_waiting(self):
        return self.rows(WAITING, self.url.rpartition("/")[2])[0][0]

    def answer_behind_a_lock(self):
        """Gives the connection that holds the tallies, as any other call's transaction may."""
        other = psycopg.connect(self.url)
        other.execute("SELECT 1 FROM budgets_tally FOR UPDATE")
        self.standin.release()
        wait_for(lambda: self.writers_waiting() == WRITERS)
        return other


@pytest.fixture
def server(founded_scaled, serve, standin):
    return serve(**founded_scaled, ANTHROPIC_API_KEY=API_KEY, ANTHROPIC_BASE_URL=standin.url)


def test_a_frozen_workers_writers_leave_the_queue_for_a_lock(server, standin):
    busy = Busy(server, standin, WRITERS)
    try:
        with busy.answer_behind_a_lock():
            busy.worker.process.send_signal(signal.SIGSTOP)
            wait_for(lambda: busy.writers_waiting() == 0)
    finally:
        busy.worker.process.send_signal(signal.SIGCONT)
    wait_for(lambda: busy.rows("SELECT DISTINCT status FROM runs_run") == [("completed",)])
    assert len(standin.calls) == WRITERS


def test_leases_are_renewed_while_every_writer_waits_for_a_lock(server, standin):
    busy = Busy(server, standin, WRITERS)
    with busy.answer_behind_a_lock():
        for _ in range(2):  # one renewal may have been under way already
            [(until,)] = busy.rows("SELECT max(lease_until) FROM runs_run")
            wait_for(lambda: busy.rows("SELECT 1 FROM runs_run WHERE lease_until > %s", until))  # noqa: B023


def test_a_shutdown_does_not_wait_for_a_silent_redis_run_after_run(server, standin, redis):
    busy = Busy(server, standin, 3 * WRITERS)
    redis.process.send_signal(signal.SIGSTOP)
    try:
        busy.worker.process.send_signal(signal.SIGTERM)
        wait_for(lambda: busy.rows("SELECT DISTINCT status FROM runs_run") == [("queued",)])
    finally:
        redis.process.send_signal(signal.SIGCONT)
    busy.worker.process.wait(30)
    assert busy.worker.output.count("for a sweep") <= WRITERS

"""Real servers and workers that are killed, frozen, shut down, or lose their services."""

import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from celery import Celery
from django.conf import settings

from commandcenter.celery import WAKE
from commandcenter.standin import API_KEY, Rule, load_rules
from tests.support.engine import BRIEF
from tests.support.server import Server, wait_for
from tests.support.streams import read_events, texts_of

SCAN = "# Your task: Conflict scan"


class Trial:
    """A team run whose conflict scan, in round 5, waits at the stand-in part of the way through."""

    def __init__(self, server, standin):
        self.server, self.standin, self.api = server, standin, server.api()
        script = load_rules(*sorted((settings.FIXTURES_DIR / "demo").glob("script*.yaml")))
        standin.script(Rule(when=SCAN, times=1, hold_after=30), *script)

    def start(self):
        self.id = self.api.post("/tasks", json={"input": BRIEF, "recipe": "executive-team"}).json()[
            "taskId"
        ]

    def reach_round_five(self):
        self.start()
        self.standin.wait_until(lambda: self.standin.held_streams == 1, 60)
        self.seen, events = [], read_events(self.api, self.id)
        while not texts_of(self.seen).get("scan"):
            self.seen.append(next(events))
        events.close()

    def task(self):
        return self.api.get(f"/tasks/{self.id}").json()

    def assert_completes(self, *, scans):
        events = self.seen + list(read_events(self.api, self.id, self.seen[-1].id))
        task = self.task()
        assert task["status"] == "completed"
        assert texts_of(events) == {s["key"]: s["text"] for s in task["steps"] if s["text"]}
        asked = [call.text.rpartition("# Your task: ")[2] for call in self.standin.calls]
        assert sum(SCAN in call.text for call in self.standin.calls) == scans
        assert len(asked) - len(set(asked)) == scans - 1
        return events


def model(standin):
    return {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": standin.url}


@pytest.fixture
def embedded(founded, serve, standin):
    return Trial(serve(**founded, **model(standin)), standin)


@pytest.fixture
def cluster(founded_scaled, serve, standin):
    server = serve(**founded_scaled, **model(standin))
    server.add_worker()
    return Trial(server, standin)


def test_a_killed_server_carries_on_with_its_run_when_it_is_back(embedded):
    embedded.reach_round_five()
    embedded.server.kill()
    embedded.server.start()
    embedded.assert_completes(scans=2)


def test_a_full_disk_pauses_the_run_and_says_why(embedded, standin):
    embedded.reach_round_five()
    process = psutil.Process(embedded.server.process.pid)
    limits = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (embedded.server.log.stat().st_size + 20_000, limits[1]))
    standin.release()
    wait_for(lambda: "could not be saved" in embedded.server.output)
    process.rlimit(resource.RLIMIT_FSIZE, limits)

    wait_for(lambda: embedded.task()["status"] == "paused")
    assert "disk has room" in embedded.task()["error"]["message"]
    assert len(standin.calls) == 8
    embedded.api.post(f"/tasks/{embedded.id}/resume")
    embedded.assert_completes(scans=2)


def test_a_worker_killed_in_round_five_pays_for_no_finished_step_again(cluster):
    cluster.reach_round_five()
    cluster.server.workers[0].kill()
    cluster.server.add_worker()
    cluster.assert_completes(scans=2)


def test_a_worker_killed_in_a_tool_loop_repeats_no_call_and_its_stream_shows_each(cluster, standin):
    pricing = ("calc_pricing", {"unit_cost": 12, "margin_pct": 40})
    answer = {"after": "calc_pricing", "reply": "Charge twenty dollars for each tee."}
    rules = Rule(**answer, times=1, hold_after=3), Rule(**answer), Rule(calls=[pricing])
    standin.script(*rules, first=True)
    task_id = cluster.api.post("/agents/sales/invoke", json={"input": "Price it"}).json()["taskId"]
    standin.wait_until(lambda: standin.held_streams == 1, 60)
    cluster.server.workers[0].kill()
    cluster.server.add_worker()

    events = list(read_events(cluster.api, task_id))
    called, result = (event.data for event in events if event.type.startswith("tool_"))
    assert (called["tool"], called["arguments"]) == pricing
    assert result["ok"] and "20.00" in result["result"]
    assert (texts_of(events), len(standin.calls)) == ({"answer": answer["reply"]}, 3)


def test_a_frozen_worker_that_wakes_up_late_writes_nothing(cluster, standin):
    cluster.reach_round_five()
    standin.script(Rule(name="second", when=SCAN, times=1, hold_after=30), first=True)
    frozen = cluster.server.workers[0].process
    frozen.send_signal(signal.SIGSTOP)
    try:
        cluster.server.add_worker()
        standin.wait_until(lambda: standin.held_streams == 2, 60)
        standin.release("")  # the frozen worker's answer now waits for it, complete
        standin.wait_until(lambda: standin.held_streams == 1)
    finally:
        frozen.send_signal(signal.SIGCONT)
    cluster.server.workers[0].stop()
    assert [s["key"] for s in cluster.task()["steps"] if s["status"] == "running"] == ["scan"]

    standin.release()
    events = cluster.assert_completes(scans=2)
    completed = [event.data for event in events if event.type == "agent_completed"]
    assert [step["attempt"] for step in completed if step["step"] == "scan"] == [2]


def test_an_orderly_shutdown_hands_its_runs_back_and_leaves_no_lease_to_wait_for(cluster):
    cluster.reach_round_five()
    cluster.server.workers[0].stop()
    assert cluster.task()["status"] == "queued"
    cluster.server.add_worker()
    cluster.assert_completes(scans=2)


def test_messages_delivered_again_to_two_workers_make_one_run(cluster, standin, redis):
    cluster.server.add_worker()
    cluster.reach_round_five()
    with Celery(broker=redis.url, set_as_current=False) as broker, broker.connection() as link:
        for _ in range(6):
            broker.send_task(WAKE, [cluster.id], queue="commandcenter")
        wait_for(lambda: not link.default_channel.client.llen("commandcenter"))
    standin.release()
    cluster.assert_completes(scans=1)


def test_a_run_starts_streams_and_completes_while_redis_is_down(cluster, standin, redis):
    redis.kill()
    cluster.reach_round_five()
    redis.start()
    standin.release()
    cluster.assert_completes(scans=1)


def test_an_answer_that_arrives_while_postgresql_restarts_is_kept(cluster, standin, postgresql):
    cluster.reach_round_five()
    postgresql.stop()
    try:
        standin.release()
        standin.wait_until(lambda: standin.open_streams == 0)
    finally:
        postgresql.start()
    wait_for(lambda: cluster.task().get("status") == "completed", 60)
    cluster.assert_completes(scans=1)


def test_a_second_web_process_streams_and_stops_the_first_ones_run(cluster, standin, tmp_path):
    cluster.reach_round_five()
    with Server(tmp_path / "second", **cluster.server.environment) as second:
        cluster.api.base_url = f"{second.url}/api/v1"
        events = read_events(cluster.api, cluster.id, cluster.seen[-1].id)
        assert cluster.api.delete(f"/tasks/{cluster.id}").json()["status"] == "cancelled"
        assert list(events)[-1].type == "task_cancelled"
    standin.wait_until(lambda: standin.open_streams == 0)


def test_processes_that_start_together_on_an_empty_database_all_come_up(scaled, tmp_path):
    server = Server(tmp_path, **scaled)
    with ThreadPoolExecutor() as pool:
        started = [pool.submit(start) for start in (server.start, server.add_worker)]
    server.close()
    assert all(program.result().ready in program.result().output for program in started)


def test_a_worker_that_is_stopped_as_soon_as_it_is_ready_stops_in_order(migrated_scaled, tmp_path):
    worker = Server(tmp_path, **migrated_scaled).add_worker()
    worker.stop()
    assert worker.process.returncode == 0
    assert "Traceback" not in worker.output


def test_another_machine_without_the_keys_makes_none_of_its_own(founded_scaled, tmp_path):
    del founded_scaled["SECRET_KEY"], founded_scaled["DATA_KEY"]
    refused = Server(tmp_path, **founded_scaled).command("worker")
    assert refused.returncode == 1 and "SECRET_KEY is not set" in refused.stderr

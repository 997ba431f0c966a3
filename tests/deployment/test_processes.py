import signal
import subprocess
import sys

import pytest

from tests.support.server import Program, Server, wait_for


def test_a_worker_keeps_touching_its_heartbeat(migrated_scaled, tmp_path):
    heartbeat = tmp_path / "heartbeat"
    worker = Server(tmp_path, **migrated_scaled).add_worker("--heartbeat", str(heartbeat))
    try:
        heartbeat.unlink()
        wait_for(heartbeat.exists)
    finally:
        worker.stop()
    assert "Traceback" not in worker.output


def test_a_program_that_never_gets_ready_is_not_left_running(tmp_path):
    silent = Program([sys.executable, "-c", "import time; time.sleep(60)"], tmp_path / "log", "up")
    silent.start_seconds = 0.1
    with pytest.raises(AssertionError, match="in vain"):
        silent.start()
    assert silent.process.returncode == -signal.SIGKILL


def test_the_public_url_is_spelled_as_a_browser_spells_an_origin(tmp_path):
    keys = {"SECRET_KEY": "0123456789" * 4, "DATA_KEY": "abcdefghij" * 4}
    server = Server(tmp_path, PUBLIC_URL="https://Command.Example.com:443/", **keys)
    show = [sys.executable, "-c", "from commandcenter.settings import *; print(PUBLIC_URL)"]
    shown = subprocess.check_output(show, env=server.environment, text=True)
    assert shown == "https://command.example.com\n"

"""Command Center as its users run it: a real process, with a data folder of its own."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

import httpx2
import pytest

COMMAND = [sys.executable, "-m", "commandcenter"]
FOUNDER = "founder@example.com"
# Settings of the calling process, which a fresh installation would not have.
NOT_INHERITED = (
    "DJANGO_SETTINGS_MODULE",
    "SECRET_KEY",
    "DATA_KEY",
    "_URL",
    "_API_KEY",
    "COMMANDCENTER_DEMO",
)


def free_port() -> int:
    """A port that the system gives to nobody else for a minute, though a server can ask for it.

    A program takes seconds to start listening, and other tests are taking ports meanwhile. So
    the port is left in TIME_WAIT, by being the first to hang up on a connection.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return int(probe.getsockname()[1])


def wait_for(condition: Callable[[], object], seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.05)


class Program:
    """A process that says when it is ready, and can be started again after it ends."""

    process: subprocess.Popen[bytes]
    user: str | None = None
    start_seconds: float = 90

    def __init__(
        self, command: list[str], log: Path, ready: str, environment: dict[str, str] | None = None
    ) -> None:
        self.argv, self.log, self.ready, self.environment = command, log, ready, environment or {}

    @property
    def output(self) -> str:
        return self.log.read_text() if self.log.exists() else ""

    def start(self) -> Self:
        earlier = len(self.output)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.argv, env=self.environment, stdout=log, stderr=log, user=self.user, cwd="/"
            )
        try:
            wait_for(
                lambda: self.ready in self.output[earlier:] or self.process.poll() is not None,
                self.start_seconds,
            )
            assert self.process.poll() is None, "It ended before it was ready."
        except BaseException as failure:  # pytest's own timeout is no Exception
            self.kill()
            failure.add_note(self.output)
            raise
        return self

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self, how: int = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        try:
            self.process.wait(30)
        finally:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Server(Program):
    program = COMMAND

    def __init__(self, folder: Path, *arguments: str, **environment: str) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.workers: list[Program] = []
        inherited = {k: v for k, v in os.environ.items() if not k.endswith(NOT_INHERITED)}
        super().__init__(
            [*self.program, "serve", "--port", str(self.port), *arguments],
            folder / "server.log",
            ready=environment.get("PUBLIC_URL", self.url),
            environment=inherited | {"COMMANDCENTER_HOME": str(folder / "home"), **environment},
        )
        folder.mkdir(exist_ok=True)

    @property
    def link(self) -> str:
        """The link that the console printed last."""
        return str(re.findall(rf"{self.ready}\S*", self.output)[-1])

    def add_worker(self, *arguments: str) -> Program:
        log = self.folder / f"worker{len(self.workers)}.log"
        command = [*self.program, "worker", *arguments]
        self.workers.append(Program(command, log, "ready", self.environment))
        return self.workers[-1].start()

    def close(self) -> None:
        """Stop the server and its workers, none of which may have logged a crash."""
        programs = [*self.workers, self]
        for program in programs:
            program.stop()
        for program in programs:
            assert "Traceback" not in program.output, program.output

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        run = [*self.program, *arguments]
        return subprocess.run(run, env=self.environment, capture_output=True, text=True, timeout=90)

    def token(self, email: str = FOUNDER, team: str = "Acme") -> str:
        if email == FOUNDER and "FOUNDER_TOKEN" in self.environment:  # see migrated.py
            return self.environment["FOUNDER_TOKEN"]
        added = self.command("adduser", email, "--team", team)
        assert added.returncode == 0, added.stderr
        return added.stdout.split()[-1]

    def api(self, email: str = FOUNDER, team: str = "Acme") -> httpx2.Client:
        """A client of the REST API, for a new person."""
        headers = {"Authorization": f"Bearer {self.token(email, team)}"}
        return httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60)


@pytest.fixture
def serve(tmp_path: Path, migrated_home: Callable[[Path], None]) -> Iterator[Callable[..., Server]]:
    """Starts a server: `serve("--demo")`, or `serve(ANTHROPIC_API_KEY=...)`.

    Unless it is to make a `first` start, its data folder is migrated already.
    """
    servers: list[Server] = []

    def start(*arguments: str, first: bool = False, **environment: str) -> Server:
        folder = tmp_path / f"server{len(servers)}"
        if not (first or environment.keys() & {"DATABASE_URL", "COMMANDCENTER_HOME"}):
            migrated_home(folder)
        servers.append(Server(folder, *arguments, **environment))
        return servers[-1].start()

    yield start
    for server in servers:
        server.close()

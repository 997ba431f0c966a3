"""A PostgreSQL and a Redis of our own, on free loopback ports."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.server import Program, free_port

# Debian keeps PostgreSQL's server programs off the PATH.
PATH = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
PROGRAMS = {name: shutil.which(name, path=PATH) for name in ("initdb", "postgres", "redis-server")}
MISSING = [name for name, path in PROGRAMS.items() if not path]


class PostgreSQL(Program):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, folder: Path) -> None:
        port, data = free_port(), str(folder / "data")
        self.url = f"postgres://test@127.0.0.1:{port}"
        if self.user:
            shutil.chown(folder, self.user)
        initdb = [str(PROGRAMS["initdb"]), data, "-Utest", "-EUTF8", "--locale=C.UTF-8", "-N"]
        if not Path(data).exists():  # a benchmark keeps its own between trials
            subprocess.run(initdb, user=self.user, cwd="/", check=True, capture_output=True)
        command = [str(PROGRAMS["postgres"]), "-D", data, "-h127.0.0.1", f"-p{port}", "-k", ""]
        super().__init__(command, folder / "log", "ready to accept connections")

    def stop(self, how: int = signal.SIGINT) -> None:
        super().stop(how)  # after SIGTERM, it would wait for its clients to leave

    def new_database(self, template: str = "template1") -> str:
        name = f"db{uuid.uuid4().hex}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{self.url}/{name}"


class Redis(Program):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        options = ["--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder), "--save", ""]
        command = [str(PROGRAMS["redis-server"]), *options]
        super().__init__(command, folder / "log", "Ready to accept connections")


@contextmanager
def postgresql() -> Iterator[PostgreSQL]:
    with tempfile.TemporaryDirectory() as folder, PostgreSQL(Path(folder)) as server:
        yield server


@contextmanager
def redis() -> Iterator[Redis]:
    with tempfile.TemporaryDirectory() as folder, Redis(Path(folder)) as server:
        yield server

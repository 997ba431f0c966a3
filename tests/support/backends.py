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
NAMES = ("initdb", "postgres", "pg_dump", "pg_restore", "redis-server")
PROGRAMS = {name: shutil.which(name, path=PATH) for name in NAMES}
MISSING = [name for name, path in PROGRAMS.items() if not path]
NO_FSYNC = "-F"  # only a power cut would tell, but a benchmark must not use it


class PostgreSQL(Program):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, folder: Path, *options: str) -> None:
        port, data = free_port(), str(folder / "data")
        self.url = f"postgres://test@127.0.0.1:{port}"
        if self.user:
            shutil.chown(folder, self.user)
        initdb = [str(PROGRAMS["initdb"]), data, "-Utest", "-EUTF8", "--locale=C.UTF-8", "-N"]
        if not Path(data).exists():  # a benchmark keeps its own between trials
            subprocess.run(initdb, user=self.user, cwd="/", check=True, capture_output=True)
        command = [str(PROGRAMS["postgres"]), "-D", data, "-h127.0.0.1", f"-p{port}", "-k", ""]
        super().__init__([*command, *options], folder / "log", "ready to accept connections")

    def stop(self, how: int = signal.SIGINT) -> None:
        super().stop(how)  # after SIGTERM, it would wait for its clients to leave

    def new_database(self) -> str:
        name = f"db{uuid.uuid4().hex}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"

    def dump(self, url: str, file: Path) -> None:
        subprocess.run([str(PROGRAMS["pg_dump"]), "-Fc", "-d", url, "-f", file], check=True)

    def restore(self, url: str, file: Path) -> None:
        subprocess.run([str(PROGRAMS["pg_restore"]), "-1", "-d", url, file], check=True)


class Redis(Program):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        options = ["--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder), "--save", ""]
        command = [str(PROGRAMS["redis-server"]), *options]
        super().__init__(command, folder / "log", "Ready to accept connections")


@contextmanager
def postgresql(*options: str) -> Iterator[PostgreSQL]:
    with tempfile.TemporaryDirectory() as folder, PostgreSQL(Path(folder), *options) as server:
        yield server


@contextmanager
def redis() -> Iterator[Redis]:
    with tempfile.TemporaryDirectory() as folder, Redis(Path(folder)) as server:
        yield server

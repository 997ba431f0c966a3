"""Installations copied from a template, which spares each test a `migrate` and an `adduser`.

A `migrated` one is empty, and a `founded` one has the founder whom `server.api()` acts for.
Ask for one before `serve`, and pass it on: `serve(**founded)`.
"""

import fcntl
import json
import shutil
import subprocess

import pytest

from commandcenter import home
from commandcenter.standin import API_KEY
from tests.support.server import COMMAND, Server


@pytest.fixture(scope="session")
def template(tmp_path_factory, worker_id):
    """A folder that the first of xdist's workers to ask for it fills, with `make(folder)`."""
    base = tmp_path_factory.getbasetemp()

    def get(name, make):
        folder = (base if worker_id == "master" else base.parent) / f"template-{name}"
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                make(draft := tmp_path_factory.mktemp("draft"))
                draft.rename(folder)
        return folder

    return get


def _migrate(installation):
    command = [*COMMAND, "migrate", "-v0", "--skip-checks"]
    subprocess.run(command, env=installation.environment, check=True)


@pytest.fixture(scope="session")
def migrated_home(template):
    """Puts a migrated data folder where `Server(folder)` looks for it."""

    def copy(folder):
        source = template("migrated", lambda draft: _migrate(Server(draft)))
        shutil.copytree(source / "home", folder / "home")

    return copy


@pytest.fixture(scope="session")
def founded_home(template, migrated_home, tmp_path_factory):
    """Makes the environment of a one-process installation."""

    def found(draft):
        migrated_home(draft)
        (draft / "token").write_text(Server(draft).token())

    def copy():
        source = template("founded", found)
        folder = shutil.copytree(source / "home", tmp_path_factory.mktemp("founded") / "home")
        return {"COMMANDCENTER_HOME": str(folder), "FOUNDER_TOKEN": (source / "token").read_text()}

    return copy


@pytest.fixture
def founded(founded_home):
    return founded_home()


@pytest.fixture(scope="module")
def founded_server(founded_home, standin_server, tmp_path_factory):
    """One for a whole module, with the stand-in as its model."""
    model = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": standin_server.url}
    server = Server(tmp_path_factory.mktemp("server"), **founded_home(), **model)
    yield server.start()
    server.close()


@pytest.fixture(scope="session")
def _dumps(template, postgresql):
    def dump(draft):
        url = postgresql.new_database()
        secrets = {"SECRET_KEY": home.new_secret(), "DATA_KEY": home.new_secret()}
        installation = Server(draft, DATABASE_URL=url, **secrets)
        _migrate(installation)
        postgresql.dump(url, draft / "migrated")
        secrets["FOUNDER_TOKEN"] = installation.token()
        postgresql.dump(url, draft / "founded")
        (draft / "secrets").write_text(json.dumps(secrets))

    return template("postgresql", dump)


@pytest.fixture
def migrated_scaled(_dumps, scaled, postgresql):
    postgresql.restore(scaled["DATABASE_URL"], _dumps / "migrated")
    return scaled | {"SECRET_KEY": home.new_secret(), "DATA_KEY": home.new_secret()}


@pytest.fixture
def founded_scaled(_dumps, scaled, postgresql):
    postgresql.restore(scaled["DATABASE_URL"], _dumps / "founded")
    return scaled | json.loads((_dumps / "secrets").read_text())

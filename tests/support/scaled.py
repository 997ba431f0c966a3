"""Fixtures for the scaled deployment."""

import pytest

from tests.support import backends


@pytest.fixture(scope="session")
def postgresql():
    if backends.MISSING:
        pytest.skip(f"The scaled deployment needs {', '.join(backends.MISSING)} installed.")
    with backends.postgresql(backends.NO_FSYNC) as server:
        yield server


@pytest.fixture
def redis(postgresql):
    with backends.redis() as server:
        yield server


@pytest.fixture
def scaled(postgresql, redis):
    """The environment of a new scaled installation. Ask for it before `serve`."""
    return {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": redis.url}

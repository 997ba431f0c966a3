import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

from commandcenter import home

# Tests see nothing of the developer's own installation, and can reach no live model.
for name in list(os.environ):
    if name in (*home.NOT_FOR_THE_DEMO, "PUBLIC_URL") or name.endswith(("_API_KEY", "_BASE_URL")):
        del os.environ[name]
os.environ.pop("EMBEDDING_MODEL_DIR", None)
os.environ["COMMANDCENTER_HOME"] = tempfile.mkdtemp(prefix="commandcenter-test-")
os.environ["SECRET_KEY"] = home.new_secret()
os.environ["DATA_KEY"] = home.new_secret()
atexit.register(shutil.rmtree, os.environ["COMMANDCENTER_HOME"], ignore_errors=True)

# TEST_DATABASE=postgresql runs the same tests on a PostgreSQL of their own.
if os.environ.get("TEST_DATABASE") == "postgresql":
    from tests.support.backends import NO_FSYNC, postgresql

    _running = ExitStack()
    atexit.register(_running.close)
    os.environ["DATABASE_URL"] = _running.enter_context(postgresql(NO_FSYNC)).new_database()

from commandcenter.settings import *  # noqa: E402, F403
from commandcenter.settings import DATABASES, HOME, MIDDLEWARE  # noqa: E402

if "DATABASE_URL" not in os.environ:
    # A file, so that the engine's threads meet the same locking as in production.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# For each test client it would list the static files, and for each request start an event loop.
# Real servers, which the browser tests use, keep it.
MIDDLEWARE.remove("servestatic.middleware.ServeStaticMiddleware")

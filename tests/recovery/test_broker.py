import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import trustme

from tests.support.server import Server

WAKE = "from apps.runs import dispatch; dispatch.wake('a run')"


def first_words(listener, context):
    listener.settimeout(60)
    with suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as line:
        return line.recv(1000)
    return b""


@pytest.mark.parametrize("trusted", [True, False])
def test_a_wake_up_goes_only_to_a_redis_whose_certificate_is_good(trusted, founded, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as thread:
        url = f"rediss://:secret@127.0.0.1:{listener.getsockname()[1]}/0"
        url += f"?ssl_ca_certs={tmp_path}/ca.pem" * trusted
        heard = thread.submit(first_words, listener, context)
        said = Server(tmp_path, **founded, REDIS_URL=url).command("shell", "-c", WAKE)
    assert (b"secret" in heard.result()) == trusted
    assert "Redis is not answering" in said.stderr

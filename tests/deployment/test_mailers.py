import pytest
from django.core import mail
from django.core.exceptions import ImproperlyConfigured

from commandcenter import mailers
from tests.support.mail import parse


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp+tls://a%40b.c:p%2Fw@mx.example", ("a@b.c", "p/w", 587, True, False)),
        ("smtp+ssl://ana:123456@mx.example:2465", ("ana", "123456", 2465, False, True)),
        ("smtp://mx.example", (None, None, 25, False, False)),
    ],
)
def test_the_url_sets_the_sign_in_and_the_security(settings, url, expected):
    settings.MAILERS = mailers.from_url(url)
    to = mail.mailers.default
    assert (to.username, to.password, to.port, to.use_tls, to.use_ssl) == expected
    assert (to.host, to.timeout) == ("mx.example", mailers.TIMEOUT_SECONDS)


@pytest.mark.parametrize("url", ["mx.example:587", "consolemail://", "smtp://"])
def test_anything_else_is_refused_with_an_example(url):
    with pytest.raises(ImproperlyConfigured, match="must look like"):
        mailers.from_url(url)


@pytest.mark.parametrize("name", ["Acme Inc.", "Acme, Inc", '"Acme, Inc."', "Müller & Söhne", ""])
def test_the_senders_name_arrives_as_it_was_typed(name):
    message = mail.EmailMessage(from_email=mailers.sender(f"{name} <hi@acme.example>")).message()
    [sender] = parse(message.as_bytes())["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name.strip('"'), "hi@acme.example")

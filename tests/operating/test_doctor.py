import socket
from uuid import uuid4

import pytest
from django.db.migrations.recorder import MigrationRecorder

from apps.accounts import keys
from apps.agents.models import Binding
from apps.files import services as files
from apps.knowledge.models import Subject
from commandcenter import home
from commandcenter.operating.doctor import data, machine, providers, services
from commandcenter.standin import API_KEY
from tests.support.mail import send_to


def told(check):
    return "\n".join(f"{found.level} {found.message} {found.fix}" for found in check())


@pytest.fixture
def closed_port():
    """Ours, and nothing listens on it."""
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield taken.getsockname()[1]


def test_a_scaled_installation_fails_until_it_has_a_worker(migrated_scaled, serve, standin, smtp):
    key = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": standin.url}
    server = serve(**migrated_scaled, **key, EMAIL_URL=smtp.url)
    server.environment["PUBLIC_URL"] = server.url
    alone = server.command("doctor")
    assert alone.returncode == 1 and "Failures: 1." in alone.stdout, alone.stdout + alone.stderr
    assert "Run `commandcenter worker`" in alone.stdout

    server.add_worker()
    healthy = server.command("doctor")
    assert healthy.returncode == 0, healthy.stdout
    for line in ("Workers listening: 1", "takes the key", "lets us in", f"{server.url} answers"):
        assert line in healthy.stdout
    assert "only over public HTTPS" in healthy.stdout
    assert not standin.calls and not smtp.mails


def test_it_still_helps_when_the_settings_cannot_be_read(elsewhere):
    secrets = {"SECRET_KEY": home.new_secret(), "DATA_KEY": home.new_secret()}
    broken = elsewhere(**secrets, TRUSTED_PROXIES="many")
    report = broken.command("doctor")
    assert (report.returncode, report.stderr) == (1, "")
    assert "FAIL  Settings" in report.stdout and "'many'" in report.stdout
    assert "Fonts" in report.stdout and not broken.home.exists()


def test_a_database_that_is_down_is_one_failure(elsewhere, closed_port):
    secrets = {"SECRET_KEY": home.new_secret(), "DATA_KEY": home.new_secret()}
    down = elsewhere(**secrets, DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{closed_port}/db")
    down.home.mkdir()
    report = down.command("doctor").stdout
    assert "Start PostgreSQL" in report and "Failures: 1." in report and "hunter2" not in report


def test_migrations_that_are_missing_or_unknown(db):
    recorded = MigrationRecorder.Migration.objects
    recorded.filter(app="sessions").delete()
    assert told(data.check_migrations).startswith("FAIL Not yet applied: 1.")
    recorded.create(app="runs", name="9999_later")
    assert "newer Command Center" in told(data.check_migrations)


def test_the_wrong_key(db, settings):
    keys.open_ring()
    settings.DATA_KEYS = [home.new_secret()]
    assert told(data.check_key).startswith("FAIL DATA_KEY is not the key")


def test_a_lost_file(owner):
    lost = files.store(owner.team, b"lost").content
    lost.storage.delete(lost.name)
    assert told(data.check_files).startswith(f"warn Missing: 1 of 1, such as files/{lost.name}")


def test_a_search_model_that_is_gone(owner):
    assert told(data.check_search).startswith("note")
    Subject.objects.create(team=owner.team, kind="file", key=uuid4(), size=1, embedded=1)
    assert told(data.check_search).startswith("warn") and "downloadmodel" in told(data.check_search)


def test_a_missing_font_names_its_package(monkeypatch):
    monkeypatch.setattr(machine, "SPECIMEN", "\U0003fff0")
    assert "To add Noto" in told(machine.check_fonts)


def test_a_retired_model_and_a_rejected_key(owner, standin, monkeypatch):
    assert told(providers.check_providers).startswith("ok Anthropic")
    Binding.objects.create(team=owner.team, agent="cmo", provider="anthropic", model="claude-2.1")
    assert "does not list claude-2.1, which may be retired" in told(providers.check_providers)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-bad")
    report = told(providers.check_providers)
    assert "rejected the API key" in report and "sk-ant-bad" not in report


def test_services_that_are_down(settings, monkeypatch, closed_port):
    address = f"127.0.0.1:{closed_port}"
    settings.REDIS_URL = f"redis://{address}"
    settings.CHANNEL_LAYERS = {"default": {"CONFIG": {"prefix": "commandcenter"}}}
    assert "Start Redis" in told(services.check_workers)
    send_to(settings, closed_port)
    assert "password in EMAIL_URL" in told(services.check_mail)
    settings.PUBLIC_URL = f"http://{address}"
    monkeypatch.setenv("PUBLIC_URL", settings.PUBLIC_URL)
    assert told(services.check_public_url).startswith(f"FAIL http://{address}/healthz does not")


def test_a_public_url_that_leads_to_something_else(settings, monkeypatch, standin):
    settings.PUBLIC_URL = standin.url
    monkeypatch.setenv("PUBLIC_URL", standin.url)
    assert "answers 404" in told(services.check_public_url)

import threading
import uuid

import pytest
from django.urls import reverse

from apps.accounts.models import AuditEntry
from apps.core.errors import Refusal
from apps.exports import cache, files, services
from apps.runs import services as runs
from apps.strategy.document import Part
from tests.support.documents import document, pages_of


@pytest.fixture
def renderings(monkeypatch):
    made = []
    monkeypatch.setattr(files.pool, "run", lambda *job, timeout: made.append(job) or b"file")
    return made


def test_the_api_exports_each_format_and_audits_it(api, owner, run):
    def export(format):
        return api(owner).get(f"/api/v1/tasks/{run.pk}/export", {"format": format})

    pdf = export("pdf")
    assert "Sell mugs at $12." in pages_of(pdf.content)[-1]
    assert pdf["Content-Disposition"] == 'attachment; filename="spring-range-full.pdf"'
    assert "no-store" in pdf["Cache-Control"]
    assert export("docx").content.startswith(b"PK")
    assert "Sell mugs at **$12**." in export("md").text
    assert export("rtf").status_code == 422
    assert AuditEntry.objects.filter(action="run.exported").count() == 3


def test_a_run_is_exported_by_its_owner_alone(api, teammate, outsider, run):
    for member in (teammate, outsider):
        for route in ("export", "preview", "shares"):
            assert api(member).get(f"/api/v1/tasks/{run.pk}/{route}").status_code == 404


def test_the_page_previews_the_chosen_part(client, owner, run):
    client.force_login(owner.user)
    page = reverse("run-export", args=[owner.team.slug, run.pk])
    text = client.get(page, {"part": "summary"}).text
    assert "<strong>$12</strong>" in text
    assert "format=pdf&amp;part=summary" in text
    assert client.get(page, {"part": "all"}).status_code == 400


def test_a_refused_download_returns_to_the_page_with_the_reason(client, owner, run, monkeypatch):
    def refuse(*_, timeout):
        raise Refusal("PDF export needs Pango.")

    monkeypatch.setattr(files.pool, "run", refuse)
    client.force_login(owner.user)
    response = client.get(reverse("run-download", args=[owner.team.slug, run.pk]), follow=True)
    assert "PDF export needs Pango." in response.text


@pytest.mark.parametrize(
    ("title", "header"),
    [
        ('a"\r\nSet-Cookie: b/../c', 'filename="a-set-cookie-bc-full.md"'),
        ("🚀", 'filename="document-full.md"'),
        ("春", "filename*=utf-8''%E6%98%A5-full.md"),
    ],
)
def test_any_title_makes_a_safe_file_name(title, header):
    file = files.render(uuid.uuid4(), document("Text", title=title), files.Format.MARKDOWN)
    assert file.as_response()["Content-Disposition"] == f"attachment; {header}"


@pytest.mark.parametrize(("locale", "paper"), [("en_US", "Letter"), ("de_DE", "A4")])
def test_the_paper_follows_the_teams_locale(run, locale, paper):
    run.team.locale = locale
    assert services.document_of(run, Part.FULL).paper == paper


def test_a_file_is_rendered_once_until_its_document_changes(owner, run, renderings):
    for title in ("First", "First", "Second"):
        run.title = title
        services.export(owner, run, Part.FULL, files.Format.PDF)
    assert [job[-1].record.title for job in renderings] == ["First", "Second"]


def test_the_page_renders_ahead_of_the_download(client, owner, run, monkeypatch):
    rendered = threading.Event()
    monkeypatch.setattr(files.pool, "run", lambda *_, timeout: rendered.set() or b"file")
    client.force_login(owner.user)
    client.get(reverse("run-export", args=[owner.team.slug, run.pk]))
    assert rendered.wait(10)


def test_deleting_a_run_forgets_its_files(owner, run, renderings):
    made = services.document_of(run, Part.FULL)
    files.render(run.pk, made, files.Format.PDF)
    runs.delete(owner, run.pk)
    files.render(run.pk, made, files.Format.PDF)
    assert len(renderings) == 2


def test_a_file_whose_run_is_deleted_while_it_renders_is_not_kept():
    key = (uuid.uuid4(), "pdf")
    cache.get_or_render(key, lambda: cache.forget(key[0]) or b"old")
    assert cache.get_or_render(key, lambda: b"new") == b"new"


def test_the_cache_drops_what_was_used_least_recently(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 8)
    run_id = uuid.uuid4()
    for name in "abac":
        cache.get_or_render((run_id, name), lambda: b"kept")
    assert [cache.get_or_render((run_id, n), lambda: b"anew") for n in "ab"] == [b"kept", b"anew"]


def test_an_enormous_document_is_refused_before_rendering(renderings):
    with pytest.raises(Refusal, match="Choose Markdown"):
        files.render(uuid.uuid4(), document("x" * 1_000_001), files.Format.PDF)
    assert not renderings

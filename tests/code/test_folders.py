import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from apps.code import folders, rules, search, sifting
from apps.code.models import SourceFile, address_of
from apps.core.errors import Refusal
from tests.code.projects import CART, KEPT, LEFT_OUT, PROJECT, archive, zipped

FOLDERS = "/api/v1/folders"
NOTHING = sifting.Held([], {})


def listed(client, url):
    return client.get(url).json()["items"]


def test_a_zip_keeps_its_source_and_names_all_that_it_left_out(api, owner):
    client = api(owner)
    wrapped = {f"shop-main/{path}": content for path, content in PROJECT.items()}
    made = client.post(FOLDERS, archive(wrapped)).json()
    url = f"{FOLDERS}/{made['folderId']}"

    assert (made["name"], made["fileCount"], made["kept"]) == ("shop-main", len(KEPT), False)
    assert {file["path"] for file in listed(client, f"{url}/files")} == set(KEPT)
    reasons = {each["path"]: each["reason"] for each in listed(client, f"{url}/left-out")}
    assert reasons == {path: reason for path, (reason, *_) in LEFT_OUT.items()}
    assert client.get(f"{url}/file?path=shop/windows.cs").json()["text"] == "// café"
    assert client.get(f"{url}/file?path=shop/old.php").json()["text"] == "// café, 19 €"
    for query, line in (("SUM(", 4), ("GRÖßE", 3)):
        [match] = listed(client, f"{url}/search?q={query}")
        assert (match["path"], match["line"]) == ("shop/cart.py", line)
    assert listed(client, f"{url}/search?q=%25") == []

    assert client.delete(f"{url}/file?path=shop/cart.py").status_code == 204
    assert listed(client, f"{url}/search?q=sum") == []
    assert client.delete(url).status_code == 204
    assert not SourceFile.objects.exists()


def test_a_search_pages_through_many_files_in_order(owner):
    texts = {f"{n:03}.py": "needle" if n % 3 else "hay" for n in reversed(range(250))}
    folder = folders.create_from(owner, zipped(texts))

    pages = [search.find(folder, ["needle"], offset=offset) for offset in (0, 50, 100, 150)]

    holding = sorted(path for path, text in texts.items() if text == "needle")
    assert [match.path for matches, _ in pages for match in matches] == holding
    assert [more for _, more in pages] == [True, True, True, False]


def test_a_source_file_in_an_old_code_page_names_the_guess(api, client, owner):
    line = "// Корзина покупателя"
    folder = folders.create_from(owner, zipped({"a.php": line.encode("cp1251"), "b.php": line}))
    client.force_login(owner.user)

    for path, guessed in {"a.php": True, "b.php": False}.items():
        file = api(owner).get(f"{FOLDERS}/{folder.pk}/file?path={path}").json()
        assert (file["text"], bool(file["notes"])) == (line, guessed)
        assert ("Read as windows-1251" in client.get(address_of(folder, path)).text) == guessed


def test_a_gitignore_binds_the_batches_before_and_after_it(api, owner):
    client = api(owner)
    url = f"{FOLDERS}/{client.post(FOLDERS, {'name': 'shop'}).json()['folderId']}"
    for batch in (
        {"a.log": "1", "a.py": "old"},
        {".gitignore": "*.log"},
        {"b.log": "", "a.py": "new"},
    ):
        assert client.post(f"{url}/files", archive(batch)).status_code == 200
    stored = dict(SourceFile.objects.values_list("path", "text"))
    assert stored == {".gitignore": "*.log", "a.py": "new"}
    assert [each["path"] for each in listed(client, f"{url}/left-out")] == ["a.log", "b.log"]


def test_the_server_sifts_again_what_a_browser_sends(client, owner):
    client.force_login(owner.user)
    folder = folders.create(owner, "shop")

    def send(content):
        manifest = SimpleUploadedFile("blob", b'{"sizes": [[".env", 3], ["a.py", 2]]}')
        batch = {"manifest": manifest, "content": SimpleUploadedFile("blob", content)}
        return client.post(f"{address_of(folder)}files/", batch)

    assert send(b"A=1").status_code == 400
    assert send(b"A=1ok").json() == {"files": 1, "leftOut": 1}
    assert folder.sources.get().text == "ok"


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"plain text", "not a ZIP"),
        (zipped({"a.py": "print(1)\n" * 99})[:-30], "damaged"),
        (zipped({"../a.py": ""}), "not a path inside"),
        (zipped({"/etc/a.py": ""}), "not a path inside"),
        (zipped({"a.py": "1"}, zipfile.ZIP_BZIP2), "deflate"),
        (zipped({f"{n}.py": "\0" * 900 for n in range(3)}), "may hold"),
    ],
    ids=["text", "cut", "parent", "absolute", "bzip2", "unpacks too far"],
)
def test_a_bad_archive_is_refused_with_its_cause(data, says, monkeypatch):
    monkeypatch.setattr(rules, "MAX_FOLDER_BYTES", 1000)
    with pytest.raises(Refusal, match=says):
        sifting.sift_archive(data, NOTHING, unwrap=False)


def test_a_batch_past_the_limit_changes_nothing(db, owner, monkeypatch):
    monkeypatch.setattr(rules, "MAX_FILES", 2)
    folder = folders.create_from(owner, zipped({"a.py": "old", "b.py": ""}))
    with pytest.raises(Refusal, match="may hold"):
        folders.add_files(owner, folder.pk, {"a.py": b"new", "c.py": b""}, {})
    assert dict(folder.sources.values_list("path", "text")) == {"a.py": "old", "b.py": ""}


def test_only_unkept_folders_expire(api, owner, monkeypatch):
    kept, _ = folders.create(owner, "kept"), folders.create(owner, "unkept")
    changed = api(owner).patch(f"{FOLDERS}/{kept.pk}", {"kept": True}, "application/json")
    assert changed.json()["expiresAt"] is None
    folders.remove_expired()
    assert folders.visible(owner).count() == 2

    later = timezone.now() + timedelta(days=7, minutes=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    folders.remove_expired()
    assert list(folders.visible(owner)) == [kept]


def test_a_link_to_lines_opens_their_page_coloured_and_escaped(db, client, owner):
    client.force_login(owner.user)
    folder = folders.create_from(owner, zipped({"a b#.py": "\n" * 1998 + CART}))
    page = client.get(address_of(folder, "a b#.py", 2001, 2001)).text
    assert 'id="L2000"' not in page
    marked = page.split('<div id="L2001" class="marked">')[1].split("</div>")[0]
    assert '<span class="code-string">    &lt;b&gt;Größe' in marked  # it began on the page before
    assert '<div id="L2002">' in page

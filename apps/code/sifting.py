"""Parts an upload into source files and what is left out.

This runs in the process pool, since an archive or an ignore pattern can be made to take for ever.
"""

import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from io import BytesIO
from typing import NamedTuple

from apps.code import rules
from apps.code.gitignore import GitIgnore
from apps.core.errors import Invalid, Refusal
from apps.files.text import Decoded, decoded

IGNORE_FILE = ".gitignore"
MAX_ENTRIES = 200_000


class Entry(NamedTuple):
    path: str
    size: int
    # A link has nothing to read.
    read: Callable[[], bytes] | None


class Held(NamedTuple):
    """What earlier batches put in the folder."""

    paths: list[str]
    ignore_files: Mapping[str, str]


@dataclass
class Sifted:
    # The size and the text, by path.
    files: dict[str, tuple[int, Decoded]] = field(default_factory=dict)
    # The reason, by path. A directory stands for all that is in it.
    left_out: dict[str, str] = field(default_factory=dict)
    # The held files that must go, such as those that a new .gitignore names.
    dropped: list[str] = field(default_factory=list)
    # The directory that was wrapped around the whole project.
    root: str = ""


def sift_files(files: Mapping[str, bytes], held: Held) -> Sifted:
    entries = [Entry(clean(path), len(data), partial(bytes, data)) for path, data in files.items()]
    return _sift(entries, held)


def sift_archive(data: bytes, held: Held, unwrap: bool) -> Sifted:
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            if len(archive.infolist()) > MAX_ENTRIES:
                raise Invalid(f"A ZIP may list {MAX_ENTRIES:,} entries. Leave dependencies out.")
            members = [m for m in archive.infolist() if not m.filename.endswith(("/", "\\"))]
            entries = [_entry(archive, member) for member in members]
            root = _root(entries) if unwrap else ""
            sifted = _sift([e._replace(path=e.path.removeprefix(root)) for e in entries], held)
    except zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError:
        raise Invalid("This is not a ZIP file, or it is damaged. Pack it again.") from None
    sifted.root = root.rstrip("/")
    return sifted


def clean(path: str) -> str:
    path = unicodedata.normalize("NFC", path).replace("\\", "/").removeprefix("./")
    if len(path) > rules.MAX_PATH:
        raise Invalid(f"{path[:80]!r}… is over {rules.MAX_PATH} characters. Shorten the path.")
    if {"", ".", ".."} & set(path.split("/")) or re.search(r"[\0-\x1f]|^[A-Za-z]:/", path):
        raise Invalid(f"{path!r} is not a path inside the folder. Use one like src/app.py.")
    return path


def _entry(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry:
    def read() -> bytes:
        # Other methods unpack a whole block at once, however large it turns out to be.
        if member.flag_bits & 1 or member.compress_type not in (0, zipfile.ZIP_DEFLATED):
            raise Invalid("Pack the ZIP with no password, and with ordinary (deflate) compression.")
        with archive.open(member) as content:
            return content.read(member.file_size + 1)

    name = member.filename
    if not member.flag_bits & 0x800:  # macOS and Info-ZIP write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name, odd = re.subn(r"[\0-\x1f]", "?", name)  # as in a Mac's "Icon\r"
    is_link = stat.S_ISLNK(member.external_attr >> 16)
    return Entry(clean(name), member.file_size, None if is_link or odd else read)


def _root(entries: Iterable[Entry]) -> str:
    tops = {"".join(entry.path.partition("/")[:2]) for entry in entries} - {"__MACOSX/"}
    top = tops.pop() if len(tops) == 1 else ""
    return top if top.endswith("/") and rules.reason_against(top) != "secret" else ""


class Sieve:
    """Judges paths as git does: from the top down, and the nearest .gitignore has the last word."""

    def __init__(self, ignore_files: Mapping[str, Callable[[], str]]) -> None:
        self._ignore_files = ignore_files
        self._read = cache(lambda path: GitIgnore(ignore_files[path]()))
        self._reasons: dict[str, str | None] = {}

    def stop(self, path: str) -> tuple[str, str] | None:
        """The path, or the directory above it, that is left out, and why."""
        place, above = "", []
        for name in re.findall(r"[^/]+/?", path):
            above.append(place)
            place += name
            if place not in self._reasons:
                ignored = name != IGNORE_FILE and self._is_ignored(place, above)
                self._reasons[place] = rules.reason_against(name) or (
                    "ignored" if ignored else None
                )
            if reason := self._reasons[place]:
                return place, reason
        return None

    def _is_ignored(self, place: str, above: list[str]) -> bool:
        for directory in reversed(above):
            if (path := directory + IGNORE_FILE) in self._ignore_files:
                verdict: bool | None = self._read(path).ignores(place.removeprefix(directory))
                if verdict is not None:
                    return verdict
        return False


def _sift(entries: list[Entry], held: Held) -> Sifted:
    ignore_files = {path: partial(str, text) for path, text in held.ignore_files.items()} | {
        entry.path: partial(_patterns, entry.read)
        for entry in entries
        if entry.path.endswith(IGNORE_FILE) and entry.read and entry.size <= rules.MAX_FILE_BYTES
    }
    sieve, sifted, unpacked = Sieve(ignore_files), Sifted(), 0
    for path, size, read in entries:
        if stop := sieve.stop(path):
            sifted.left_out.update([stop])
        elif read is None or size > rules.MAX_FILE_BYTES:
            sifted.left_out[path] = "large" if read else "unreadable"
        elif (unpacked := unpacked + size) > 2 * rules.MAX_FOLDER_BYTES:
            raise too_much()
        elif (found := _text(read)) is None or re.search(rules.PRIVATE_KEY, found.text):
            sifted.left_out[path] = "secret" if found else "binary"
        else:
            sifted.files[path] = size, found
            if len(sifted.files) > rules.MAX_FILES:
                raise too_much()
    for path in held.paths:
        if stop := sieve.stop(path):
            sifted.left_out.update([stop])
        if stop or path in sifted.left_out:
            sifted.dropped.append(path)
    return sifted


def _patterns(read: Callable[[], bytes]) -> str:
    return found.text if (found := _text(read)) else ""


def _text(read: Callable[[], bytes]) -> Decoded | None:
    data = read()
    try:
        return decoded(data)
    except Refusal:
        return None


def too_much() -> Refusal:
    return Refusal(rules.TOO_MUCH, code="too_large", status=413)

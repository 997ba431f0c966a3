"""Finds text in a folder. The database picks the files, and only those are read."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import batched, islice
from operator import or_
from typing import NamedTuple

from django.db.models import Q, QuerySet

from apps.code.models import SourceFile, address_of
from apps.core.errors import Invalid
from apps.knowledge.models import Folder

PAGE = 50
MAX_QUERY = 200
AROUND = 100
FILES_AT_ONCE = 100


class Match(NamedTuple):
    path: str
    line: int
    text: str
    url: str


def files_under(folder: Folder, prefix: str = "") -> QuerySet[SourceFile]:
    return folder.sources.filter(path__startswith=prefix.replace("\0", "")).order_by("path")


def find(
    folder: Folder,
    phrases: Sequence[str],
    under: str = "",
    offset: int = 0,
    mask: Callable[[str], str] = str,
) -> tuple[list[Match], bool]:
    """A page of the lines that hold any of the phrases, in any letter case, and if more follow."""
    if not all(0 < len(each) <= MAX_QUERY and not {"\0", "\n"} & set(each) for each in phrases):
        message = f"Search for one line of 1 to {MAX_QUERY} characters."
        raise Invalid(message)
    pattern = re.compile("|".join(map(re.escape, phrases)), re.IGNORECASE)
    texts = _texts(files_under(folder, under), reduce(or_, map(_holding, phrases)))
    lines = ((path, *line) for path, text in texts for line in _lines(text, pattern, mask))
    page = list(islice(lines, offset, offset + PAGE + 1))
    found = [Match(path, n, text, address_of(folder, path, n)) for path, n, text in page[:PAGE]]
    return found, len(page) > PAGE


def _texts(files: QuerySet[SourceFile], wanted: Q) -> Iterator[tuple[str, str]]:
    """In batches, since PostgreSQL would search every file before it gave the first."""
    for paths in batched(files.values_list("path", flat=True), FILES_AT_ONCE, strict=False):
        # A range, because it would check a list only after searching the text.
        found = files.filter(path__range=(paths[0], paths[-1])).filter(wanted)
        yield from found.values_list("path", "text").iterator(chunk_size=8)


def _holding(phrase: str) -> Q:
    # SQLite's LIKE knows the letter case of ASCII only.
    return Q(text__icontains=phrase) if phrase.isascii() else Q(text__iregex=re.escape(phrase))


def _lines(
    text: str, pattern: re.Pattern[str], mask: Callable[[str], str]
) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        # Masked before it is cut, since half a key would not be recognised.
        if pattern.search(line) and (match := pattern.search(line := mask(line))):
            start, end = max(0, match.start() - AROUND), match.end() + AROUND
            yield number, "…" * (start > 0) + line[start:end].strip() + "…" * (end < len(line))

"""The part of a passage to show in a list of results."""

import re

from apps.knowledge.search import keywords

LEAD, LENGTH = 12, 60  # in pieces
_PIECE = re.compile(r"(\w+)")
_MARKDOWN = re.compile(r"(?m)^[#>]+ |\*\*|^\*(?=\S)|(?<=\S)\*$|\\(?=\W)")
_CELL_WALLS = re.compile(r"\|(?:[ |]|:?-{3,}:?)*")


def excerpt(text: str, query: str) -> list[tuple[str, bool]]:
    """Pieces of the text around its first match, each with whether it matches."""
    wanted = set(keywords.terms_of(query))
    line = " ".join(_MARKDOWN.sub("", text).split())
    pieces = _PIECE.split(_CELL_WALLS.sub("· ", line).strip("· "))
    marked = [(piece, not wanted.isdisjoint(keywords.words_of(piece))) for piece in pieces]
    first = next((at for at, (_, matches) in enumerate(marked) if matches), 0)
    start = max(0, first - LEAD * 2)
    end = start + LENGTH * 2
    more = [("…", False)]
    return more * (start > 0) + marked[start:end] + more * (end < len(marked) - 1)

"""A run as a document: what exports, shares and the API's `result` are made from."""

import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import pairwise

from pydantic import BaseModel

from apps.core import markdown, marks
from apps.strategy.charts.shapes import Chart

TALLEST_POINTS = 280

_MAY_HAVE_HEADINGS = re.compile(r"#|[\r\n] *[-=]")
_SPACES = re.compile(r"[^\S\N{NO-BREAK SPACE}]+")
_MARKUP = re.compile(r"[\\`*_\[\]<|~]|&(?=#?\w+;)")


class Part(StrEnum):
    SUMMARY = "summary"
    STRATEGY = "strategy"
    FULL = "full"


class Aside(BaseModel, frozen=True):
    """What code has to say about the text beside it. No Markdown is drawn like it."""

    aside: str


class Illustration(BaseModel, frozen=True):
    caption: str
    jpeg: str  # in base64
    pixels: tuple[int, int]

    def points(self, widest: float) -> tuple[float, float]:
        """Its size on paper, where two fit on a page."""
        width, height = self.pixels
        scale = min(widest / width, TALLEST_POINTS / height)
        return width * scale, height * scale


Block = str | Aside | Chart | Illustration


class Section(BaseModel, frozen=True):
    """Its Markdown has no heading for the title, and its own headings start at `##`.

    `drawn` is the same content with its charts and marks. Nothing in `markdown` is read as a mark.
    """

    title: str
    markdown: str
    appendix: bool = False
    key: str = ""
    editable: bool = False
    spare: bool = False  # in a one-page summary, kept only if there is room
    drawn: tuple[Block, ...] = ()

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.drawn or (marks.disarmed(self.markdown),)

    def holding(self, blocks: Iterable[Block | None]) -> Section:
        drawn = tuple(filter(None, blocks))
        text = marks.plain("\n\n".join(map(_as_markdown, drawn)))
        return self.model_copy(update={"drawn": drawn, "markdown": text})


class Notice(BaseModel, frozen=True):
    """What a reader must know before they rely on the document."""

    title: str
    lines: tuple[str, ...]
    grave: bool = False

    @property
    def text(self) -> str:
        return " ".join([f"{self.title}:", *self.lines])

    def markdown(self) -> str:
        return "\n".join([f"> **{escape(self.title)}**", *(f"> - {escape(n)}" for n in self.lines)])


class Working(BaseModel, frozen=True):
    """What selecting a figure shows."""

    key: str
    label: str
    value: str
    facts: tuple[tuple[str, str], ...]


class Record(BaseModel, frozen=True):
    title: str
    subtitle: str = ""
    language: str = "en"
    gaps: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    sections: tuple[Section, ...] = ()
    legend: str = ""
    workings: tuple[Working, ...] = ()

    def markdown(self) -> str:
        blocks = self.warnings()
        blocks += [f"# {section.title}\n\n{section.markdown}" for section in self.sections]
        return "\n\n".join(filter(None, [*blocks, escape(self.legend)]))

    def warnings(self) -> list[str]:
        gaps = [f"> **{escape(gap)}**" for gap in self.gaps]
        return gaps + [notice.markdown() for notice in self.notices]


def escape(text: str, keep_marks: bool = False) -> str:
    """Text that stays text, on one line and inside its cell."""
    text = _SPACES.sub(" ", text).strip()
    return _MARKUP.sub(r"\\\g<0>", text if keep_marks else marks.disarmed(text))


def _as_markdown(block: Block) -> str:
    if isinstance(block, str):
        return block
    if isinstance(block, Aside):
        return f"> *{escape(block.aside)}*"
    if isinstance(block, Illustration):
        return f"*{escape(block.caption)}*"
    parts = (f"## {escape(block.title)}", escape(block.caption), block.table)
    return "\n\n".join(filter(None, parts))


def below_title(text: str) -> str:
    """A model's Markdown with its headings moved to start at `##`, as a section's must."""
    tokens = markdown.parse(text) if _MAY_HAVE_HEADINGS.search(text) else []
    headings = [(h, words) for h, words in pairwise(tokens) if h.type == "heading_open"]
    headings = [(h, words) for h, words in headings if h.level == 0]
    shift = 2 - min((int(heading.tag[1]) for heading, _ in headings), default=2)
    if not shift:
        return text
    lines = re.split(r"\r\n?|\n", text)
    for heading, words in reversed(headings):
        start, end = heading.map or (0, 0)
        marks = "#" * min(int(heading.tag[1]) + shift, 6)
        lines[start:end] = [f"{marks} {' '.join(words.content.split())}"]
    return "\n".join(lines)

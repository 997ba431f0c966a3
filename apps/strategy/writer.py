"""Turns a JSON reply into Markdown while it is still arriving."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from apps.strategy import citations
from apps.strategy.fields import one_line
from apps.strategy.plan import Plan

Path = tuple[str | int, ...]
# A layout yields whenever it has to wait for more of the reply.
Waits = Iterator[None]


class Writer:
    """A layout appends to `text` and resumes where it waited.

    So the text can only grow, and no part of it is worked out twice.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.text = ""
        self._reply: Any = {}
        self._finished = False
        self._waits = self.layout()

    def layout(self) -> Waits:
        raise NotImplementedError

    def before_citing(self) -> Waits:
        """Waits for, and takes into the plan, whatever the reply itself defines."""
        yield from ()

    def settled(self, text: str) -> int:
        return citations.settled(text)

    def printed(self, text: str, start: int) -> str:
        return self.plan.cite(text[start:])

    def feed(self, raw: str) -> str:
        """The text for the reply so far. What cannot be read yet adds nothing."""
        with suppress(ValueError, TypeError):
            self._reply = from_json(raw[raw.index("{") :], allow_partial="trailing-strings")
        next(self._waits, None)
        return self.text

    def finish(self, reply: BaseModel) -> str:
        self._reply, self._finished = reply.model_dump(mode="json", exclude_unset=True), True
        next(self._waits, None)
        return self.text

    def block(self, text: str) -> None:
        self.text += f"\n\n{text}" if self.text else text

    def value(self, *path: str | int) -> Any:
        return self._find(path)[0]

    def whole(self, *path: str | int) -> Waits:
        while self._find(path)[1]:
            yield

    def each(self, path: Path, write: Callable[[Path], Waits], most: int = 1_000) -> Waits:
        for index in range(most):
            item = (*path, index)
            while (found := self._find(item)) == (None, True):
                yield
            if found[0] is None:
                return
            yield from write(item)

    def paragraphs(self, *path: str | int, heading: str = "") -> Waits:
        lead = ("\n\n" if self.text else "") + (f"### {heading}\n\n" if heading else "")
        return self._prose(path, lead, str.strip)

    def line(self, *path: str | int, lead: str = "") -> Waits:
        return self._prose(path, lead, one_line)

    def _prose(self, path: Path, lead: str, tidy: Callable[[str], str]) -> Waits:
        written = 0
        while True:
            value, growing = self._find(path)
            text = tidy(value) if isinstance(value, str) else ""
            end = self.settled(text) if growing else len(text)
            if end > written:
                if "{" in text[written:end]:
                    yield from self.before_citing()
                self.text += ("" if written else lead) + self.printed(text[:end], written)
                written = end
            if not growing:
                return
            if self._find(path) == (value, growing):
                yield

    def _find(self, path: Path) -> tuple[Any, bool]:
        """The value there, and whether it may still change: only the last thing written can."""
        node, growing = self._reply, not self._finished
        for step in path:
            if isinstance(node, dict) and step in node:
                growing = growing and step == next(reversed(node))
            elif isinstance(node, list) and isinstance(step, int) and step < len(node):
                growing = growing and step == len(node) - 1
            else:
                return None, growing
            node = node[step]
        return node, growing


class Presenter:
    """What the engine calls with the reply so far. A retry starts the reply afresh."""

    def __init__(self, new_writer: Callable[[], Writer]) -> None:
        self._new_writer = new_writer
        self._writer = new_writer()
        self._raw = ""

    def __call__(self, raw: str) -> str:
        if not raw.startswith(self._raw):
            self._writer = self._new_writer()
        self._raw = raw
        return self._writer.feed(raw)


class ProsePresenter:
    """The same for a reply in prose. A paragraph is cited and marked only until it has ended."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._raw = self._text = ""

    def __call__(self, raw: str) -> str:
        if not raw.startswith(self._raw):
            self._raw = self._text = ""
        rest = raw[len(self._raw) :]
        ended, gap, last = rest[: citations.settled_amounts(rest)].rpartition("\n\n")
        if gap:
            self._raw += ended + gap
            self._text += citations.marked(ended + gap, self._plan)
        return self._text + citations.marked(last, self._plan)

"""SVG in attributes alone, which the content security policy, WeasyPrint and resvg all accept."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from apps.exports import colours
from apps.exports.colours import Palette
from apps.exports.document import printable
from apps.exports.tables import ems

SIZE, LEADING = 12, 15
MOST_LINES = 3


@dataclass(frozen=True)
class Inks:
    primary: str
    accent: str
    text: str = colours.INK
    muted: str = colours.MUTED
    rule: str = colours.RULE
    alarm: str = colours.ALARM
    ground: str = colours.WHITE

    @classmethod
    def for_paper(cls, palette: Palette) -> Inks:
        return cls(
            *(colours.visible_on(colours.WHITE, c) for c in (palette.primary, palette.accent))
        )

    @classmethod
    def for_screen(cls, palette: Palette) -> Inks:
        def in_both_themes(colour: str) -> str:
            day, night = (colours.visible_on(g, colour) for g in (colours.WHITE, colours.NIGHT))
            return f"light-dark({day}, {night})"

        themed = (f"var(--{name})" for name in ("text", "muted", "border", "bad", "surface"))
        return cls(in_both_themes(palette.primary), in_both_themes(palette.accent), *themed)


@dataclass(frozen=True)
class Words:
    x: float
    y: float  # of the baseline
    text: str
    ink: str
    anchor: str
    weight: int


class Canvas:
    def __init__(self, width: int, inks: Inks) -> None:
        self.width, self.inks = width, inks
        self.height = 0.0
        self.words: list[Words] = []
        self._shapes: list[str] = []

    def add(self, tag: str, **attributes: str | float) -> None:
        self._shapes.append(_element(tag, "", attributes))

    def text(self, x: float, y: float, text: str, ink: str, anchor: str = "start") -> None:
        self.words.append(Words(x, y, text, ink, anchor, 400))

    def centred(self, x: float, y: float, text: str, ink: str, weight: int = 400) -> None:
        """As near to centred on x as the edges allow."""
        half = width_of(text) / 2
        self.words.append(
            Words(max(half, min(x, self.width - half)), y, text, ink, "middle", weight)
        )

    def line(
        self, x1: float, y1: float, x2: float, y2: float, ink: str, **more: str | float
    ) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=ink, **more)

    def box(self, x: float, y: float, width: float, height: float, ink: str, **more: float) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=ink, **more)

    def svg(self, attributes: str, with_words: bool = True) -> str:
        box = f'viewBox="0 0 {self.width} {self.height:.0f}" font-size="{SIZE}"'
        content = "".join([*self._shapes, *map(_text, self.words if with_words else ())])
        return f'<svg xmlns="http://www.w3.org/2000/svg" {box} {attributes}>{content}</svg>'


def _text(words: Words) -> str:
    look = {"fill": words.ink, "text_anchor": words.anchor, "font_weight": str(words.weight)}
    return _element("text", words.text, {"x": words.x, "y": words.y, **look})


def _element(tag: str, content: str, attributes: Mapping[str, str | float]) -> str:
    written = "".join(
        f' {name.replace("_", "-")}="{value if isinstance(value, str) else round(value, 1)}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{escape(printable(content))}</{tag}>"


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low or 1)
        return self.start + share * (self.end - self.start)


def width_of(text: str) -> float:
    return ems(text) * SIZE


def wrapped(text: str, width: float) -> list[str]:
    characters = int(len(text) * width / (width_of(text) or 1))
    return textwrap.wrap(text, max(characters, 4), max_lines=MOST_LINES, placeholder="…") or [""]

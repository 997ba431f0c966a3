"""Text as pixels. WeasyPrint brings Pango's font fallback, shaping and line breaks."""

import unicodedata
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING, Literal, NamedTuple

from apps.core.errors import Refusal
from apps.exports.pdf import glyphs
from apps.exports.renderers import pango_missing

if TYPE_CHECKING:
    from PIL.Image import Image
    from weasyprint import Document

PIXELS_A_POINT = 96 / 72
SHRINKING = [0.92**step for step in range(16)]
NARROWING = [1 - step / 20 for step in range(9)]
STYLE = """
@page {{ size: {width}px {height}px; margin: {pad}px }}
p {{ position: absolute; top: 0; left: 0; margin: 0; min-width: 100%;
  color: {colour}; text-align: {align};
  font-family: "{font}", Inter, "Noto Sans", "Noto Sans Arabic", sans-serif; font-weight: 700;
  line-height: {leading}; letter-spacing: {tracking}em; white-space: pre-line }}
"""


class Style(NamedTuple):
    font: str
    colour: str
    size: int  # the largest that it may be
    align: Literal["left", "center", "right"] = "left"


class Setting(NamedTuple):
    size: float
    width: float
    wrap: str = "normal"


def runs_leftwards(text: str) -> bool:
    kinds = (unicodedata.bidirectional(character) for character in text)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"


@lru_cache(maxsize=16)  # variants share their headline
def typeset(text: str, style: Style, room: tuple[int, int]) -> Image:
    """The text in even lines, as large as fits the room, and cropped to its ink."""
    import pypdfium2

    setting = _balanced(text, style, room, _largest(text, style, room))
    with glyphs.missing() as missing:
        pdf = _laid_out(text, style, room, [setting]).write_pdf()
    if missing:
        message = f"No font on this server has “{min(missing)}”. {glyphs.advice(missing)}"
        raise Refusal(message, code="font_missing", status=422)
    with pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[0].render(scale=PIXELS_A_POINT, fill_color=(0, 0, 0, 0))
        page: Image = bitmap.to_pil().convert("RGBA")
    ink = page.crop(page.getbbox() or (0, 0, 1, 1))
    ink.thumbnail(room)  # accents and swashes can overhang their line
    return ink


def _largest(text: str, style: Style, room: tuple[int, int]) -> Setting:
    """A word is broken only if keeping it whole would make the type tiny."""
    whole = [Setting(style.size * share, room[0]) for share in SHRINKING[:12]]
    broken = [Setting(style.size * share, room[0], "anywhere") for share in SHRINKING[6:]]
    for settings in (whole[:4], whole[4:], broken):
        for setting, (width, height) in _measured(text, style, room, settings).items():
            if width <= room[0] + 1 and height <= room[1]:
                return setting
    return broken[-1]


def _balanced(text: str, style: Style, room: tuple[int, int], setting: Setting) -> Setting:
    """The narrowest measure that takes no more lines, so that no word is left on its own."""
    narrower = [setting._replace(width=setting.width * share) for share in NARROWING]
    sizes = _measured(text, style, room, narrower)
    return min(sizes, key=lambda tried: (round(sizes[tried][1]), sizes[tried][0]))


def _measured(
    text: str, style: Style, room: tuple[int, int], settings: list[Setting]
) -> dict[Setting, tuple[float, float]]:
    anchors = _laid_out(text, style, room, settings).pages[0].anchors
    boxes = {setting: anchors[f"p{number}"] for number, setting in enumerate(settings)}
    return {setting: (x2 - x1, y2 - y1) for setting, (x1, y1, x2, y2) in boxes.items()}


def _laid_out(text: str, style: Style, room: tuple[int, int], settings: list[Setting]) -> Document:
    try:
        from apps.exports.pdf import engine
    except OSError as error:
        raise pango_missing("Setting a headline") from error

    is_latin = all(ord(character) < 0x250 or not character.isalpha() for character in text)
    css = STYLE.format(
        width=room[0] + 2 * style.size,
        height=room[1] * 2 + 2 * style.size if len(settings) == 1 else 10**5,
        pad=style.size,
        colour=style.colour,
        align=style.align,
        font="".join(c for c in style.font if c.isalnum() or c in " .+-"),
        leading=1.08 if is_latin else 1.35,
        tracking=-0.02 if is_latin else 0,
    )
    direction = "rtl" if runs_leftwards(text) else "ltr"
    paragraphs = "".join(
        f'<div style="position: absolute; width: {width}px"><p id="p{number}" style="direction: '
        f'{direction}; font-size: {size}px; overflow-wrap: {wrap}">{escape(text)}</p></div>'
        for number, (size, width, wrap) in enumerate(settings)
    )
    return engine.lay_out(f'<style>{css}</style><body style="margin: 0">{paragraphs}')

"""Turns an uploaded logo into a small, upright PNG that holds nothing but its pixels.

This runs in a child process, and so imports nothing that needs Django's settings.
"""

import io
from base64 import b64encode
from xml.etree import ElementTree

from apps.core.errors import Refusal

Size = tuple[int, int]

MAX_BYTES = 10 * 2**20
MAX_SVG_BYTES = 2 * 2**20
MAX_PIXELS = 40_000_000
SIDE = 1200

UNREADABLE = "The logo is damaged, or is not a PNG, JPEG, WebP or SVG file."


class Unusable(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(message, code="invalid", status=422)


def to_png(data: bytes) -> bytes:
    from apps.core import pictures

    try:
        try:
            logo = pictures.read(data, MAX_PIXELS).image
        except pictures.NotAPicture:
            logo = pictures.read(draw_svg(data, SIDE)).image
    except pictures.TooLarge:
        raise Unusable(f"The logo has more than {MAX_PIXELS // 10**6} megapixels.") from None
    except pictures.BadPicture, SyntaxError, ValueError, LookupError:
        raise Unusable(UNREADABLE) from None
    logo.thumbnail((SIDE, SIDE))
    if logo.getbbox() is None:
        raise Unusable("The logo is blank. Export it again as a PNG.")
    png = io.BytesIO()
    logo.save(png, "PNG")
    return png.getvalue()


def draw_svg(data: bytes, side: int) -> bytes:
    """A PNG that fits a square of this many pixels."""
    return _drawn(_checked(data), side)


def draw_svg_part(data: bytes, side: int, whole: Size, part: tuple[int, int, int, int]) -> bytes:
    """Only the box `part` of it, were it drawn at the size `whole`."""
    (left, top, right, bottom), inner = part, b64encode(_checked(data).encode()).decode()
    return _drawn(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {right - left} '
        f'{bottom - top}"><image width="{whole[0]}" height="{whole[1]}" '
        f'href="data:image/svg+xml;base64,{inner}"/></svg>',
        side,
    )


def _drawn(svg: str, side: int) -> bytes:
    import resvg_py

    return resvg_py.svg_to_bytes(
        svg_string=svg, width=side, height=side, dpi=96, skip_system_fonts=True
    )


def _checked(data: bytes) -> str:
    if len(data) > MAX_SVG_BYTES:
        raise Unusable(f"This is not a PNG, a JPEG or an SVG of up to {MAX_SVG_BYTES // 2**20} MB.")
    root = ElementTree.fromstring(data)
    elements = {node.tag.rpartition("}")[2] for node in root.iter()}
    # resvg has no network code, and these are the only elements for which it opens a file.
    if elements & {"image", "feImage"}:
        raise Unusable("This SVG holds or links to a picture. Export it as a PNG.")
    if "text" in elements:  # without its font, it would vanish or change
        raise Unusable("This SVG has live text. Convert it to outlines, or export a PNG.")
    try:
        return ElementTree.tostring(root, encoding="unicode")
    except RecursionError:
        raise Unusable("This SVG is nested too deeply. Export it as a PNG.") from None

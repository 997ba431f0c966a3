"""Opens artwork, raster or vector, and knows how much detail it really has."""

import math
import re
from dataclasses import dataclass, field

from PIL import Image

from apps.brand.logos import draw_svg, draw_svg_part
from apps.core import pictures
from apps.core.errors import Refusal

UNREADABLE = "The artwork is damaged, or is not a PNG, JPEG, WebP, GIF or SVG file."
TRIAL_SIDE = 600
LONGEST_DRAWN_SIDE = 7200
MOST_OF_ITS_PAGE = 0.75
MARGIN = 2  # trial pixels
# Dust this faint, which erasers and image models leave behind, is not part of the art.
FAINT = 8


class Unprintable(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(message, code="unprintable", status=422)


@dataclass(frozen=True)
class Artwork:
    image: Image.Image
    format: str
    # What was done to it that its owner should know.
    notes: list[str] = field(default_factory=list)
    # How far the Studio had already scaled up a model's drawing.
    enlargement: float = 1

    @property
    def is_vector(self) -> bool:
        return self.format == "SVG"

    def real(self, size: tuple[int, int]) -> tuple[int, int] | None:
        """How many of these pixels hold detail of their own."""
        width, height = (max(1, round(side / self.enlargement)) for side in size)
        return None if self.is_vector else (width, height)


def read(data: bytes, room: tuple[int, int]) -> Artwork:
    """A vector is drawn large enough for its art to fill `room`, in pixels."""
    try:
        try:
            return _raster(data)
        except pictures.NotAPicture:
            return _vector(data, room)
    except pictures.TooLarge as refusal:
        raise Unprintable(str(refusal)) from None
    except pictures.BadPicture, SyntaxError, ValueError, LookupError:
        raise Unprintable(UNREADABLE) from None


def trimmed(image: Image.Image) -> Image.Image:
    return image.crop(_inked(image))


def _inked(image: Image.Image) -> tuple[int, int, int, int]:
    box = image.getchannel("A").point(lambda alpha: 255 * (alpha > FAINT)).getbbox()
    if box is None:
        raise Unprintable("The artwork is blank, so there is nothing to print.")
    return box


def _vector(data: bytes, room: tuple[int, int]) -> Artwork:
    """A small mark on a large page is drawn alone: the whole page would be slow, or coarse."""
    trial = pictures.read(draw_svg(data, TRIAL_SIDE)).image
    left, top, right, bottom = _inked(trial)
    width, height = right - left, bottom - top
    scale = min(room[0] / width, room[1] / height) * 1.01
    if width * height > trial.width * trial.height * MOST_OF_ITS_PAGE:
        png = draw_svg(data, min(math.ceil(TRIAL_SIDE * scale), LONGEST_DRAWN_SIDE))
    else:
        left, top = max(left - MARGIN, 0), max(top - MARGIN, 0)
        right, bottom = min(right + MARGIN, trial.width), min(bottom + MARGIN, trial.height)
        side = min(math.ceil(max(right - left, bottom - top) * scale), LONGEST_DRAWN_SIDE)
        png = draw_svg_part(data, side, trial.size, (left, top, right, bottom))
    return Artwork(pictures.read(png).image, "SVG")


def _raster(data: bytes) -> Artwork:
    picture = pictures.read(data)
    notes = ["Only the first frame is printed."] if picture.is_animated else []
    notes += [picture.doubt] if picture.doubt else []
    enlarged = re.fullmatch(r"[1-9]\d?(\.\d+)?", picture.text.get("enlargement", ""))
    return Artwork(picture.image, picture.format, notes, float(enlarged[0]) if enlarged else 1)

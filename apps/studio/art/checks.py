"""What code can tell of a design: its size, palette and transparency. Run in the process pool."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from apps.brand.types import Brand
from apps.studio.art.prompts import has_colours
from apps.studio.art.templates import Template

if TYPE_CHECKING:
    from PIL.Image import Image

NEUTRAL = 28  # of 255, between a pixel's highest and lowest channel
SAME_HUE = 30  # degrees
SAME_COLOUR = 40
MOST_FOREIGN = 0.35
LEAST_OURS = 0.05


@dataclass(frozen=True)
class Finding:
    key: Literal["size", "palette", "transparency"]
    passed: bool
    message: str


def check(png: bytes, template: Template, brand: Brand, art: bytes | None = None) -> list[Finding]:
    """With `art`, the model's own work is judged, and the brand's panel cannot flatter it."""
    from apps.core import pictures
    from apps.studio.art import shaping

    image = pictures.read(png).image
    work = pictures.read(art).image if art else image
    subject = shaping.cut_out(work) if template.transparent else None
    return [
        _size(image, template),
        _palette(subject or work, brand),
        _transparency(image, template, is_cut_out=subject is not None),
    ]


def _size(image: Image, template: Template) -> Finding:
    actual, wanted = ("{} × {} px".format(*size) for size in (image.size, template.size))
    if actual == wanted:
        return Finding("size", True, f"It is exactly {wanted}.")
    return Finding("size", False, f"It is {actual}, and should be {wanted}.")


def _palette(image: Image, brand: Brand) -> Finding:
    import numpy as np
    from PIL import Image, ImageColor

    from apps.studio.art import shaping

    pixels = shaping.visible_pixels(image)
    if not len(pixels) or (np.ptp(pixels, axis=0).max() < 8 and not shaping.clear_share(image)):
        return Finding("palette", False, "The artwork is blank.")
    if not has_colours(brand):
        return Finding("palette", True, "The brand kit has no colours to hold it to.")
    names = (brand.primary_colour, brand.accent_colour)
    colours = np.vstack([np.array([ImageColor.getrgb(name) for name in names], np.uint8), pixels])
    hues = np.asarray(Image.fromarray(colours[None]).convert("HSV"))[0, :, 0] * (360 / 255)
    chroma = np.ptp(colours, axis=1)
    coloured, ours = chroma[2:] >= NEUTRAL, np.zeros(len(pixels), bool)
    for which in range(len(names)):
        ours |= np.abs(pixels - colours[which].astype(int)).max(axis=1) <= SAME_COLOUR
        if chroma[which] >= NEUTRAL / 2:  # a grey has no hue
            ours |= coloured & (np.abs((hues[2:] - hues[which] + 180) % 360 - 180) <= SAME_HUE)
    foreign, wanted = (coloured & ~ours).mean(), " and ".join(names)
    if foreign > MOST_FOREIGN:
        return Finding("palette", False, f"{foreign:.0%} of it is in colours other than {wanted}.")
    if ours.mean() < LEAST_OURS:
        return Finding("palette", False, f"It hardly uses the brand’s colours, {wanted}.")
    return Finding("palette", True, f"{1 - foreign:.0%} of it is in brand colours or neutrals.")


def _transparency(image: Image, template: Template, *, is_cut_out: bool) -> Finding:
    from apps.studio.art import shaping

    if not template.transparent:
        if image.getchannel("A").histogram()[255] == image.width * image.height:
            return Finding("transparency", True, "It is opaque, as this channel needs.")
        return Finding("transparency", False, "It has transparent areas, and should have none.")
    if is_cut_out and shaping.clear_share(image) >= shaping.CLEAR_SHARE:
        return Finding("transparency", True, "Its background is transparent.")
    message = "The artwork fills its frame, and should stand alone on a transparent background."
    return Finding("transparency", False, message)

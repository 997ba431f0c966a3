"""Dyes a blank and prints on it. This runs in a child process."""

import io
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from apps.studio.kits.mockups.shelf import Blank, Print, rgb

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 1400
BACKDROP = (232, 230, 227)
# A shading map's three channels are the light, where ink can land, and the silhouette.
EVEN_LIGHT = 180  # the value at which cloth shows its own colour


def render(blank: Blank, colour: str, prints: Sequence[Print]) -> bytes:
    """A JPEG of the blank in a `#rrggbb` colour, with the prints on it."""
    light, printable, silhouette = _shading(blank, prints)
    cloth = blank.open().convert("RGB") if blank.colour else _dyed(light, colour)
    for item in prints:
        _press(cloth, light, printable, item, box(blank, item, cloth.width))
    jpeg = io.BytesIO()
    _staged(cloth, silhouette).save(jpeg, "JPEG", quality=90, subsampling=0)
    return jpeg.getvalue()


def box(blank: Blank, item: Print, pixels_across: int) -> tuple[int, int, int, int]:
    """Where the print falls in the picture."""
    scale = pixels_across / blank.width_in
    (x, y), (right, down) = blank.anchors[item.placement], item.offset_in
    left, top = round((x + right - item.width_in / 2) * scale), round((y + down) * scale)
    width, height = (max(1, round(side * scale)) for side in (item.width_in, item.height_in))
    return left, top, left + width, top + height


def _shading(blank: Blank, prints: Sequence[Print]) -> tuple[Image, Image, Image]:
    from apps.studio.kits.mockups import photos, stickers

    if blank.is_photo:
        return photos.shading(blank)
    if blank.garment == "sticker":
        return stickers.shading(blank, prints)
    light, printable, silhouette = blank.open().split()
    return _woven(light), printable, silhouette


def _lit(colour: Any, light: Any) -> Any:
    """Colours under a light, both as arrays of 0 to 255 with the channels first."""
    import numpy as np

    dye = colour.astype(np.float32) / 255
    paleness, darkness = dye.min(0), 1 - dye.max(0)
    # No cloth is wholly black or white, so folds show on either.
    cloth = dye * (1 - 0.05 * paleness**2) + 0.085 * darkness**4
    strength = light.astype(np.float32) / EVEN_LIGHT - 1
    # Pale cloth throws light into its own shadows, and fibres shine whatever their dye.
    shade = cloth * strength.clip(max=0) * (1 - 0.3 * paleness)
    shine = (1 - cloth) * strength.clip(min=0) * (0.42 + 2.2 * cloth**2)
    return ((cloth + shade + shine) * 255).clip(0, 255).round().astype(np.uint8)


def _dyed(light: Image, colour: str) -> Image:
    import numpy as np

    table = _lit(np.array(rgb(colour))[:, None], np.arange(256))
    return light.convert("RGB").point(table.ravel().tolist())


def _press(
    cloth: Image, light: Image, printable: Image, item: Print, at: tuple[int, int, int, int]
) -> None:
    import numpy as np
    from PIL import Image, ImageChops

    size = at[2] - at[0], at[3] - at[1]
    art = item.art.convert("RGBa").resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    art = art.convert("RGBA")
    ink = _lit(np.moveaxis(np.asarray(art), 2, 0)[:3].copy(), np.asarray(light.crop(at)))
    cover = ImageChops.multiply(art.getchannel("A"), printable.crop(at))
    cloth.paste(Image.fromarray(np.dstack(ink)), at, cover)


def _woven(light: Image) -> Image:
    from PIL import ImageChops

    return ImageChops.add(light, _grain(light.size), offset=-128)


@cache
def _grain(size: tuple[int, int]) -> Image:
    """Added here because noise in the maps would make their files several times larger."""
    import numpy as np
    from PIL import Image

    noise = np.random.default_rng(0).normal(size=(350, 350))
    wales = noise + np.roll(noise, 1, axis=0) + 0.6 * np.roll(noise, 1, axis=1)
    tile = (128 + 1.45 * wales).round().astype(np.uint8)
    return Image.fromarray(np.pad(tile, ((0, size[1]), (0, size[0])), "wrap")).crop((0, 0, *size))


def _staged(cloth: Image, silhouette: Image) -> Image:
    """On the backdrop, with a wide soft shadow and a close dark one."""
    from PIL import Image, ImageFilter

    small = silhouette.reduce(4)
    wide, close = (
        small.rotate(0, translate=shift).filter(ImageFilter.GaussianBlur(radius))
        for shift, radius in (((2, 4), 5), ((0, 1), 1))
    )
    shadow = Image.blend(wide, close, 0.4).resize(cloth.size, Image.Resampling.BILINEAR)
    table = [round(tone * (1 - depth / 700)) for tone in BACKDROP for depth in range(256)]
    stage = shadow.convert("RGB").point(table)
    stage.paste(cloth, mask=silhouette)
    return stage

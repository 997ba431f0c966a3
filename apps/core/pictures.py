"""Opens a picture however it was saved. Import it where it is used, as Pillow is large."""

import io
from dataclasses import dataclass

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from apps.core.errors import Refusal

FORMATS = ["PNG", "JPEG", "WEBP", "GIF"]
MAX_PIXELS = 64_000_000
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


class BadPicture(Refusal):
    def __init__(self, message: str = "The picture is damaged. Save it again.") -> None:
        super().__init__(message, code="invalid", status=422)


class NotAPicture(BadPicture):
    """It is in none of the formats. It may be an SVG."""


class TooLarge(BadPicture):
    pass


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # upright sRGB with straight alpha, and no metadata
    format: str
    is_animated: bool
    # Why its colours may not be the ones that were meant.
    doubt: str
    text: dict[str, str]


def read(data: bytes, max_pixels: int = MAX_PIXELS) -> Picture:
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if image.width * image.height > max_pixels:
            raise Image.DecompressionBombError
        return _decoded(image)
    except Image.DecompressionBombError:
        message = f"An image may have up to {max_pixels // 10**6} megapixels. Save a smaller copy."
        raise TooLarge(message) from None
    except UnidentifiedImageError:
        raise NotAPicture from None
    except OSError, SyntaxError, ValueError, LookupError:
        raise BadPicture from None


def flattened(image: Image.Image, ground: str) -> Image.Image:
    flat, art = Image.new("RGB", image.size, ground), image.convert("RGBA")
    flat.paste(art, mask=art)
    return flat


def _decoded(image: Image.Image) -> Picture:
    format = "JPEG" if image.format == "MPO" else str(image.format)
    is_animated = format != "JPEG" and getattr(image, "is_animated", False)
    ImageOps.exif_transpose(image, in_place=True)
    text = {str(key): value for key, value in image.info.items() if isinstance(value, str)}
    profile, doubt = image.info.get("icc_profile"), ""
    if image.mode.startswith("I"):
        image = _eight_bits(image)
    elif image.mode == "CMYK" and not profile:
        doubt = "It is CMYK with no profile, so its colours are approximate. Ask for a proof."
    result = image.convert("RGBA")  # a copy, as a WebP file cannot do without its metadata
    if profile:
        try:
            result = _in_srgb(image, result.getchannel("A"), profile)
        except ImageCms.PyCMSError, OSError:
            doubt = "Its colour profile could not be read, so it was taken to be sRGB."
    result.info.clear()
    return Picture(result, format, is_animated, doubt, text)


def _eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips 16-bit greys to white."""
    import numpy as np

    greys = np.asarray(image)
    shown = greys != image.info.get("transparency", -1)
    return Image.fromarray(np.dstack([(greys >> 8).astype(np.uint8), shown * np.uint8(255)]))


def _in_srgb(image: Image.Image, alpha: Image.Image, embedded: bytes) -> Image.Image:
    profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
    mode = {"CMYK": "CMYK", "GRAY": "L"}.get(profile.profile.xcolor_space.strip(), "RGB")
    source = image if image.mode == mode else image.convert("RGBA").convert(mode)
    converted = ImageCms.profileToProfile(
        source,
        profile,
        SRGB,
        renderingIntent=ImageCms.Intent.RELATIVE_COLORIMETRIC,
        outputMode="RGB",
        flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
    )
    assert converted is not None
    converted.putalpha(alpha)
    return converted

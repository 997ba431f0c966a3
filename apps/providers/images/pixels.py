"""Turns what a model sent into a PNG. This runs in a child process, without Django's settings."""

import io
from base64 import b64decode

MAX_PIXELS = 20_000_000
LEAST_SIDE = 64


def to_png(encoded: str) -> bytes | None:
    """None unless it is a whole picture of a believable size."""
    from apps.core import pictures

    try:
        picture = pictures.read(data := b64decode(encoded), MAX_PIXELS)
    except pictures.BadPicture, ValueError:
        return None
    if min(picture.image.size) < LEAST_SIDE:
        return None
    if picture.format == "PNG":  # as it came, with its provenance
        return data
    picture.image.save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()

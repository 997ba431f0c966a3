"""What a mockup is made from. All of it can be sent to a child process."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

Point = tuple[float, float]


class Print(NamedTuple):
    """Art that fills `width_in` by `height_in`, and hangs by its top centre from its anchor."""

    placement: str
    art: Image
    width_in: float
    height_in: float
    offset_in: Point = (0, 0)  # to the right and down, as one looks at the garment


@dataclass(frozen=True)
class Blank:
    garment: str
    view: str
    width_in: float  # what the whole picture spans
    anchors: Mapping[str, Point]  # by placement, in inches from the picture's top left
    picture: bytes = b""
    is_photo: bool = False
    colour: str = ""  # set if the picture cannot be dyed

    def comes_in(self, colour: str) -> bool:
        return not self.colour or rgb(self.colour) == rgb(colour)

    def open(self) -> Image:
        from PIL import Image

        return Image.open(io.BytesIO(self.picture))


@dataclass(frozen=True)
class Shelf:
    """Blanks in order of preference."""

    blanks: tuple[Blank, ...]

    def pick(self, garment: str, placement: str, colour: str) -> Blank:
        for blank in self.blanks:
            if blank.garment == garment and placement in blank.anchors and blank.comes_in(colour):
                return blank
        raise LookupError(f"A {garment} has no place for a {placement} print.")


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour.removeprefix("#")))

"""Where the art lies in a print file, in pixels."""

from dataclasses import dataclass
from math import ceil, floor

from apps.studio.kits.catalogue import DPI, LOWEST_DPI, Placement, pixels
from apps.studio.kits.manifest import PrintFile
from apps.studio.kits.orders import SMALLEST_WIDTH, Adjustment


@dataclass(frozen=True)
class Layout:
    canvas: tuple[int, int]
    size: tuple[int, int]
    corner: tuple[int, int]

    def scaled(self, by: float) -> Layout:
        pairs = (self.canvas, self.size, self.corner)
        return Layout(*((ceil(x * by), ceil(y * by)) for x, y in pairs))


def lay_out(art: tuple[int, int], area: Placement, adjustment: Adjustment) -> Layout:
    """As large as fits or was asked for, never stretched, and never outside the area."""
    canvas = pixels(area.file_size[0]), pixels(area.file_size[1])
    across, down = map(pixels, area.room)
    widest = min(across, pixels(adjustment.width or area.width))
    scale = min(widest / art[0], down / art[1])
    width, height = (max(1, round(side * scale)) for side in art)
    spare_across, spare_down = across - width, down - height
    left = spare_across // 2 + pixels(adjustment.right)
    top = (0 if area.hangs else spare_down // 2) + pixels(adjustment.down)
    margin = (canvas[0] - across) // 2
    corner = margin + min(max(left, 0), spare_across), margin + min(max(top, 0), spare_down)
    return Layout(canvas, (width, height), corner)


def kept_sharp(filled: Layout, real_side: int, area: Placement, adjustment: Adjustment) -> Layout:
    """Small enough to look sharp, unless it would take half its place or less.

    `real_side` is how many pixels of its own the art has along its longer side.
    """
    share = real_side * DPI / LOWEST_DPI / max(filled.size)
    if not 1 / 2 < share < 1:
        return filled
    width = floor(filled.size[0] * share) / DPI
    return lay_out(filled.size, area, adjustment.model_copy(update={"width": width}))


def inches(pair: tuple[int, int]) -> tuple[float, float]:
    return round(pair[0] / DPI, 3), round(pair[1] / DPI, 3)


def nudges(file: PrintFile, adjustment: Adjustment) -> dict[str, Adjustment]:
    """By name, each small change that would move or resize the art in this file."""
    area, width = file.area, file.art_inches[0]
    step = 0.5 if area.width > 6 else 0.25
    art = pixels(width), pixels(file.art_inches[1])

    def placed(moved: Adjustment) -> Layout:
        return lay_out(art, area, moved.model_copy(update={"width": moved.width or width}))

    still, now = placed(Adjustment(width=adjustment.width)), placed(adjustment)
    right, down = inches((now.corner[0] - still.corner[0], now.corner[1] - still.corner[1]))
    changes = {
        "up": {"down": down - step},
        "down": {"down": down + step},
        "left": {"right": right - step},
        "right": {"right": right + step},
        "smaller": {"width": max(width - 2 * step, SMALLEST_WIDTH)},
        "larger": {"width": min(width + 2 * step, area.width)},
    }
    nudged = {name: adjustment.model_copy(update=change) for name, change in changes.items()}
    return {name: each for name, each in nudged.items() if placed(each) != now}

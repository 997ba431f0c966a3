"""From artwork and an order to the ZIP. This runs in a child process."""

import io
import struct
import zipfile
import zlib
from collections import defaultdict
from functools import cache

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import putchunk

from apps.core import pictures
from apps.exports.colours import RULE
from apps.exports.renderers import pango_missing
from apps.studio.kits import artwork, background, cutting, findings, inks, methods, mockups
from apps.studio.kits.catalogue import DPI, Placement, hex_of, pixels
from apps.studio.kits.job import Job
from apps.studio.kits.layout import Layout, inches, kept_sharp, lay_out
from apps.studio.kits.manifest import (
    SPEC_SHEET,
    Finding,
    Manifest,
    Mockup,
    PrintFile,
    Source,
    Version,
)
from apps.studio.kits.orders import Item

MOST_VANISHING = 0.15
PREVIEW_SIDE = 1000
PNG_HEADER_BYTES = 33
PIXELS_A_METRE = round(DPI / 0.0254)


class Builder:
    def __init__(self, job: Job) -> None:
        self.job, self.order = job, job.order.model_copy(deep=True)
        self.files: dict[str, bytes] = {}
        self.previews: dict[str, bytes] = {}
        self.findings: list[Finding] = []
        self.prints: list[PrintFile] = []
        self.mockups: list[Mockup] = []
        self.cuts: dict[str, cutting.Cut] = {}
        self.versions: dict[Version, Image.Image] = {}
        self._premultiplied = cache(lambda name: np.asarray(self.versions[name].convert("RGBa")))
        self._halved = cache(lambda name: _halved(self._premultiplied(name)))
        # A tee and a hoodie often take the same file.
        self._encoded = cache(lambda name, layout: _png(self._place(name, layout)))
        self._inks = cache(lambda name: inks.inks_of(self.versions[name]))

    def build(self) -> tuple[Manifest, bytes]:
        source = self._prepare()
        self._choose_colours()
        chosen = self._choose_versions()
        wanted: dict[tuple[Version, Placement, str], list[str]] = defaultdict(list)
        for item in self.order.items:
            for area in item.areas:
                for colour in item.colours:
                    wanted[chosen[colour], area, item.garment].append(colour)
        for (version, area, garment), colours in wanted.items():
            self._print(source, version, area, garment, colours)
        if source.inked_pixels:
            self.findings += findings.coarse(self.prints, self.order, source.inked_pixels[0])
        manifest = Manifest(
            title=self.job.title,
            order=self.order,
            artwork=source,
            prints=self.prints,
            mockups=self.mockups,
            findings=self.findings,
        )
        self._add_sheet(manifest)
        return manifest, self._zipped(manifest)

    def _prepare(self) -> Source:
        rooms = [area.room for item in self.order.items for area in item.areas]
        across, down = (pixels(max(sides)) for sides in zip(*rooms, strict=True))
        opened = artwork.read(self.job.artwork, (across, down))
        image, ground = opened.image, background.solid_colour(opened.image)
        colour = f"#{bytes(ground).hex()}" if ground else None
        if ground and self.order.remove_background:
            image = background.removed(image, ground, keep_enclosed=self.order.keep_enclosed)
        self.is_opaque = background.is_opaque(image)
        if self.is_opaque:
            self.findings.append(findings.background(colour))
        art = self.versions["original"] = artwork.trimmed(image)
        path = f"artwork/original.{opened.format.lower()}"
        self.files[path] = self.job.artwork
        return Source(
            file=path,
            format=opened.format,
            pixels=opened.real(image.size),
            inked_pixels=opened.real(art.size),
            background_removed=colour if self.order.remove_background else None,
            notes=opened.notes,
        )

    def _vanishing(self, colour: str, version: Version = "original") -> float:
        if self.is_opaque and len(self._inks(version)) > 1:
            return 0  # its edge may blend in, and the picture inside still shows
        return inks.vanishing_share(self.versions[version], hex_of(colour))

    def _choose_colours(self) -> None:
        items: list[Item] = []
        for item in self.order.items:
            taken = {c for o in self.order.items if o.garment == item.garment for c in o.colours}
            free = [colour for colour in ("white", "black", "grey") if colour not in taken]
            if not item.colours and free:
                item.colours = [
                    min(free[:2], key=lambda c: max(self._vanishing(c), MOST_VANISHING))
                ]
            items += [item] if item.colours else []
        self.order.items = items

    def _choose_versions(self) -> dict[str, Version]:
        """By the colour of the cloth, or of a sticker's vinyl."""
        cloths = [colour for item in self.order.items for colour in item.colours]
        chosen: dict[str, Version] = dict.fromkeys(cloths, "original")
        if self.order.light_and_dark:
            lost = [colour for colour in chosen if self._vanishing(colour) > MOST_VANISHING]
            chosen |= {colour: inks.version_for(hex_of(colour)) for colour in lost}
            for version in set(chosen.values()) - {"original"}:
                against = [hex_of(colour) for colour in lost if chosen[colour] == version]
                self.versions[version] = inks.recoloured(
                    self.versions["original"], against, version
                )
        shares = {colour: self._vanishing(colour, version) for colour, version in chosen.items()}
        lost_on = {colour: share for colour, share in shares.items() if share > MOST_VANISHING}
        self.findings += findings.vanishing(lost_on, self.order)
        return chosen

    def _print(
        self, source: Source, version: Version, area: Placement, garment: str, colours: list[str]
    ) -> None:
        art, real = self.versions[version], source.inked_pixels
        layout = lay_out(art.size, area, asked := self.order.adjustment_of(area.key))
        if real and asked.width is None:
            layout = kept_sharp(layout, max(real), area, asked)
        stem = area.key if area.key.startswith(garment) else f"{garment}-{area.key}"
        suffix = "" if version == "original" else f"-{version}"
        file = PrintFile(
            file=f"print/{stem}{suffix}.png",
            garment=garment,
            placement=area.key,
            version=version,
            colours=colours,
            pixels=layout.canvas,
            dpi=DPI,
            inches=area.file_size,
            art_inches=inches(layout.size),
            art_offset_inches=inches(layout.corner),
            source_dpi=max(real) * DPI // max(layout.size) if real else None,
            inks=self._inks(version),
        )
        if area.die_cut:
            canvas = self._place(version, layout)
            cut = self.cuts[file.file] = cutting.around(canvas, area)
            file.cut_line, file.cut_inches = f"print/{stem}-cut-line.svg", inches(cut.size)
            self.files[file.cut_line] = cutting.as_svg(cut, layout.canvas).encode()
            canvas, shown = cutting.backed(canvas, cut.bleed), cutting.backed(canvas, cut.line)
            self.files[file.file], seen, ground = _png(canvas), canvas, RULE
        else:
            file.embroidery = methods.embroidery(file, art)
            file.screen_printing = methods.screen_printing(file, vector=source.pixels is None)
            small = layout.scaled(min(1, PREVIEW_SIDE / max(layout.canvas)))
            seen = shown = self._place(version, small)
            self.files[file.file], ground = self._encoded(version, layout), hex_of(colours[0])
        self.prints.append(file)
        self.previews[file.file] = _preview(seen, ground)
        for colour in colours:
            self._mock_up(f"{stem}-{colour.removeprefix('#')}", file, shown, colour)

    def _place(self, version: Version, layout: Layout) -> Image.Image:
        """Most uses are small, and shrinking the whole art for each of them is slow."""
        is_small = layout.size[0] * 2 < self.versions[version].width
        return _placed((self._halved if is_small else self._premultiplied)(version), layout)

    def _mock_up(self, name: str, file: PrintFile, shown: Image.Image, colour: str) -> None:
        blank = self.job.shelf.pick(file.garment, file.placement, hex_of(colour))
        printed = mockups.Print(file.placement, shown, *file.inches)
        path = f"mockups/{name}.jpg"
        self.files[path] = mockups.render(blank, hex_of(colour), [printed])
        self.mockups.append(
            Mockup(file=path, garment=file.garment, placement=file.placement, colour=colour)
        )

    def _add_sheet(self, manifest: Manifest) -> None:
        try:
            from apps.studio.kits import sheet
        except OSError as error:
            raise pango_missing("A print kit’s spec sheet") from error
        self.files[SPEC_SHEET] = sheet.render(
            self.job, manifest, self.files | self.previews, self.cuts
        )

    def _zipped(self, manifest: Manifest) -> bytes:
        """Stored, since nearly all of it is compressed already."""
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("manifest.json", manifest.model_dump_json(by_alias=True, indent=2))
            for path in manifest.paths:
                archive.writestr(path, self.files[path])
        return buffer.getvalue()


def _placed(art: np.ndarray, layout: Layout) -> Image.Image:
    """`art` is premultiplied, so that the colour of its clear pixels cannot stain its edges."""
    method = cv2.INTER_CUBIC if layout.size[0] > art.shape[1] * 0.8 else cv2.INTER_AREA
    scaled = cv2.resize(art, layout.size, interpolation=method)
    canvas = Image.new("RGBA", layout.canvas)
    canvas.paste(Image.frombuffer("RGBa", layout.size, scaled).convert("RGBA"), layout.corner)
    return canvas


def _halved(art: np.ndarray) -> np.ndarray:
    size = max(art.shape[1] // 2, 1), max(art.shape[0] // 2, 1)
    return cv2.resize(art, size, interpolation=cv2.INTER_LINEAR)  # at a half, it averages


def _preview(image: Image.Image, ground: str) -> bytes:
    pictures.flattened(image, ground).save(out := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return out.getvalue()


def _png(image: Image.Image) -> bytes:
    """OpenCV encodes three times as fast as Pillow, but cannot state a resolution."""
    encoded = cv2.imencode(".png", cv2.cvtColor(np.asarray(image), cv2.COLOR_RGBA2BGRA))[1].data
    out = io.BytesIO()
    out.write(encoded[:PNG_HEADER_BYTES])
    putchunk(out, b"iCCP", b"sRGB\0\0", zlib.compress(pictures.SRGB.tobytes()))
    putchunk(out, b"pHYs", struct.pack(">IIB", PIXELS_A_METRE, PIXELS_A_METRE, 1))
    out.write(encoded[PNG_HEADER_BYTES:])
    return out.getvalue()

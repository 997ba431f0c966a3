"""What a kit is to hold. The API, the pages and plain words all end in an `Order`."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from apps.studio.kits.catalogue import COLOURS, GARMENTS, UNSIZED, VINYL, Placement

MOST_MOCKUPS = 48
MOST_PIECES = 1_000_000
SMALLEST_WIDTH = 0.25

GarmentKey = Literal["tee", "hoodie", "hat", "sticker"]
PlacementKey = Literal["front", "back", "left-chest", "sleeve", "hat-panel", "sticker"]


def _colour(text: str) -> str:
    colour = text.strip().lower()
    if colour not in COLOURS and not re.fullmatch("#[0-9a-f]{6}", colour):
        raise ValueError(f"Give a colour as #rrggbb, or choose from: {', '.join(COLOURS)}.")
    return colour


Colour = Annotated[str, AfterValidator(_colour)]
Count = Annotated[int, Field(ge=0, le=MOST_PIECES)]
Nudge = Annotated[float, Field(ge=-16, le=16)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", alias_generator=to_camel, populate_by_name=True)


class Item(Part):
    garment: GarmentKey = "tee"
    placements: list[PlacementKey] = Field(default=[], description="By default, the usual one.")
    colours: list[Colour] = Field(
        default=[], description="Names or #rrggbb. By default white, or black for pale art."
    )
    quantities: dict[Colour, dict[str, Count]] = Field(
        default={}, examples=[{"black": {"M": 20, "L": 30}}]
    )

    @model_validator(mode="after")
    def _fits_the_garment(self) -> Self:
        garment = GARMENTS[self.garment]
        if not set(self.placements) <= set(garment.placements):
            raise ValueError(f"A {garment.key} is printed on: {', '.join(garment.placements)}.")
        sizes = {size for counts in self.quantities.values() for size in counts}
        if not sizes <= {*garment.sizes, UNSIZED}:
            raise ValueError(f"A {garment.key} comes in: {', '.join(garment.sizes)}.")
        self.colours = list(dict.fromkeys([*self.colours, *self.quantities]))
        if self.garment == "sticker":
            if set(self.colours) - {VINYL}:
                raise ValueError(f"Stickers are printed on {VINYL} vinyl.")
            self.colours = [VINYL]
        return self

    @property
    def areas(self) -> list[Placement]:
        offered = GARMENTS[self.garment].placements
        return [offered[key] for key in dict.fromkeys(self.placements or list(offered)[:1])]


class Adjustment(Part):
    """In inches. Art never leaves its print area, so it stops at the edge."""

    width: float | None = Field(
        default=None, ge=SMALLEST_WIDTH, le=16, description="By default, as wide as stays sharp."
    )
    right: Nudge = 0
    down: Nudge = 0


class Order(Part):
    items: list[Item] = Field(default_factory=lambda: [Item()], max_length=MOST_MOCKUPS)
    remove_background: bool = False
    keep_enclosed: bool = Field(
        default=False, description="Keep the background's colour where the art surrounds it."
    )
    light_and_dark: bool = Field(
        default=False, description="Recolour what would vanish on a garment, in a further file."
    )
    adjustments: dict[PlacementKey, Adjustment] = {}

    @model_validator(mode="after")
    def _is_one_kit(self) -> Self:
        pieces = [(i.garment, colour) for i in self.items for colour in i.colours or [""]]
        if not pieces:
            raise ValueError("Choose at least one garment and placement.")
        if len(set(pieces)) < len(pieces):
            raise ValueError("Name each garment once in each colour.")
        if sum(len(i.areas) * max(len(i.colours), 1) for i in self.items) > MOST_MOCKUPS:
            raise ValueError(f"A kit has up to {MOST_MOCKUPS} mockups. Choose fewer colours.")
        return self

    def adjustment_of(self, placement: str) -> Adjustment:
        return next((a for key, a in self.adjustments.items() if key == placement), Adjustment())

    def changed(self, changes: Order) -> Order:
        """With the fields that `changes` sets. Other placements keep their adjustments."""
        fields = {name: getattr(changes, name) for name in changes.model_fields_set}
        return self.model_copy(
            update=fields | {"adjustments": self.adjustments | changes.adjustments}
        )

    @property
    def summary(self) -> str:
        """Such as “Black hoodie (front, back), white sticker”."""
        parts = []
        for item in self.items:
            where = ", ".join(area.label.lower() for area in item.areas)
            has_choice = len(GARMENTS[item.garment].placements) > 1
            name = f"{' and '.join(item.colours)} {item.garment}".strip()
            parts.append(f"{name} ({where})" if has_choice else name)
        return ", ".join(parts).capitalize()

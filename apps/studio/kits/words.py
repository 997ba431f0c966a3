"""Reads an order from plain English, such as “20 black hoodies, back”. No model is asked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from apps.core.errors import Invalid
from apps.studio.kits.catalogue import COLOURS, GARMENTS, ONE_SIZE, SIZES, UNSIZED, VINYL
from apps.studio.kits.orders import Order

MOST_CHARACTERS = 2_000

GARMENT_WORDS = {
    "tee": r"t[- ]?shirt|tee(?:[- ]shirt)?|shirt",
    "hoodie": r"hoodie|hoody|(?:hooded )?sweatshirt",
    "hat": r"hat|cap",
    "sticker": r"sticker|decal",
}
PLACEMENT_WORDS = {
    "left-chest": r"(?:front )?left[- ](?:chest|breast)|pocket",
    "front": r"front|(?:full|cent(?:re|er)) chest",
    "back": r"back",
    "sleeve": r"(?<!long[- ])(?<!short[- ])sleeve",
}
COLOUR_WORDS = {
    "navy": r"navy(?: blue)?|dark blue",
    "sky": r"(?:sky|light|baby|pale) blue|sky",
    "forest": r"forest(?: green)?|(?:dark|bottle) green",
    "olive": r"olive(?: green)?",
    "charcoal": r"charcoal(?: gr[ae]y)?|dark gr[ae]y",
    "grey": r"(?:heather |light )?gr[ae]y",
    "cream": r"cream|off[- ]white|ivory|ecru",
    "sand": r"sand|beige|tan|khaki",
    "maroon": r"maroon|burgundy|dark red",
    "blue": r"(?:royal )?blue",
}
COLOUR_WORDS |= {name: name for name in COLOURS if name not in COLOUR_WORDS}
SIZE_WORDS = {"small": "S", "medium": "M", "large": "L", "xxl": "2XL", "xxxl": "3XL"}
SIZE_WORDS |= {size.lower(): size for size in SIZES}


def _any_of(patterns: Iterable[str]) -> str:
    return rf"(?<![\w#])(?:{'|'.join(patterns)})s?\b"


COLOUR = _any_of([*COLOUR_WORDS.values(), "#[0-9a-f]{6}"])
PLACEMENT = _any_of(PLACEMENT_WORDS.values())
SIZE = _any_of(SIZE_WORDS)
NUMBER = r"(?<![\w.$#£€])\d+(?:,\d{3})*"
AND = r"(?:,? (?:and|or|&|\+) |, | ?/ ?)"

# A garment, with what is said just ahead of it: “the back of 20 black and navy heavy tees”.
MENTION = re.compile(
    rf"(?:{PLACEMENT}(?:{AND}{PLACEMENT})*(?: print)? (?:of|on) (?:an? |the |our )?)?"
    rf"(?:(?P<count>{NUMBER}) (?:x )?)?"
    rf"(?:(?<!\bin ){COLOUR}(?:{AND}(?:an? )?{COLOUR})* (?:(?!and |or |for |on )[a-z-]+ ){{0,2}}?)?"
    rf"(?P<garment>{_any_of(GARMENT_WORDS.values())})"
)
COUNT = re.compile(rf"({NUMBER}) ?(?:[x×] )?(?<![a-z])({'|'.join(SIZE_WORDS)})\b")
COUNT_AFTER = re.compile(rf"({SIZE}) ?[:=x×] ?(\d+)")
# These speak of the artwork, or of what is not wanted.
NOT_ORDERED = re.compile(
    rf"{COLOUR}(?:{AND}{COLOUR})* (?:logo|art|artwork|design|print|text|ink|background)s?\b"
    rf"|\b(?:no|not|nothing)(?: on)?(?: the| an?)? "
    rf"(?:{PLACEMENT}|{COLOUR}|{_any_of(GARMENT_WORDS.values())})"
)
NO_BACKGROUND = re.compile(
    r"(?<!not )(?<!n't )(?<!n’t )\b(?:remove|without|no|transparent|knock out)"
    r"(?: the| a| its)?(?: \w+)? background"
)
PLACES = rf"#?\d(?:(?:{AND}|,| )#?\d)*"
CHOICE = re.compile(
    rf"(?:(?:just|only|print) )*(?:(?:design|number)s? )?({PLACES})(?: only)?,?(?: please)?[.!]?"
)


@dataclass
class Wish:
    garment: str = "tee"
    placements: list[str] = field(default_factory=list)
    colours: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)

    def hear(self, text: str) -> Wish:
        self.placements += _found(PLACEMENT, PLACEMENT_WORDS, text)
        self.colours += _found(COLOUR, COLOUR_WORDS, text)
        pairs = [(count, size) for size, count in COUNT_AFTER.findall(text)] or COUNT.findall(text)
        self.counts |= {SIZE_WORDS[size]: _number(n) for n, size in pairs if size in SIZE_WORDS}
        return self


def read(text: str) -> Order:
    """A tee's front, unless the words say otherwise."""
    text = " ".join(text[:MOST_CHARACTERS].lower().split())
    return checked(
        items=_items(_wishes(NOT_ORDERED.sub("…", text))),
        remove_background=bool(NO_BACKGROUND.search(text)),
        light_and_dark=bool(re.search(r"(light and dark|dark and light) versions?", text)),
    )


def chosen(designs: list[str], text: str) -> list[str]:
    """Those that “designs 1 and 3” names. Other words, such as “not 2”, leave none out."""
    if not (found := CHOICE.fullmatch(" ".join(text.replace("\\", "").lower().split()))):
        return designs
    places = set(map(int, re.findall(r"\d", found[1])))
    return [each for place, each in enumerate(designs, 1) if place in places] or designs


def checked(**fields: Any) -> Order:
    try:
        return Order(**fields)
    except ValidationError as invalid:
        message = invalid.errors()[0]["msg"].removeprefix("Value error, ")
        raise Invalid(message) from None


def colour_named(said: str) -> str:
    return _named(COLOUR_WORDS, said)


def _found(pattern: str, words: dict[str, str], text: str) -> list[str]:
    return [_named(words, each) for each in re.findall(pattern, text)]


def _named(words: dict[str, str], said: str) -> str:
    return next((name for name, word in words.items() if re.fullmatch(f"({word})s?", said)), said)


def _number(digits: str) -> int:
    return int(digits.replace(",", ""))


def _wishes(text: str) -> list[Wish]:
    mentions = list(MENTION.finditer(text))
    if not mentions:
        return [Wish().hear(text)]
    general = Wish().hear(text[: mentions[0].start()])
    ends = [*(each.start() for each in mentions[1:]), len(text)]
    wishes: list[Wish] = []
    listed: list[Wish] = []  # “a tee and a hoodie in black”: what follows a list is for all of it
    for mention, end in zip(mentions, ends, strict=True):
        wish = Wish(_named(GARMENT_WORDS, mention["garment"])).hear(mention[0])
        wish.hear(after := text[mention.end() : end])
        said = Wish().hear(after)
        if mention["count"] and mention["garment"].endswith("s") and not wish.counts:
            wish.counts = {UNSIZED: _number(mention["count"])}
        for earlier in listed:
            earlier.colours = earlier.colours or said.colours
            earlier.placements = earlier.placements or said.placements
        listed = [] if said.colours or said.placements else [*listed, wish]
        wishes.append(wish)
    colours = general.colours
    for wish in wishes:
        colours = wish.colours = wish.colours or colours
        wish.placements = wish.placements or general.placements
    return wishes


def _items(wishes: list[Wish]) -> list[dict[str, Any]]:
    """One item for each garment and set of placements."""
    pieces: dict[tuple[str, str], Wish] = {}
    for wish in wishes:
        garment = GARMENTS[wish.garment]
        colours = [VINYL] if wish.garment == "sticker" else list(dict.fromkeys(wish.colours))
        counts = wish.counts
        if counts and garment.sizes == (ONE_SIZE,):
            counts = {ONE_SIZE: sum(counts.values())}
        if len(colours) > 1:  # nobody said how they divide
            counts = {}
        for colour in colours or ["white" if counts else ""]:
            piece = pieces.setdefault((wish.garment, colour), Wish(wish.garment))
            piece.placements += [key for key in wish.placements if key in garment.placements]
            piece.counts |= counts
    items: dict[object, dict[str, Any]] = {}
    for (name, colour), piece in pieces.items():
        if not colour and sum(name == other for other, _ in pieces) > 1 and not piece.placements:
            continue  # “a tee design: black tee”
        placements = list(dict.fromkeys(piece.placements))
        blank = {"garment": name, "placements": placements, "colours": [], "quantities": {}}
        item = items.setdefault((name, frozenset(placements)), blank)
        item["colours"] += [colour] if colour else []
        item["quantities"] |= {colour: piece.counts} if piece.counts else {}
    return list(items.values())

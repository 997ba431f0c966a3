"""The one Markdown renderer, for pages, streams and documents. It trusts none of its input."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import nh3
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_core import StateCore, linkify
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from markdown_it.utils import OptionsDict

from apps.core import highlighting, marks

LINK_SCHEMES = {"http", "https", "mailto"}
MAX_NESTING = 20  # ten levels of lists; what lies deeper is shown as typed

WORD = re.compile(r"[^\W\d_]+")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
# "$1,200", "-15 %", "3.2x", "USD 40", "120 units", but not "Week 3" or a date.
AMOUNT = re.compile(r"(?:[A-Z]{1,3})?[^\w]{0,4}\d[\d\s.,'’%–$€£]*[^\d\s]{0,8}")
NO_VALUE = {"", "-", "–", "—", "n/a"}

BLANK_LINES = re.compile(r"\n(?:[ \t]*\r?\n)+")
OUTLASTS_A_BLANK_LINE = re.compile(r"^(?:[ \t]|(?:[-+*]|\d{1,9}[.)])\s)", re.MULTILINE)
MAY_CONTINUE = re.compile(r"\s|\Z|[-+*](?:\s|\Z)|\d{1,9}(?:[.)]\s|[.)]?\Z)")


def render(text: str) -> SafeString:
    return to_html(parse(text))


def render_highlighted(text: str) -> SafeString:
    """For replies on a page. A document's code stays whole, since marks may lie in it."""
    return to_html(parse(text), _HIGHLIGHTED)


def parse(text: str) -> list[Token]:
    """Tokens without HTML or images. Blocks carry `dir` where it changes, and cells `align`."""
    return _parser.parse(text)


def to_html(tokens: list[Token], options: OptionsDict | None = None) -> SafeString:
    html = _cleaner.clean(_parser.renderer.render(tokens, options or _parser.options, {}))
    html = html.replace("<table", '<div class="table-wrap"><table')
    return SafeString(html.replace("</table>", "</table></div>"))


def split_finished(text: str) -> tuple[str, str]:
    """The blocks of a stream that no further text can change, and the rest.

    Call it again with the rest and what has arrived since, so that nothing is read twice.
    """
    cut = 0
    for end in _ends_of_blank_lines(text):
        if not (MAY_CONTINUE.match(text, end) and OUTLASTS_A_BLANK_LINE.search(text, cut, end)):
            cut = end
    return text[:cut], text[cut:]


def plain_text(node: SyntaxTreeNode) -> str:
    leaves = (leaf for leaf in node.walk() if not leaf.children and not leaf.is_root)
    return marks.plain("".join(" " if n.type.endswith("break") else n.content for n in leaves))


def direction_of(text: str) -> str | None:
    """By most words rather than the first, since an Arabic sentence may open with a brand."""
    words = WORD.findall(text)
    if not words:
        return None
    return "rtl" if 2 * sum(1 for w in words if RIGHT_TO_LEFT.match(w)) >= len(words) else "ltr"


def _ends_of_blank_lines(text: str) -> Iterator[int]:
    """Those outside fenced code."""
    ends = [blank.end() for blank in BLANK_LINES.finditer(text)]
    fenced: set[int] = set()
    if ends and ("```" in text or "~~~" in text):
        for token in _block_parser.parse(text[: ends[-1]]):
            if token.type == "fence" and token.map:
                fenced.update(range(*token.map))
    line, start = -1, 0
    for end in ends:
        line, start = line + text.count("\n", start, end), end
        if line not in fenced:
            yield end


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it drops whatever passes its own limit."""
    return state.level >= MAX_NESTING and paragraph(state, start, end, silent)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark needs a space after `**Price:**`, and Chinese and Japanese have none."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if {unicodedata.east_asian_width(before), unicodedata.east_asian_width(after)} & {"W", "F"}:
        for mark in state.delimiters[known:]:
            if mark.marker == ord("*"):
                mark.open, mark.close = not after.isspace(), not before.isspace()
    return True


def _linkify(state: StateCore) -> None:
    """Most text has no address, and is spared a slow search for one."""
    if "://" in state.src or "@" in state.src:
        linkify(state)


def _images_to_links(state: StateCore) -> None:
    for token in state.tokens:
        if token.children:
            token.children = list(_without_images(token.children))


def _without_images(tokens: list[Token]) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        if token.tag == "a":
            in_link = token.nesting == 1
        if token.type != "image":
            yield token
            continue
        address = str(token.attrs["src"])
        label = Token("text", "", 0, content=token.content or address)
        opening = Token("link_open", "a", 1, attrs={"href": address})
        yield from [label] if in_link else [opening, label, Token("link_close", "a", -1)]


def _lay_out(state: StateCore) -> None:
    if RIGHT_TO_LEFT.search(state.src):
        for block in SyntaxTreeNode(state.tokens).children:
            _set_directions(block, "ltr")
    rows: list[list[tuple[Token, Token]]] = []
    for token, following in zip_longest(state.tokens, state.tokens[1:]):
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append((token, following))
        elif token.type == "table_close":
            for column in zip(*rows, strict=True):
                _align(column)
            rows = []


def _set_directions(block: SyntaxTreeNode, inherited: str) -> None:
    if not block.is_nested:
        return
    direction = inherited
    if block.tag not in ("thead", "tbody", "tr", "li") and not block.hidden:
        text = " ".join(plain_text(node) for node in block.walk() if node.type == "inline")
        direction = direction_of(text) or inherited
    if direction != inherited:
        block.attrs["dir"] = direction
    for child in block.children:
        _set_directions(child, direction)


def _align(column: Sequence[tuple[Token, Token]]) -> None:
    """Each cell is given with its content. Building a tree for this would double the time."""
    texts = ("".join(each.content for each in inline.children or ()) for _, inline in column[1:])
    values = [marks.plain(text).strip() for text in texts]
    values = [value for value in values if value.lower() not in NO_VALUE]
    numeric = values and all(len(value) < 40 and AMOUNT.fullmatch(value) for value in values)
    for cell, _ in column:
        # An inline style would break the content security policy.
        asked = str(cell.attrs.pop("style", "")).removeprefix("text-align:")
        if asked or numeric:
            cell.attrs["align"] = asked or "right"


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        options = {"html": False, "breaks": True, "linkify": True, "maxNesting": 2 * MAX_NESTING}
        super().__init__("gfm-like", options)
        # A definition such as "[1]: https://…" would vanish, and change blocks already sent.
        self.disable("reference")
        assert self.linkify
        self.linkify.set({"fuzzy_link": False})  # "plan.md" is not a site
        self.block.ruler.before("table", "too_deep", _too_deep)
        self.inline.ruler.at("emphasis", _emphasis)
        self.core.ruler.at("linkify", _linkify)
        self.core.ruler.push("images_to_links", _images_to_links)
        self.core.ruler.push("lay_out", _lay_out)

    def validateLink(self, url: str) -> bool:
        scheme, colon, _ = url.lower().partition(":")
        return bool(colon) and scheme in LINK_SCHEMES


_parser = _Parser()
_HIGHLIGHTED = _Parser().options
_HIGHLIGHTED.highlight = highlighting.highlight
_block_parser = _Parser()
_block_parser.core.ruler.enableOnly(["normalize", "block"])
_cleaner = nh3.Cleaner(
    tags={"p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "s", "a", "ul", "ol", "li"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td", "span"},
    allowed_classes={"span": highlighting.CLASSES},
    attributes={"*": {"dir"}, "a": {"href"}, "ol": {"start"}, "th": {"align"}, "td": {"align"}},
    url_schemes=LINK_SCHEMES,
    link_rel="noopener noreferrer nofollow",
)

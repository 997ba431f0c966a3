"""Markdown's blocks as Word's own paragraphs, lists and tables."""

from base64 import b64decode
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

import resvg_py
from docx.document import Document as File
from docx.shared import Pt
from docx.text.paragraph import Paragraph
from markdown_it.tree import SyntaxTreeNode

from apps.core import markdown, marks
from apps.exports import tables
from apps.exports.charts.canvas import Inks
from apps.exports.charts.draw import WIDE, draw
from apps.exports.document import Document, printable
from apps.exports.word.styles import style_id
from apps.exports.word.text import Look, add_inline, add_text
from apps.exports.word.xml import TWIPS, element
from apps.strategy.charts.shapes import Chart
from apps.strategy.document import Aside, Block, Illustration

CHART_ZOOM = 3  # about 300 dots an inch
INDENT_POINTS = 18
LIST_LEVELS = 9  # all that Word has
BULLETS = "•◦▪"


@dataclass(frozen=True)
class Place:
    """Where a block stands: inside how many lists, in which style, and running which way."""

    depth: int = 0
    style: str = "Normal"
    direction: str = "ltr"

    def of(self, node: SyntaxTreeNode) -> Place:
        return replace(self, direction=str(node.attrs.get("dir", self.direction)))


class Body:
    def __init__(self, file: File, document: Document, size: float) -> None:
        self.file = file
        self.look = Look(document.record.language)
        self._document = document
        self._width = document.text_width
        self._size = size
        self._end = file.element.body.sectPr
        self._numbering = file.part.numbering_part.element
        self._numbering[:] = []
        self._lists = 0

    def paragraph(self, style: str, direction: str | None = None) -> Paragraph:
        paragraph = self._new_paragraph(style, direction)
        self._end.addprevious(paragraph._p)
        return paragraph

    def line(self, style: str, text: str) -> Paragraph:
        paragraph = self.paragraph(style, markdown.direction_of(text))
        add_text(paragraph, text, self.look)
        return paragraph

    def add(self, block: Block) -> None:
        if isinstance(block, str):
            for node in SyntaxTreeNode(markdown.parse(marks.without_figures(block))).children:
                self._block(node, Place())
        elif isinstance(block, Aside):
            self.line("Aside", block.aside)
        elif isinstance(block, Illustration):
            run = self.line("Caption", f"{block.caption}\n").add_run()
            size = map(Pt, block.points(self._width))
            picture = run.add_picture(BytesIO(b64decode(block.jpeg)), *size)
            picture._inline.set("distL", "0")
            picture._inline.docPr.set("descr", printable(block.caption))
        else:
            self._chart(block)

    def _chart(self, chart: Chart) -> None:
        """A picture, whose description holds its table for a screen reader."""
        self.line("Heading 2", chart.title)
        # One paragraph, since LibreOffice keeps a heading with only the next.
        run = self.line("Caption", f"{chart.caption}\n").add_run()
        canvas = draw(chart, WIDE, Inks.for_paper(self._document.palette))
        fonts = f"'{self._document.body_font}', Inter, 'Noto Sans', 'DejaVu Sans', Arial"
        svg = canvas.svg(f'font-family="{fonts}"')
        png = resvg_py.svg_to_bytes(svg, background=canvas.inks.ground, zoom=CHART_ZOOM)
        picture = run.add_picture(BytesIO(png), Pt(self._width))
        picture._inline.set("distL", "0")  # LibreOffice would indent it
        rows = (n for n in SyntaxTreeNode(markdown.parse(chart.table)).walk() if n.type == "tr")
        lines = (", ".join(map(markdown.plain_text, row.children)) for row in rows)
        picture._inline.docPr.set("descr", printable("\n".join([chart.title, *lines])))

    def _new_paragraph(self, style: str, direction: str | None) -> Paragraph:
        properties = element("pPr", element("pStyle", val=style_id(style)))
        if direction == "rtl":
            properties.append(element("bidi"))
        return Paragraph(element("p", properties), self.file)

    def _block(self, node: SyntaxTreeNode, outer: Place) -> None:
        place = outer.of(node)
        match node.type:
            case "heading":
                heading = self.paragraph(f"Heading {node.tag[1]}", place.direction)
                add_inline(heading, node.children[0], self.look)
            case "paragraph":
                add_inline(self._indented(place.style, place), node.children[0], self.look)
            case "bullet_list" | "ordered_list":
                self._list(node, place)
            case "blockquote":
                for child in node.children:
                    self._block(child, replace(place, style="Quote"))
            case "table":
                for table in tables.fit(node, self._width, self._size - 1):
                    self._table(table, place)
            case "hr":
                self.paragraph("Rule")
            case _:
                code = self._indented("Code", replace(place, direction="ltr"))
                add_text(code, node.content.rstrip("\n"), self.look)

    def _indented(self, style: str, place: Place) -> Paragraph:
        paragraph = self.paragraph(style, place.direction)
        if place.depth:
            paragraph.paragraph_format.left_indent = Pt(INDENT_POINTS * place.depth)
        return paragraph

    def _list(self, node: SyntaxTreeNode, place: Place) -> None:
        ordered, level = node.type == "ordered_list", min(place.depth, LIST_LEVELS - 1)
        number = self._new_numbering(ordered, level, int(node.attrs.get("start", 1)))
        inside = replace(place, depth=level + 1, style="List Continue")
        for item in node.children:
            blocks = list(item.children)
            paragraph = self.paragraph("List Number" if ordered else "List Bullet", place.direction)
            numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            numbering.extend([element("ilvl", val=level), element("numId", val=number)])
            if blocks and blocks[0].type == "paragraph":
                add_inline(paragraph, blocks.pop(0).children[0], self.look)
            for block in blocks:
                self._block(block, inside)

    def _new_numbering(self, ordered: bool, level: int, start: int) -> int:
        """Each list has a definition of its own, or Word would carry on from the last."""
        self._lists += 1
        levels = (_level(n, ordered, start if n == level else 1) for n in range(LIST_LEVELS))
        self._numbering.insert(0, element("abstractNum", *levels, abstractNumId=self._lists))
        definition = element("abstractNumId", val=self._lists)
        self._numbering.append(element("num", definition, numId=self._lists))
        return self._lists

    def _table(self, table: tables.Table, place: Place) -> None:
        widths = [int(width * TWIPS) for width in table.widths]
        grid = element("tblGrid", *(element("gridCol", w=width) for width in widths))
        made = element("tbl", _table_properties(table, place), grid)
        look = replace(self.look, size=table.font_size if table.font_size < self._size - 1 else 0)
        last = len(table.rows) - 1
        for number, cells in enumerate(table.rows):
            row = element("tr", element("trPr", element("cantSplit")))
            if number == 0:
                row[0].append(element("tblHeader"))
            for cell, width in zip(cells, widths, strict=True):
                paragraph = self._cell_text(cell, place.of(cell), look)
                if number != last and number in (0, 1, last - 1):  # no row is left alone on a page
                    paragraph.paragraph_format.keep_with_next = True
                size = element("tcPr", element("tcW", w=width, type="dxa"))
                row.append(element("tc", size, paragraph._p))
            made.append(row)
        self._end.addprevious(made)
        self.paragraph("After Table")  # Word joins tables that touch

    def _cell_text(self, cell: SyntaxTreeNode, place: Place, look: Look) -> Paragraph:
        paragraph = self._new_paragraph("Table Text", place.direction)
        if align := cell.attrs.get("align"):
            # In a right-to-left paragraph, Word's "left" is the right.
            mirrored = {"left": "right", "right": "left"} if place.direction == "rtl" else {}
            paragraph._p.get_or_add_pPr().append(element("jc", val=mirrored.get(str(align), align)))
        add_inline(paragraph, cell.children[0], look)
        return paragraph


def _level(level: int, ordered: bool, start: int) -> Any:
    indent = element("ind", left=(level + 1) * INDENT_POINTS * TWIPS, hanging=INDENT_POINTS * TWIPS)
    return element(
        "lvl",
        element("start", val=start),
        element("numFmt", val="decimal" if ordered else "bullet"),
        element("lvlText", val=f"%{level + 1}." if ordered else BULLETS[level % len(BULLETS)]),
        element("pPr", indent),
        ilvl=level,
    )


def _table_properties(table: tables.Table, place: Place) -> Any:
    across = int(table.font_size * table.padding / 2 * TWIPS)
    down = int(table.font_size * 0.4 * TWIPS)
    margins = {"top": down, "left": across, "bottom": down, "right": across}
    return element(
        "tblPr",
        element("tblStyle", val="PlanTable"),
        *([element("bidiVisual")] if place.direction == "rtl" else []),
        element("tblW", w=int(sum(table.widths) * TWIPS), type="dxa"),
        element("tblLayout", type="fixed"),
        element("tblCellMar", *(element(side, w=w, type="dxa") for side, w in margins.items())),
        element("tblLook", val="0420", firstRow=1),
    )

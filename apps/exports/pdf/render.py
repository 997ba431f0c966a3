from pathlib import Path
from typing import Any

from django.template import Context, Engine
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from markdown_it.tree import SyntaxTreeNode

from apps.core import markdown, marks
from apps.exports import colours, one_page, tables
from apps.exports.document import MARGIN_POINTS, PAPER_POINTS, Document, printable
from apps.exports.pdf import charts, engine, glyphs
from apps.strategy.document import Aside, Block, Illustration

BODY_POINTS = 10
LAST_RESORT_SIZES = (7.5, 7, 6)  # for a brand font that runs wider than the estimate

_templates = Engine(dirs=[str(Path(__file__).parent)])


def render(document: Document) -> bytes:
    with glyphs.missing() as missing:
        pdf: bytes = _lay_out(document, {}).write_pdf()
        if missing:
            note = f"The server has no font for what is named in brackets. {glyphs.advice(missing)}"
            pdf = _lay_out(document, glyphs.stand_ins(missing), note).write_pdf()
    return pdf


def _lay_out(document: Document, stand_ins: dict[int, str], note: str = "") -> Any:
    for size in (*one_page.SIZES, *LAST_RESORT_SIZES) if document.is_summary else [BODY_POINTS]:
        html = printable(_html(document, size, note)).translate(stand_ins)
        layout = engine.lay_out(html)
        if len(layout.pages) == 1:
            break
    return layout


def _html(document: Document, size: float, note: str) -> str:
    bodies = [
        SafeString("".join(_block(block, document, size) for block in chapter.blocks))
        for chapter in document.chapters
    ]
    context = {
        "document": document,
        "record": document.record,
        "palette": document.palette,
        "colours": colours,
        "chapters": list(zip(document.chapters, bodies, strict=True)),
        "size": str(size),
        "margin": str(MARGIN_POINTS),
        "page_height": str(PAPER_POINTS[document.paper][1]),
        "note": note,
    }
    return _templates.get_template("document.html").render(Context(context))


def _block(block: Block, document: Document, size: float) -> str:
    if isinstance(block, str):
        html = _text(marks.without_figures(block), document.text_width, size)
        return html.replace(marks.BARE, f'<span class="unchecked">{marks.DAGGER}</span>')
    if isinstance(block, Aside):
        return format_html('<p class="aside">{}</p>', block.aside)
    if isinstance(block, Illustration):
        width, _ = block.points(document.text_width)
        html = (
            '<figure class="picture" style="width: {}pt">'
            '<p>{}</p><img src="data:image/jpeg;base64,{}"></figure>'
        )
        return format_html(html, round(width), block.caption, block.jpeg)
    return charts.figure(block, document)


def _text(text: str, width: float, size: float) -> str:
    html = []
    for block in SyntaxTreeNode(markdown.parse(text)).children:
        if block.type == "table":
            direction = str(block.attrs.get("dir", "ltr"))
            html += [_table(table, direction) for table in tables.fit(block, width, size - 1)]
        else:
            html.append(markdown.to_html(block.to_tokens()))
    return "".join(html)


def _table(table: tables.Table, direction: str) -> SafeString:
    head, *body = (format_html_join("", "{}", ([_cell(c)] for c in row)) for row in table.rows)
    return format_html(
        '<table class="{}" dir="{}" style="font-size: {}pt">{}<thead><tr>{}</tr></thead>{}</table>',
        "tight" if table.padding == tables.TIGHT_EMS else "roomy",
        direction,
        table.font_size,
        format_html_join("", '<col style="width: {}pt">', ([f"{w:.2f}"] for w in table.widths)),
        head,
        format_html_join("", "<tr>{}</tr>", ([row] for row in body)),
    )


def _cell(cell: SyntaxTreeNode) -> SafeString:
    attributes = format_html_join("", ' {}="{}"', cell.attrs.items())
    content = markdown.to_html(cell.children[0].to_tokens())
    return format_html("<{0}{1}>{2}</{0}>", cell.tag, attributes, content)

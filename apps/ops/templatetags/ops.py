from html import escape

from django import template
from django.utils.safestring import SafeString

from apps.ops import figures, names
from apps.ops.charts import Chart

register = template.Library()

register.filter(figures.duration)
register.filter(figures.percent)
register.filter(figures.count)
register.filter(names.provider)


# Over a year of days, a template's loop or `format_html_join` would take as long as the whole page.
@register.simple_tag
def chart_bars(chart: Chart) -> SafeString:
    rects = (
        f'<rect x="{bar.x}" y="{bar.y}" width="{chart.bar_width}" height="{bar.height}" rx="2">'
        f"<title>{escape(bar.name)}: {escape(bar.shown)}</title></rect>"
        for bar in chart.bars
    )
    return SafeString("".join(rects))


@register.simple_tag
def chart_rows(chart: Chart) -> SafeString:
    row = '<tr><th scope="row">{}</th><td class="number">{}</td></tr>'
    rows = (row.format(escape(bar.name), escape(bar.shown)) for bar in reversed(chart.bars))
    return SafeString("".join(rows))

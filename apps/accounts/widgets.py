from html import escape
from typing import Any, cast

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString

from apps.accounts.regions import Choices


class LongSelect(forms.Select):
    """For a flat list of hundreds. Django's renders two templates for each option."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value) or [""]
        choices = cast(Choices, self.choices)
        options = "".join(
            f'<option value="{escape(key)}"{" selected" * (key in chosen)}>{escape(label)}</option>'
            for key, label in choices
        )
        attributes = flatatt({"name": name} | self.build_attrs(self.attrs, attrs))
        return format_html("<select{}>{}</select>", attributes, SafeString(options))

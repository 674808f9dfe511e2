"""Form widgets of the console and the admin."""

from html import escape
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString


class Select(forms.Select):
    """Django renders a template for each option, which with a hundred projects is a quarter of a page's time."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        choices: Any = self.choices
        chosen = "" if value is None else str(value)
        options = "".join(
            f'<option value="{escape(str(each))}"{" selected" * (str(each) == chosen)}>{escape(str(label))}</option>'
            for each, label in choices
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, SafeString(options))

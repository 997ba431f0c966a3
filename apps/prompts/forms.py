from collections.abc import Callable, Iterable
from typing import Any

from django import forms

from apps.core.errors import Refusal
from apps.prompts.saved.types import MAX_TITLE
from apps.prompts.saved.variables import Variable


class ServiceForm(forms.Form):
    def submit[T](self, service: Callable[[dict[str, Any]], T]) -> T | None:
        """The service's answer to the form's data, or None with its objection in the form."""
        try:
            return service(self.cleaned_data) if self.is_valid() else None
        except forms.ValidationError as invalid:
            self.add_error(None, invalid)
        except Refusal as refusal:
            self.add_error(None, str(refusal))
        return None


class TagsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [super().clean(value)]


class PromptForm(ServiceForm):
    title = forms.CharField(max_length=MAX_TITLE, widget=forms.TextInput({"dir": "auto"}))
    text = forms.CharField(
        label="Prompt",
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
        help_text="Write {{product}} for something to fill in each time, or {{weeks|4}} to give it "
        "a default. {{brand}}, {{tagline}}, {{voice}} and {{customers}} come from your brand.",
    )
    tags = TagsField(required=False, help_text="With commas between them.")
    shared = forms.BooleanField(
        required=False,
        label="Share with the team",
        help_text="Teammates can use and copy it. Only you can change it or see its history.",
    )


class FillForm(ServiceForm):
    prefix = "variable"

    def __init__(self, variables: Iterable[Variable], data: Any = None) -> None:
        super().__init__(data)
        for variable in variables:
            self.fields[variable.name] = forms.CharField(
                label=variable.label,
                required=variable.required,
                initial=variable.default,
                help_text="From your brand." if variable.from_brand else "",
                widget=forms.Textarea({"rows": 1, "dir": "auto"}),
            )

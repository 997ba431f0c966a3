import re
from collections.abc import Iterator
from typing import Any

from django import forms

from apps.accounts import regions
from apps.accounts.models import Membership
from apps.accounts.widgets import LongSelect
from apps.context import services
from apps.context.types import KEYS

QUOTES_AND_SEPARATORS = ' \t,;:"'


class LinesField(forms.CharField):
    """A list with an entry on each line. The service judges the entries."""

    def __init__(self, example: str, **options: Any) -> None:
        attrs = {"rows": 5, "placeholder": example, "spellcheck": "false"}
        super().__init__(required=False, strip=False, widget=forms.Textarea(attrs), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(self.write, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[dict[str, Any]]:
        return list(self._entries(super().clean(value)))

    def _entries(self, text: str) -> Iterator[dict[str, Any]]:
        for number, line in enumerate(text.splitlines(), 1):
            if entry := self.read(line):
                yield entry
            elif line.strip():
                example = self.widget.attrs["placeholder"]
                raise forms.ValidationError(f"Write line {number} like this: {example}")

    def read(self, line: str) -> dict[str, Any] | None:
        raise NotImplementedError

    def write(self, entry: dict[str, Any]) -> str:
        raise NotImplementedError


class ContactsField(LinesField):
    def read(self, line: str) -> dict[str, Any] | None:
        *words, email = re.split(r"[\s,;:<]+", line.strip(QUOTES_AND_SEPARATORS + ">"))
        name = " ".join(words).strip(QUOTES_AND_SEPARATORS)
        return {"name": name, "email": email.strip('"')} if name and "@" in email else None

    def write(self, entry: dict[str, Any]) -> str:
        return "{name} <{email}>".format_map(entry)


class GroupsField(LinesField):
    def read(self, line: str) -> dict[str, Any] | None:
        name, colon, rest = line.partition(":")
        members = [member for member in re.split("[,;]", rest) if member.strip()]
        return {"name": name, "members": members} if colon else None

    def write(self, entry: dict[str, Any]) -> str:
        return f"{entry['name']}: {', '.join(entry['members'])}"


def _prose(rows: int, help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(required=False, widget=widget, help_text=help_text)


class ContextForm(forms.Form):
    tone = _prose(2, "How you like things written, such as “short and direct, no jargon”.")
    signature = _prose(3, "How you sign your mail.")
    time_zone = forms.ChoiceField(
        required=False, widget=LongSelect, help_text="New schedules keep to it."
    )
    contacts = ContactsField(
        "Ana Ruiz <ana@example.com>",
        help_text="A name and an address on each line. You can paste two columns of a spreadsheet.",
    )
    groups = GroupsField(
        "my team: Ana, me, sam@example.com",
        help_text="A group on each line. Its members are contacts, other groups or addresses.",
    )
    notes = _prose(5, "Anything else that you would rather not say twice.")

    def __init__(self, member: Membership, data: Any = None) -> None:
        stored = services.stored(member)
        super().__init__(data, initial={name: stored.get(key) for key, name in KEYS.items()})
        self.member = member
        teams = ("", f"The team’s ({member.team.get_time_zone_display()})")
        self.fields["time_zone"].choices = [teams, *regions.time_zones()]  # type: ignore[attr-defined]

    def save(self) -> bool:
        """Whether the form was valid, and so saved."""
        if self.is_valid():
            try:
                services.update(self.member, self.cleaned_data)
            except services.InvalidEntry as invalid:
                self.add_error(KEYS[invalid.key], invalid.reason)
        return not self.errors

import calendar
import re
from datetime import time
from typing import Any

from django import forms
from django.contrib.humanize.templatetags.humanize import ordinal
from django.http import QueryDict

from apps.accounts import regions
from apps.accounts.widgets import LongSelect
from apps.runs.creation import HIGHEST_CAP, LOWEST_CAP
from apps.runs.recipes import Recipe
from apps.schedules import timing
from apps.schedules.models import Schedule

REPEATS = {
    "daily": "Every day",
    "weekdays": "Monday to Friday",
    "weekly": "Every week",
    "monthly": "Every month",
    "cron": "Cron expression",
}
WEEKDAYS = {str((number + 1) % 7): name for number, name in enumerate(calendar.day_name)}
DAYS = {str(day): ordinal(day) for day in range(1, 29)} | {"L": "Last day"}
NEEDED = {"weekly": ["at", "weekday"], "monthly": ["at", "day"], "cron": ["cron"]}


class TimingForm(forms.Form):
    """However the timing is chosen, it is cleaned into `cron`."""

    repeat = forms.ChoiceField(choices=REPEATS)
    weekday = forms.ChoiceField(label="On", choices=WEEKDAYS, required=False)
    day = forms.ChoiceField(label="On the", choices=DAYS, required=False)
    at = forms.TimeField(
        initial=time(9), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    cron = forms.CharField(
        max_length=120,
        required=False,
        help_text="Minute, hour, day, month and weekday, such as 0 9 1,15 * *",
    )
    time_zone = forms.ChoiceField(choices=regions.time_zones, widget=LongSelect)

    def clean(self) -> None:
        data = self.cleaned_data
        for name in NEEDED.get(data.get("repeat", ""), ["at"]):
            if not data.get(name) and name not in self.errors:
                self.add_error(name, "Fill this in.")
        if self.errors.keys() & TimingForm.base_fields.keys():
            return
        if data["repeat"] != "cron":
            data["cron"] = timing.as_cron(data["repeat"], data["at"], data["weekday"], data["day"])
        try:
            timing.validate_cron(data["cron"])
        except forms.ValidationError as invalid:
            self.add_error("cron", invalid)

    @property
    def timing_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in TimingForm.base_fields]

    @property
    def chosen(self) -> timing.Timing | None:
        if self.errors.keys() & TimingForm.base_fields.keys():
            return None
        values = self.cleaned_data if self.is_bound else self.initial
        return timing.Timing(values["cron"], values["time_zone"])


class ScheduleForm(TimingForm):
    name = forms.CharField(max_length=120)
    brief = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="What the team should know or do each time.",
    )
    max_cost = forms.DecimalField(
        label="Cap for each run, in US dollars",
        min_value=LOWEST_CAP,
        max_value=HIGHEST_CAP,
        decimal_places=3,
    )
    recipients = forms.CharField(
        label="May mail without asking",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Addresses, contacts or groups, with commas between. They are saved as exact "
        "addresses. Saving approves the workflow as it is now. If someone else edits it, "
        "every mail waits for you until you save this again.",
    )

    def __init__(self, data: QueryDict | None, schedule: Schedule, recipe: Recipe) -> None:
        stored = ("name", "brief", "time_zone")
        initial = {name: getattr(schedule, name) for name in stored} | {
            "recipients": ", ".join(schedule.recipients),
            "max_cost": f"{schedule.max_cost:.3f}".removesuffix("0"),
        }
        super().__init__(data, initial=initial | timing.as_choices(schedule.cron))
        self._slots = {f"slot-{slot.name}": slot for slot in recipe.slots}
        for name, slot in self._slots.items():
            self.fields[name] = forms.CharField(
                label=slot.question,
                required=slot.required and not slot.default,
                initial=schedule.slots.get(slot.name),
                widget=forms.Textarea({"rows": 2, "placeholder": slot.default}),
            )

    @property
    def work_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", *self._slots, "brief")]

    def values(self) -> dict[str, Any]:
        data = self.cleaned_data
        names = (name.strip() for name in re.split(r"[,;\n]", data["recipients"]))
        return {key: data[key] for key in ("name", "brief", "cron", "time_zone", "max_cost")} | {
            "slots": {slot.name: data[name] for name, slot in self._slots.items() if data[name]},
            "recipients": list(filter(None, names)),
        }

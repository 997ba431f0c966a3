from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from apps.accounts import people, regions
from apps.accounts.models import Membership, Team, User
from apps.accounts.widgets import LongSelect
from apps.core.errors import Refusal

PASSWORD_HELP = "At least 10 characters, and not a common password."


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a service's refusal on the form, which keeps what was typed."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    except ValidationError as invalid:
        form.add_error(None, " ".join(invalid.messages))


class SignUpForm(forms.Form):
    name = forms.CharField(
        label="Your name", max_length=120, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "username"}))
    password = forms.CharField(
        strip=False,
        help_text=PASSWORD_HELP,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_password(self) -> str:
        given = self.cleaned_data
        password: str = given["password"]
        validate_password(password, User(email=given.get("email", ""), name=given.get("name", "")))
        return password


class FirstAccountForm(SignUpForm):
    team = forms.CharField(
        label="Company or team",
        max_length=120,
        widget=forms.TextInput({"autocomplete": "organization"}),
    )
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput({"data-own-zone": True}))

    def clean_time_zone(self) -> str:
        """The browser fills it in, so nobody could correct a name that the server lacks."""
        zone: str = self.cleaned_data["time_zone"]
        return zone if zone in dict(regions.time_zones()) else "UTC"


class InvitedForm(SignUpForm):
    def __init__(self, data: Any, email: str) -> None:
        super().__init__(data, initial={"email": email})
        self.fields["email"].disabled = True


class TeamForm(forms.ModelForm[Team]):
    class Meta:
        model = Team
        fields = ["name", "currency", "locale", "time_zone"]
        widgets = {"currency": LongSelect, "locale": LongSelect, "time_zone": LongSelect}
        help_texts = {
            "currency": "Plans are costed in it. Model spending is always in US dollars.",
            "locale": "How numbers and dates are written.",
        }


class InviteForm(forms.Form):
    email = forms.EmailField(max_length=254)

    def __init__(self, data: Any, member: Membership) -> None:
        super().__init__(data)
        choices = [(role.value, role.label) for role in member.managed_roles]
        self.fields["role"] = forms.ChoiceField(choices=choices)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80, help_text="What will use it, such as “Weekly report”.")


class ProfileForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=120, required=False)


class Plain(forms.Form):
    """allauth's forms repeat each label as a placeholder, and list every password rule."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs.pop("placeholder", None)
            field.help_text = PASSWORD_HELP if name == "password1" else ""
            field.label = str(field.label).capitalize()


class LoginForm(Plain, allauth_forms.LoginForm):  # type: ignore[misc]
    pass


class ResetForm(Plain, allauth_forms.ResetPasswordForm):  # type: ignore[misc]
    pass


class ChangePasswordForm(Plain, allauth_forms.ChangePasswordForm):  # type: ignore[misc]
    pass


class SetPasswordForm(Plain, allauth_forms.SetPasswordForm):  # type: ignore[misc]
    pass


class ResetKeyForm(Plain, allauth_forms.ResetPasswordKeyForm):  # type: ignore[misc]
    def save(self) -> None:
        people.reclaim(self.user)  # the link came by mail, or from the operator
        super().save()

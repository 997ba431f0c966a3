"""Reading and changing a team's business profile."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from pydantic import ValidationError

from apps.accounts import audit, regions
from apps.accounts.models import Membership, Team
from apps.accounts.scoping import require_admin
from apps.accounts.services import lock_team
from apps.brand.models import BusinessProfile
from apps.brand.profile import Profile
from apps.core.compiling import compiled
from apps.core.errors import Invalid


def profile_of(team: Team) -> Profile:
    return _read(_row_of(team), team)


@transaction.atomic
def update(member: Membership, **changes: Any) -> Profile:
    """Change the fields given, or none if one is invalid. A new currency converts nothing."""
    team = lock_team(member)
    require_admin(member)
    row = _row_of(team)
    before = _read(row, team)
    after = _checked(dict(before) | changes)
    row.facts = after.model_dump(mode="json")
    row.save()
    if changed := [field for field, value in after if value != getattr(before, field)]:
        audit.record(member, "business_profile.changed", row, fields=changed)
    return _read(row, team)


def _row_of(team: Team) -> BusinessProfile:
    return next(iter(_rows_of(team.pk)), None) or BusinessProfile(team=team)


@compiled
def _rows_of(team_id: UUID) -> QuerySet[BusinessProfile]:
    return BusinessProfile.objects.filter(team_id=team_id)


def _read(row: BusinessProfile, team: Team) -> Profile:
    """Until it holds an amount, a profile follows the team's currency."""
    profile = Profile.model_validate(row.facts)
    return profile if profile.stated() else profile.model_copy(update={"currency": team.currency})


def _checked(facts: dict[str, Any]) -> Profile:
    if facts["currency"] not in dict(regions.currencies()):
        raise Invalid("Give a currency’s code, such as EUR.")
    try:
        return Profile.model_validate(facts)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        message = fault.get("ctx", {}).get("error") or f"{place}: {fault['msg']}."
        raise Invalid(str(message)) from None

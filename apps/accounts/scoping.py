"""The one way to a team's rows, for pages, the API, sockets and the admin alike."""

from typing import NoReturn
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Model, Q, QuerySet
from django.http import Http404

from apps.accounts import audit
from apps.accounts.models import Membership, TeamOwned, User
from apps.core.compiling import compiled

DENIED = "access.denied"


def member_of(user: User | AnonymousUser, team_slug: str) -> Membership:
    """The person's seat. Asking for any other team is audited in their own first team.

    The entry does not name the team, so it tells nobody which teams exist.
    """
    if not user.pk:
        raise Http404
    for member in _seat_in(team_slug, user.pk):
        return member
    if home := _seats(user.pk).order_by("created_at").first():
        audit.record(home, DENIED, "another team’s address")
    raise Http404


def _seats(user_id: UUID) -> QuerySet[Membership]:
    return Membership.objects.filter(user_id=user_id, user__is_active=True)


@compiled
def _seat_in(team_slug: str, user_id: UUID) -> QuerySet[Membership]:
    return _seats(user_id).filter(team__slug=team_slug).select_related("team", "user")


def rule(model: type[TeamOwned], member: Membership, *, write: bool = False) -> Q:
    own = model.owned_by(member) if write else model.visible_to(member)
    return own & Q(team_id=member.team_id)


def rows[Row: TeamOwned](
    model: type[Row], member: Membership, *, write: bool = False
) -> QuerySet[Row]:
    return model._default_manager.filter(rule(model, member, write=write))


def access[Row: TeamOwned](
    model: type[Row], member: Membership, pk: UUID, *, write: bool = False
) -> Row:
    """One row. Someone else's looks the same as a missing one, and the attempt is audited."""
    found = rows(model, member, write=write).filter(pk=pk)
    return next(iter(found), None) or deny(model, member, pk)


def deny(model: type[Model], member: Membership, pk: object) -> NoReturn:
    if model._default_manager.filter(pk=pk).exists():
        audit.record(member, DENIED, f"{model._meta.model_name} {pk}")
    raise Http404


def require_admin(member: Membership) -> None:
    if not member.is_admin:
        raise PermissionDenied("Only this team's owners and admins can do this.")

from uuid import UUID

from allauth.core import ratelimit
from django.db.models import QuerySet
from ninja import Status

from apps.accounts import invitations, people, schemas, services, tokens
from apps.accounts.bearer import ApiRequest
from apps.accounts.models import ApiToken, AuditEntry, Invitation, Membership, Team
from apps.core.api import Router
from apps.core.errors import TooManyRequests

router = Router(tags=["Team and account"])

NO_CONTENT = {204: None}


@router.get("/me", response=schemas.MeOut, url_name="me")
def get_me(request: ApiRequest) -> Membership:
    """Who this token acts as, and in which team."""
    return request.auth


@router.patch("/me", response=schemas.MeOut, url_name="me")
def change_profile(request: ApiRequest, body: schemas.ProfileIn) -> Membership:
    people.rename(request.auth.user, body.name)
    return request.auth


@router.post("/me/password", response=NO_CONTENT)
def change_password(request: ApiRequest, body: schemas.PasswordIn) -> Status[None]:
    """Signs the person out of every browser. Tokens go on working."""
    if not ratelimit.consume(request, action="change_password", user=request.auth.user):
        raise TooManyRequests("Too many attempts. Try again in a minute.", retry_after=60)
    people.change_password(request.auth.user, body.current_password, body.new_password)
    return Status(204, None)


@router.get("/team", response=schemas.TeamOut)
def get_team(request: ApiRequest) -> Team:
    return request.auth.team


@router.patch("/team", response=schemas.TeamOut)
def change_team(request: ApiRequest, body: schemas.TeamChange) -> Team:
    return services.update_team(request.auth, **body.model_dump(exclude_none=True))


@router.post("/teams", response={201: schemas.NewTeamOut})
def create_team(request: ApiRequest, body: schemas.TeamIn) -> Status[dict[str, object]]:
    """For the operator alone."""
    owner = services.create_team(request.auth.user, **body.model_dump(exclude_none=True))
    return Status(201, {"team": owner.team, "token": tokens.issue(owner, "Created with the team")})


@router.get("/members", response=list[schemas.MemberOut])
def list_members(request: ApiRequest) -> list[Membership]:
    return list(services.members_of(request.auth))


@router.patch("/members/{uuid:member_id}", response=schemas.MemberOut)
def change_role(request: ApiRequest, member_id: UUID, body: schemas.RoleIn) -> Membership:
    return services.change_role(request.auth, member_id, body.role)


@router.delete("/members/{uuid:member_id}", response=NO_CONTENT)
def remove_member(request: ApiRequest, member_id: UUID) -> Status[None]:
    """Remove someone or, with your own id, leave."""
    services.remove(request.auth, member_id)
    return Status(204, None)


@router.get("/invitations", response=list[schemas.InvitationOut])
def list_invitations(request: ApiRequest) -> list[Invitation]:
    return list(invitations.of(request.auth))


@router.post("/invitations", response={201: schemas.SentOut})
def invite(request: ApiRequest, body: schemas.InvitationIn) -> Status[invitations.Sent]:
    return Status(201, invitations.invite(request.auth, body.email, body.role))


@router.post("/invitations/accept", response=schemas.MeOut)
def accept_invitation(request: ApiRequest, body: schemas.AcceptIn) -> Membership:
    """Join another team. This token stays with the team that it was made for."""
    return invitations.accept(request.auth.user, body.link.rstrip("/").rpartition("/")[2])


@router.delete("/invitations/{uuid:invitation_id}", response=NO_CONTENT)
def revoke_invitation(request: ApiRequest, invitation_id: UUID) -> Status[None]:
    invitations.revoke(request.auth, invitation_id)
    return Status(204, None)


@router.get("/tokens", response=list[schemas.TokenOut])
def list_tokens(request: ApiRequest) -> list[ApiToken]:
    return list(tokens.of(request.auth))


@router.post("/tokens", response={201: schemas.NewTokenOut})
def create_token(request: ApiRequest, body: schemas.TokenIn) -> Status[dict[str, object]]:
    secret = tokens.issue(request.auth, body.name)
    token = tokens.of(request.auth).get(digest=tokens.digest(secret))
    return Status(201, {"id": token.pk, "token": secret})


@router.delete("/tokens/{uuid:token_id}", response=NO_CONTENT)
def revoke_token(request: ApiRequest, token_id: UUID) -> Status[None]:
    tokens.revoke(request.auth, token_id)
    return Status(204, None)


@router.get("/audit", response=list[schemas.AuditEntryOut])
def read_audit_log(request: ApiRequest, action: str = "") -> QuerySet[AuditEntry]:
    """Newest first. For owners and admins. `action` may be a beginning, such as `token.`."""
    entries = services.audit_log(request.auth)
    if not action:
        return entries
    # Named exactly, a rare action is found by its index, and not by reading the whole log.
    names = entries.prefetch_related(None).order_by().values_list("action", flat=True).distinct()
    return entries.filter(action__in=[name for name in names if name.startswith(action)])

"""API tokens. The database holds only their digests."""

import hashlib
import secrets
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts import audit
from apps.accounts.models import ApiToken, Membership
from apps.accounts.scoping import access, rows
from apps.core.compiling import compiled

PREFIX = "cc_"
LAST_USED_PRECISION = timedelta(minutes=5)


def digest(secret: str) -> str:
    """A fast hash is enough for a secret with 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()


def of(member: Membership) -> QuerySet[ApiToken]:
    return rows(ApiToken, member).order_by("-created_at")


@transaction.atomic
def issue(member: Membership, name: str) -> str:
    """Create a token and return its secret, which cannot be had again."""
    secret = PREFIX + secrets.token_urlsafe(32)
    token = ApiToken(
        team_id=member.team_id,
        member=member,
        name=name.strip(),
        digest=digest(secret),
        last_four=secret[-4:],
    )
    token.full_clean()
    token.save()
    audit.record(member, "token.created", token)
    return secret


def revoke(member: Membership, token_id: UUID) -> None:
    token = access(ApiToken, member, token_id, write=True)
    with transaction.atomic():
        audit.record(member, "token.revoked", token)
        token.delete()


@compiled
def _live(hashed: str) -> QuerySet[ApiToken]:
    live = ApiToken.objects.filter(digest=hashed, member__user__is_active=True)
    return live.select_related("member__team", "member__user")


def authenticate(secret: str) -> Membership | None:
    token = next(iter(_live(digest(secret))), None)
    if token is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > LAST_USED_PRECISION:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.member

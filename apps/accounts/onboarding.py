"""The one-time links that a server prints on its console."""

import secrets
from datetime import timedelta
from uuid import UUID

from django.core import signing
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from apps.accounts import links, people, services
from apps.accounts.models import Installation, Membership, User
from apps.core.errors import Refusal

LINK_LIFETIME = timedelta(days=1)


def first_account_link() -> str | None:
    if User.objects.exists():
        return None
    return links.absolute("first-account", key=_sign("first-account", secrets.token_hex(4)))


def opens_first_account(key: str) -> bool:
    return _unsign("first-account", key) is not None and not User.objects.exists()


@transaction.atomic
def create_first_account(
    key: str, *, email: str, name: str, password: str, team: str, time_zone: str = "UTC"
) -> Membership:
    Installation.locked()
    if not opens_first_account(key):
        raise Refusal("This link has been used, or has expired.", code="link_used", status=409)
    operator = people.create(email, name=name, password=password, is_operator=True)
    return services.create_team(operator, name=team, time_zone=time_zone)


def sign_in_link(user: User) -> str:
    """A link that signs the person in, until they next sign in by any means."""
    key = _sign(f"sign-in {user.pk}", _last_sign_in(user))
    return links.absolute("sign-in-link", user_id=user.pk, key=key)


@transaction.atomic
def redeem_sign_in(user_id: UUID, key: str) -> User | None:
    signed = _unsign(f"sign-in {user_id}", key)
    if signed is None:
        return None
    user = User.objects.select_for_update().filter(pk=user_id, is_active=True).first()
    if user is None or not constant_time_compare(signed, _last_sign_in(user)):
        return None
    user.last_login = timezone.now()
    user.save(update_fields=["last_login"])
    return user


def _last_sign_in(user: User) -> str:
    return f"{user.last_login.timestamp():f}" if user.last_login else "0"


def _sign(purpose: str, value: str) -> str:
    return signing.TimestampSigner(salt=purpose, sep=".").sign(value)


def _unsign(purpose: str, key: str) -> str | None:
    try:
        return signing.TimestampSigner(salt=purpose, sep=".").unsign(key, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None

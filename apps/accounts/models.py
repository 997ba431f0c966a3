from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from apps.accounts import regions
from apps.core.fields import EncryptedField
from apps.core.models import Record

INVITATION_LIFETIME = timedelta(days=7)


class Installation(models.Model):
    """The one row that describes this server."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    data_keys = EncryptedField(default=list)

    def __str__(self) -> str:
        return "This installation"

    @classmethod
    def locked(cls) -> Installation:
        """The row, held until the transaction ends."""
        return cls.objects.select_for_update().get_or_create(id=1)[0]


class User(AbstractBaseUser, Record):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=120, blank=True)
    is_active = models.BooleanField(default=True)
    is_operator = models.BooleanField(default=False, help_text="Runs this server.")
    is_provisional = models.BooleanField(
        default=False, help_text="Only a team's admin has vouched for this address."
    )

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="one_account_an_address")]

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def is_staff(self) -> bool:
        return self.is_operator or self.memberships.filter(role__in=ADMIN_ROLES).exists()

    # Django's permissions know nothing of teams. Nobody has any, so a model shows in the admin
    # only through one of our scoped classes.
    def has_perm(self, perm: str, obj: object = None) -> bool:
        return False

    def has_module_perms(self, app_label: str) -> bool:
        return False


class Team(Record):
    name = models.CharField(max_length=120)
    slug = models.SlugField(unique=True)
    currency = models.CharField(max_length=3, default="USD", choices=regions.currencies)
    locale = models.CharField(max_length=20, default="en_US", choices=regions.locales)
    time_zone = models.CharField(max_length=64, default="UTC", choices=regions.time_zones)
    ask_above = models.DecimalField(
        max_digits=6,
        decimal_places=2,
        default=Decimal(2),
        help_text="A plan quoted at more US dollars than this waits for approval.",
    )

    def __str__(self) -> str:
        return self.name


class TeamOwned(Record):
    """A row that every member of one team may see."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")

    class Meta:
        abstract = True

    @classmethod
    def owned_by(cls, member: Membership) -> models.Q:
        """Which of the team's rows are this member's to change, if their role allows it."""
        return models.Q()

    @classmethod
    def visible_to(cls, member: Membership) -> models.Q:
        return cls.owned_by(member)


class PersonOwned(TeamOwned):
    """A row that is private to one person in one team."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        abstract = True

    @classmethod
    def owned_by(cls, member: Membership) -> models.Q:
        return models.Q(owner_id=member.user_id)


class Role(models.TextChoices):
    OWNER = "owner"
    ADMIN = "admin"
    MEMBER = "member"


ADMIN_ROLES = (Role.OWNER, Role.ADMIN)


class Membership(TeamOwned):
    """A person in a team: the actor behind every page, route and socket."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_seat_a_team")]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"

    @property
    def is_admin(self) -> bool:
        return self.role in ADMIN_ROLES

    @property
    def managed_roles(self) -> list[Role]:
        """The roles that this member may give and take away."""
        if self.role == Role.OWNER:
            return [Role.MEMBER, Role.ADMIN, Role.OWNER]
        return [Role.MEMBER, Role.ADMIN] if self.is_admin else []


class Invitation(TeamOwned):
    """A seat offered to one address. Accepting or revoking it deletes it."""

    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)
    invited_by = models.ForeignKey(Membership, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "email"], name="one_invitation")]

    def __str__(self) -> str:
        return self.email

    @property
    def expires_at(self) -> datetime:
        return self.created_at + INVITATION_LIFETIME

    @property
    def is_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class ApiToken(TeamOwned):
    """Acts as one member, with whatever role they have now, and ends with their seat."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    last_four = models.CharField(max_length=4, editable=False)
    last_used_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def owned_by(cls, member: Membership) -> models.Q:
        return models.Q(member=member)


class AuditEntry(TeamOwned):
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=60)
    target = models.CharField(max_length=200, blank=True)
    detail: models.JSONField[dict[str, Any]] = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["team", "-created_at", "id"], name="audit_newest_first"),
            models.Index(fields=["team", "action", "-created_at"], name="audit_by_action"),
        ]

    def __str__(self) -> str:
        return self.action

from django.conf import settings
from django.db import models

from apps.accounts.models import Membership, TeamOwned


class Consent(TeamOwned):
    """A person lets an OAuth client act as them in one team. It ends with their seat.

    The toolkit's tokens name a person and a client. This row says which team they mean.
    """

    member = models.ForeignKey(Membership, models.CASCADE, related_name="consents")
    user = models.ForeignKey("accounts.User", models.CASCADE, related_name="+")
    client = models.ForeignKey(
        settings.OAUTH2_PROVIDER_APPLICATION_MODEL, models.CASCADE, related_name="consents"
    )
    returns_to = models.CharField(max_length=255, help_text="The host that was sent the code.")
    scopes: models.JSONField[list[str]] = models.JSONField()
    last_used_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "client"], name="one_team_a_client")]

    def __str__(self) -> str:
        return str(self.client.name)

    @classmethod
    def owned_by(cls, member: Membership) -> models.Q:
        return models.Q(member=member)

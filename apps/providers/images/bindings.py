"""Which image model a team uses, for the page, the API and the runs."""

from contextlib import aclosing
from dataclasses import dataclass, field
from urllib.parse import urljoin
from uuid import UUID

from asgiref.sync import async_to_sync
from django.db import transaction
from django.db.models import QuerySet

from apps.accounts import audit
from apps.accounts.models import Membership
from apps.accounts.scoping import rows
from apps.core.compiling import compiled
from apps.core.errors import Invalid, Refusal
from apps.providers import clients, probes
from apps.providers.errors import Fault
from apps.providers.images import catalog, endpoints, pricing
from apps.providers.images.types import Quality, Target
from apps.providers.models import ImageBinding
from apps.providers.services import require_changeable


@dataclass(frozen=True)
class Choice:
    """What an admin entered. An empty key keeps the stored one, or uses one that is there."""

    provider: str
    model: str = ""
    quality: Quality = "medium"
    key: str = field(default="", repr=False)
    requests_per_minute: int | None = None


@compiled
def _rows_of(team_id: UUID) -> QuerySet[ImageBinding]:
    return ImageBinding.objects.filter(team_id=team_id)


def chosen(team_id: UUID) -> Target | None:
    """The team's choice, or else the default model of the first service that has a key."""
    for row in _rows_of(team_id):
        return Target.model_validate(row, from_attributes=True)
    for service in catalog.SERVICES.values():
        if endpoints.shared(team_id, service):
            return Target(provider=service.id, model=service.model_ids[0])
    return None


def is_bound(team_id: UUID) -> bool:
    return chosen(team_id) is not None


def target_of(team_id: UUID) -> Target:
    if target := chosen(team_id):
        return target
    message = f"No image model is connected. Add OpenAI or Pollinations in {endpoints.SETTINGS}."
    raise Refusal(message, code="no_image_model", status=409)


def binding_for(member: Membership) -> Target:
    return target_of(member.team_id)


def stored(member: Membership) -> ImageBinding | None:
    return rows(ImageBinding, member).first()


def bind(member: Membership, choice: Choice) -> None:
    """Save a choice once its model has a price and its key works."""
    require_changeable(member)
    service = catalog.named(choice.provider)
    old, key = stored(member), choice.key.strip()
    row = ImageBinding(
        provider=service.id,
        model=choice.model.strip() or service.model_ids[0],
        quality=choice.quality,
        key=key or (old.key if old and old.provider == service.id else ""),
        requests_per_minute=choice.requests_per_minute,
    )
    if not (clients.KEY.fullmatch(key) and row.model.isprintable()):
        raise Invalid("The key or the model's name holds spaces or unusual characters.")
    pricing.painter_of(service, row.model)
    if key:
        async_to_sync(_check_key)(endpoints.own(row), row.model)
    elif not (row.key or endpoints.shared(member.team_id, service)):
        raise Invalid(f"Paste your {service.label} API key.")
    if row.requests_per_minute and not row.key:
        raise Invalid("A limit belongs to a key. Paste one, or set the limit where the key is.")
    names = ("provider", "model", "quality", "key", "requests_per_minute")
    with transaction.atomic():
        row, _ = ImageBinding.objects.update_or_create(
            team_id=member.team_id, defaults={name: getattr(row, name) for name in names}
        )
        audit.record(member, "images.bound", row, provider=row.provider, quality=row.quality)


@transaction.atomic
def unbind(member: Membership) -> None:
    require_changeable(member)
    if row := stored(member):
        audit.record(member, "images.unbound", row)
        row.delete()


async def _check_key(endpoint: endpoints.ImageEndpoint, model: str) -> None:
    service = endpoint.preset
    await clients.loaded(service.protocol)
    try:
        async with aclosing(clients.Pool()) as pool:
            client = pool.client(endpoint)
            with client.faults():
                url = urljoin(f"{endpoint.base_url}/", service.key_check)
                await client.api.get(url, cast_to=object, options={"timeout": probes.LIST_SECONDS})
    except Fault as fault:
        if fault.code != "forbidden":  # a key may be good for images and nothing else
            raise endpoint.explain(fault, model) from None

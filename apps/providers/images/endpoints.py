"""Whose key an image is made with, and how a failure is put to a person."""

from dataclasses import dataclass, fields
from typing import Self
from uuid import UUID

from apps.providers import connections
from apps.providers.catalog import PRESETS
from apps.providers.connections import Endpoint
from apps.providers.errors import CallFailed, Fault
from apps.providers.images.catalog import SERVICES, Service
from apps.providers.models import ImageBinding

SETTINGS = "Settings → Images"
ANOTHER = f"choose another model in {SETTINGS}."
ADVICE = {
    "refused": "{provider}’s moderation declined this image. Reword the brief, and leave out real "
    "people, other companies’ characters and marks, and anything explicit.",
    "forbidden": "{provider} does not let this key use {model}. The account may need to be "
    f"verified for images. Check it, or {ANOTHER}",
    "unknown_model": "{provider} does not offer {model}: it may be retired. Please " + ANOTHER,
    "bad_request": "{provider} rejected the request for an image. Try again, or " + ANOTHER,
    "context_full": "The brief or its pictures are too large for {model}. Send less.",
    "not_an_image": "{model} sent something that is not a picture. Try again, or " + ANOTHER,
    "not_connected": "{provider} has no key for images. Add one in " + f"{SETTINGS}.",
    "breaker_open": "{model} has failed repeatedly, and is being rested. Try again in a minute.",
    "too_many_references": "{model} cannot work from this many pictures. Leave them out, or "
    + ANOTHER,
}


@dataclass(frozen=True)
class ImageEndpoint(Endpoint):
    place: str = SETTINGS  # where its key can be replaced

    @classmethod
    def borrowed(cls, endpoint: Endpoint) -> Self:
        place = "the server's environment" if endpoint.from_environment else connections.SETTINGS
        return cls(**{f.name: getattr(endpoint, f.name) for f in fields(Endpoint)}, place=place)

    @property
    def preset(self) -> Service:
        return SERVICES[self.provider]

    def explain(self, fault: Fault, model: str) -> CallFailed:
        return fault.explained(
            provider=self.preset.label, model=model, place=self.place, key=self.key, advice=ADVICE
        )


def own(binding: ImageBinding) -> ImageEndpoint:
    return ImageEndpoint(
        provider=binding.provider,
        base_url=SERVICES[binding.provider].base_url,
        key=binding.key,
        requests_per_minute=binding.requests_per_minute,
    )


def shared(team_id: UUID, service: Service) -> ImageEndpoint | None:
    """A key that is there already: the team's for text, or else the operator's."""
    found = connections.own(team_id, service.id) or connections.from_environment(service)
    if found is None and service.id in PRESETS:
        found = connections.from_environment(PRESETS[service.id])
    return ImageEndpoint.borrowed(found) if found else None


def find(team_id: UUID, service: Service) -> ImageEndpoint | None:
    binding = ImageBinding.objects.filter(team_id=team_id, provider=service.id).first()
    return own(binding) if binding and binding.key else shared(team_id, service)


def failure(code: str, service: Service, model: str) -> CallFailed:
    """For what goes wrong before there is an endpoint."""
    return ImageEndpoint(service.id, service.base_url, "").explain(Fault(code), model)

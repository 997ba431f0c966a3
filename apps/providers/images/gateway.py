"""The one way to an image model: the same holds, rate limit, breaker and retries as for text."""

import asyncio
import secrets
import time
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from apps.budgets.holds import holding
from apps.budgets.models import Call
from apps.core import db, processes
from apps.core.errors import Invalid, Refusal
from apps.providers import clients, gateway, metered
from apps.providers.breakers import Circuit
from apps.providers.errors import Fault
from apps.providers.gates import Gate
from apps.providers.images import catalog, endpoints, pixels, pricing
from apps.providers.images.catalog import Painter, Service
from apps.providers.images.pricing import Tokens
from apps.providers.images.types import ImageRequest, Size, Target
from apps.providers.probes import Unheard
from apps.providers.retries import Retries
from apps.providers.types import Caller, Listener

MAX_COUNT = 10
MAX_PROMPT = 30_000
MAX_REFERENCE_BYTES = 20 * 2**20
EXTENSIONS = {"image/png": "png", "image/jpeg": "jpg", "image/webp": "webp"}
DEADLINE_SECONDS = 300.0
ON_WHITE = "\nWhere the background should be transparent, make it flat pure white, with no shadow."


def price(target: Target, request: ImageRequest) -> Decimal:
    """What `generate` will hold. The bill follows the usage that the provider reports."""
    return Order.checked(target, request).most * request.count


async def generate(
    caller: Caller, target: Target, request: ImageRequest, listener: Listener | None = None
) -> list[bytes]:
    """PNGs, each from a call of its own. If only some are made, those are returned."""
    order = await db.read(Order.checked, target, request)
    endpoint = await db.read(endpoints.find, caller.team_id, order.service)
    if endpoint is None:
        raise endpoints.failure("not_connected", order.service, target.model)
    await clients.loaded(order.service.protocol)
    sitting = Sitting(order, endpoint, caller, listener or Unheard())
    calls = (sitting.image() for _ in range(request.count))
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    images = [outcome for outcome in outcomes if isinstance(outcome, bytes)]
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            if not (images and isinstance(outcome, Refusal)):
                raise outcome
            await sitting.listener.notice(f"One image was not made. {outcome}")
    return images


@dataclass(frozen=True)
class Order:
    """One image, in the terms of the model that is to make it."""

    target: Target
    request: ImageRequest
    service: Service
    painter: Painter

    @staticmethod
    def checked(target: Target, request: ImageRequest) -> Order:
        service = catalog.named(target.provider)
        painter = pricing.painter_of(service, target.model)
        if len(request.references) > painter.references:
            raise endpoints.failure("too_many_references", service, target.model)
        if problem := _problem_with(request):
            raise Invalid(problem)
        return Order(target, request, service, painter)

    @property
    def size(self) -> Size:
        return self.service.nearest_size(self.request.size)

    @property
    def prompt(self) -> str:
        keyed = self.request.transparent and not self.painter.transparent
        return self.request.prompt + (ON_WHITE if keyed else "")

    @property
    def most_tokens(self) -> Tokens:
        references, quality = len(self.request.references), self.target.quality
        return pricing.most_tokens(self.painter, self.prompt, references, self.size, quality)

    @property
    def most(self) -> Decimal:
        return pricing.cost(self.painter, self.most_tokens)

    def arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {
            "model": self.target.model,
            "prompt": self.prompt,
            "size": "{}x{}".format(*self.size),
            "timeout": DEADLINE_SECONDS,
        }
        if self.painter.tokens:
            arguments |= {"quality": self.target.quality, "output_format": "png"}
        if self.painter.transparent:
            arguments["background"] = "transparent" if self.request.transparent else "opaque"
        if self.service.seeded:
            arguments["extra_body"] = {"seed": secrets.randbits(31)}
        if self.request.references:
            arguments["image"] = [
                (f"{number}.{EXTENSIONS[picture.media_type]}", picture.data, picture.media_type)
                for number, picture in enumerate(self.request.references)
            ]
        return arguments


def _problem_with(request: ImageRequest) -> str:
    if not request.prompt.strip() or len(request.prompt) > MAX_PROMPT:
        return f"Describe the image in 1 to {MAX_PROMPT:,} characters."
    if not 1 <= request.count <= MAX_COUNT:
        return f"Ask for 1 to {MAX_COUNT} images at once."
    if any(picture.media_type not in EXTENSIONS for picture in request.references):
        return "A reference must be a PNG, JPEG or WebP picture."
    if sum(len(picture.data) for picture in request.references) > MAX_REFERENCE_BYTES:
        return f"The references may have {MAX_REFERENCE_BYTES // 2**20} MB in all."
    return ""


@dataclass(frozen=True)
class Sitting:
    """The attempts that an order takes."""

    order: Order
    endpoint: endpoints.ImageEndpoint
    caller: Caller
    listener: Listener

    async def image(self) -> bytes:
        retries = Retries(
            self._gate, self.caller, self.listener, self._attempt, self.listener.notice, False
        )
        try:
            encoded = await retries.answer()
            png = await asyncio.to_thread(processes.pool.run, pixels.to_png, encoded, timeout=120)
            if png is None:
                raise Fault("not_an_image")
        except Fault as fault:
            raise self.endpoint.explain(fault, self.order.target.model) from None
        return png

    def _gate(self) -> Gate:
        return Gate(self.endpoint, Circuit(self.endpoint.digest, self.order.target.model))

    async def _attempt(self, gate: Gate) -> str:
        billed = await db.read(
            pricing.dearest_overrun, self.caller.team_id, self.order.target.model
        )
        call = metered.call_by(
            self.caller,
            kind=Call.Kind.IMAGE,
            provider=self.endpoint.provider,
            key=self.endpoint.digest,
            on_operator_key=self.endpoint.from_environment,
            model=self.order.target.model,
            held=max(self.order.most, billed),
        )
        async with holding(call, gate.admit, gate.report, notice=self.listener.notice):
            started = time.monotonic()
            call.cost, call.estimated = call.held, True  # unless the provider says otherwise
            try:
                encoded = self._read(await self._send(), call)
                call.status = Call.Status.COMPLETED
                return encoded
            except Fault as fault:
                call.status, call.error, gate.fault = Call.Status.FAILED, fault.code, fault
                if not fault.billed:
                    call.cost, call.estimated = Decimal(0), False
                raise
            finally:
                call.duration_ms = round((time.monotonic() - started) * 1000)

    async def _send(self) -> object:
        client = gateway.pool().client(self.endpoint)
        images = client.api.images.with_raw_response
        send = images.edit if self.order.request.references else images.generate
        with client.faults():
            response = await send(**self.order.arguments())
        try:
            return response.http_response.json()
        except ValueError:
            raise Fault("not_an_image") from None

    def _read(self, body: object, call: Call) -> str:
        painter = self.order.painter
        if not painter.tokens:
            call.estimated = False
        elif used := _usage_in(body):
            call.input_tokens, call.output_tokens = used.text + used.image, used.output
            call.cost, call.estimated = pricing.cost(painter, used), False
        match body:
            case {"data": [{"b64_json": str(encoded)}, *_]}:
                return encoded
        raise Fault("not_an_image")


def _usage_in(body: object) -> Tokens | None:
    match body:
        case {
            "usage": {
                "input_tokens_details": {"text_tokens": int(text), "image_tokens": int(image)},
                "output_tokens": int(output),
            }
        } if all(0 <= count < 10**7 for count in (text, image, output)):
            return Tokens(text, image, output)
    return None

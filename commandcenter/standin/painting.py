"""The path of an image call through the stand-in."""

import asyncio
from base64 import b64encode

from aiohttp import web

from .calls import Call, Json, Rejection
from .protocols.base import check_key, key_of
from .protocols.images import Images, Pollinations
from .replies import raise_http_fault
from .service import Service, recording


async def paint(service: Service, kind: type[Images], request: web.Request) -> web.Response:
    call = Call(kind.name, key_of(request.headers))
    service.calls.append(call)
    try:
        with recording(call):
            body, pictures = await _read(request)
            call.model, call.pictures = str(body.get("model", "")), len(pictures)
            if service.settings.keep_bodies:
                call.body, call.text = body, str(body.get("prompt", ""))
            return await _play(service, kind(request.headers, body, pictures), request, call)
    except Rejection as rejection:
        return kind.refuse(rejection)


async def show_key(request: web.Request) -> web.Response:
    try:
        check_key(request.headers)
    except Rejection as rejection:
        return Pollinations.refuse(rejection)
    return web.json_response({"valid": True, "type": "secret"})


async def _read(request: web.Request) -> tuple[Json, list[tuple[str, bytes]]]:
    if request.match_info["verb"] == "generations":
        try:
            return dict(await request.json()), []
        except TypeError, ValueError:
            raise Rejection("The request body is not a JSON object.") from None
    body, pictures = {}, []
    for name, value in (await request.post()).items():
        if isinstance(value, web.FileField) and name in ("image", "image[]"):
            with value.file:
                pictures.append((value.content_type, value.file.read()))
        else:
            body[name] = value
    if not pictures:
        raise Rejection("Missing required parameter: 'image'.", param="image")
    return body, pictures


async def _play(service: Service, job: Images, request: web.Request, call: Call) -> web.Response:
    cue = service.script.take_for_image(job.request.model, job.request.prompt, call.key)
    settings, fault = cue.rule.applied_to(service.settings), cue.rule.fault
    call.outcome = fault or "open"
    raise_http_fault(fault, settings)
    if fault == "refusal":
        raise job.moderation()
    await asyncio.sleep(settings.stall if fault == "stall" else settings.first_token)
    if cue.rule.hold_after is not None:
        await cue.released.wait()
    body, call.cost = job.bill()
    if fault == "drop" and request.transport:
        request.transport.abort()
    image = await asyncio.to_thread(job.draw, cue.rule.text or "")
    if fault in ("invalid_json", "early_end"):
        image = image[: len(image) // 2] if fault == "early_end" else b"<html>Bad gateway</html>"
    call.outcome = fault or "completed"
    return web.json_response(body | {"data": [{"b64_json": b64encode(image).decode()}]})

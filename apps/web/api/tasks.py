from typing import Annotated, Any
from uuid import UUID

from django.http import Http404, HttpResponseBase
from ninja import Header, Query
from ninja import Status as Reply

from apps.accounts import scoping
from apps.accounts.bearer import ApiRequest
from apps.accounts.models import Membership
from apps.chat import routes
from apps.chat import services as chat
from apps.core.api import IdempotencyKey, Router
from apps.knowledge import attachments
from apps.runs import services
from apps.runs.events import Type
from apps.runs.models import Run
from apps.web.api import replies, sse
from apps.web.api.schemas import (
    Accepted,
    InvokeIn,
    RenameIn,
    ResumeIn,
    TaskFilter,
    TaskIn,
    TaskOut,
    TaskPage,
)
from apps.workflows import catalogue

router = Router(tags=["Tasks"])

LastEventId = Annotated[str, Header(alias="Last-Event-ID")]


@router.post("/tasks", response={202: Accepted})
def start_task(request: ApiRequest, body: TaskIn, key: IdempotencyKey = "") -> Reply[Any]:
    """Start a task. Without a `recipe`, the chief of staff chooses who works, or asks."""
    member, options = request.auth, body.options.for_engine(key, body.slots)
    options = attachments.attach(member, options, body.file_ids)
    recipe = catalogue.get(member.team, body.recipe) if body.recipe else None
    if recipe and not body.conversation_id:
        run = services.start(member, body.input, recipe, options)
    else:
        run = _say(member, body, routes.workflow(recipe.id) if recipe else body.route, options)
    return replies.accepted(run, tokens=body.options.stream)


def _say(member: Membership, body: InvokeIn, route: str, options: services.Options) -> Run:
    within = body.conversation_id
    conversation = chat.get(member, within) if within else chat.open(member)
    message = chat.send(member, conversation, body.input, route=route, options=options)
    assert message.run is not None
    return message.run


@router.get("/tasks", response=TaskPage)
def list_tasks(request: ApiRequest, only: Query[TaskFilter]) -> dict[str, Any]:
    """Your tasks, newest first. A search counts no further than one past this page."""
    end = only.offset + only.limit + 1
    runs = services.history(request.auth, query=only.q, status=only.status or "", wanted=end)
    rules = {"recipe": only.recipe, "created_at__gte": only.since, "created_at__lt": only.until}
    runs = runs.filter(**{rule: value for rule, value in rules.items() if value})
    found = list(runs[only.offset : end])
    is_counted = (only.q or len(found) <= only.limit) and (found or not only.offset)
    count = only.offset + len(found) if is_counted else runs.count()
    items = [replies.summary(request.auth, run) for run in found[: only.limit]]
    return {"items": items, "count": count}


@router.get("/tasks/{uuid:task_id}", response=TaskOut)
def get_task(request: ApiRequest, task_id: UUID) -> dict[str, Any]:
    return replies.detail(request.auth, task_id)


@router.patch("/tasks/{uuid:task_id}", response=TaskOut)
def rename_task(request: ApiRequest, task_id: UUID, body: RenameIn) -> dict[str, Any]:
    services.rename(request.auth, task_id, body.title)
    return replies.detail(request.auth, task_id)


@router.delete("/tasks/{uuid:task_id}", response=TaskOut)
def cancel_task(request: ApiRequest, task_id: UUID) -> dict[str, Any]:
    """Stop a task. Its finished work stays, and it can be resumed."""
    services.cancel(request.auth, task_id)
    return replies.detail(request.auth, task_id)


@router.delete("/tasks/{uuid:task_id}/record", response={204: None})
def erase_task(request: ApiRequest, task_id: UUID) -> Reply[None]:
    """Erase a task with its events and shares, for good."""
    services.delete(request.auth, task_id)
    return Reply(204, None)


@router.post("/tasks/{uuid:task_id}/resume", response={202: Accepted})
def resume_task(request: ApiRequest, task_id: UUID, body: ResumeIn | None = None) -> Reply[Any]:
    """Carry on with a task that waits, failed or was stopped. No finished step runs again."""
    body = body or ResumeIn()
    services.resume(request.auth, task_id, max_cost=body.max_cost, reply=body.input)
    return replies.accepted(services.get(request.auth, task_id))


@router.get("/tasks/{uuid:task_id}/stream", openapi_extra=sse.DOCUMENTED)
def stream_task(
    request: ApiRequest, task_id: UUID, last_event_id: LastEventId = "", tokens: bool = True
) -> HttpResponseBase:
    """Server-sent events from the start, or after `Last-Event-ID`, until the task ends or waits."""
    run = services.get(request.auth, task_id)
    return sse.response(
        request, run.pk, last_event_id, lambda f: tokens or f.type != Type.AGENT_TOKEN
    )


@router.post("/agents/{agent_id}/invoke", response={202: Accepted}, tags=["Agents"])
def invoke_agent(
    request: ApiRequest, agent_id: str, body: InvokeIn, key: IdempotencyKey = ""
) -> Reply[Any]:
    """Start a task for one agent, which replies in plain Markdown."""
    recipe = services.agent_recipe(request.auth, agent_id)
    options = attachments.attach(request.auth, body.options.for_engine(key), body.file_ids)
    if body.conversation_id:
        run = _say(request.auth, body, routes.agent(agent_id), options)
    else:
        run = services.start(request.auth, body.input, recipe, options)
    return replies.accepted(run, tokens=body.options.stream)


@router.get("/agents/{slug:agent_id}/stream", openapi_extra=sse.DOCUMENTED, tags=["Agents"])
def stream_agent(
    request: ApiRequest,
    agent_id: str,
    task_id: Annotated[UUID | None, Query(alias="taskId")] = None,
    last_event_id: LastEventId = "",
) -> HttpResponseBase:
    """One agent's part of a task's stream: by default, of your latest task with that agent."""
    if task_id:
        run: Run | None = services.get(request.auth, task_id)
    else:
        runs = scoping.rows(Run, request.auth).filter(errand_for=None, steps__agent=agent_id)
        run = runs.order_by("-created_at").first()
    if run is None:
        raise Http404
    return sse.response(
        request, run.pk, last_event_id, lambda f: f.data.get("agent", agent_id) == agent_id
    )

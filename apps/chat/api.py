from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from ninja import Query
from ninja import Status as Reply
from pydantic import ConfigDict, Field

from apps.accounts.bearer import ApiRequest
from apps.chat import facts, services, turns
from apps.chat.models import Conversation, Message
from apps.chat.notes import Question
from apps.chat.search import Matches
from apps.core.api import Limit, Router, Schema
from apps.runs.models import Status
from apps.strategy.flags import Flag

router = Router(tags=["Chat"])

MESSAGE = "/messages/{uuid:message_id}"
Place = Annotated[int, Query(ge=0, le=10**9)]


class ChatInput(Schema):
    model_config = ConfigDict(extra="forbid")


class ConversationTitleIn(ChatInput):
    title: str


class MessageIn(ChatInput):
    input: str


class RerouteIn(ChatInput):
    route: str = Field(examples=["team", "agent:cmo", "workflow:go-no-go", "plan"])


class ExchangeOut(Schema):
    questions: list[Question]
    answer: str


class TurnOut(Schema):
    message_id: UUID
    number: int
    input: str
    file_ids: list[UUID]
    task_id: UUID | None
    status: Status | None
    route: str
    lane: str
    intent: str
    confidence: float | None
    exchanges: list[ExchangeOut]
    questions: list[Question]
    offered: list[str] = Field(description="The routes to choose from, if triage could not.")
    reply: str = Field(description="Markdown. A deliverable's is its task's `result`.")
    flags: list[Flag] = Field(description="What the reply claims or cites that nothing bears out.")
    facts: list[str] = Field(description="Offered for the business profile.")
    task_ids: list[UUID] = Field(description="The earlier tasks that the reply lists or uses.")
    download_formats: list[str] = Field(description="To export the task in `taskIds` as.")
    action_ids: list[UUID]
    design_ids: list[UUID]


class ConversationOut(Schema):
    conversation_id: UUID = Field(validation_alias="id")
    title: str
    agent: str
    turns: int
    created_at: datetime
    updated_at: datetime


class ConversationDetail(ConversationOut):
    messages: list[TurnOut]


@router.get("/conversations", response=list[ConversationOut])
def list_conversations(request: ApiRequest, q: str = "") -> Matches | QuerySet[Conversation]:
    """Your conversations, the latest first. `q` searches titles, messages and replies."""
    return services.conversations(request.auth, q)


@router.get("/conversations/{uuid:conversation_id}", response=ConversationDetail)
def get_conversation(
    request: ApiRequest, conversation_id: UUID, limit: Limit = 30, before: Place = 0
) -> dict[str, Any]:
    """With its latest turns, or those numbered below `before`. `POST /tasks` adds one."""
    conversation = services.get(request.auth, conversation_id)
    found = turns.turns_of(services.messages(conversation, before=before, limit=limit))
    about = ("id", "title", "agent", "turns", "created_at", "updated_at")
    return {name: getattr(conversation, name) for name in about} | {"messages": [*map(_out, found)]}


@router.patch("/conversations/{uuid:conversation_id}", response=ConversationOut)
def rename_conversation(
    request: ApiRequest, conversation_id: UUID, body: ConversationTitleIn
) -> Conversation:
    conversation = services.get(request.auth, conversation_id)
    services.rename(request.auth, conversation, body.title)
    return conversation


@router.delete("/conversations/{uuid:conversation_id}", response={204: None})
def delete_conversation(request: ApiRequest, conversation_id: UUID) -> Reply[None]:
    """Erase it for good. The tasks that `GET /tasks` lists remain."""
    services.delete(request.auth, services.get(request.auth, conversation_id))
    return Reply(204, None)


@router.get(MESSAGE, response=TurnOut)
def get_message(request: ApiRequest, message_id: UUID) -> dict[str, Any]:
    """One turn: the message, and its reply or questions."""
    return _out(turns.turn_of(services.get_message(request.auth, message_id)))


@router.patch(MESSAGE, response={202: TurnOut})
def edit_message(request: ApiRequest, message_id: UUID, body: MessageIn) -> Reply[Any]:
    """Change a message. A new task answers it, and later turns stay."""
    message = services.get_message(request.auth, message_id)
    return _accepted(services.edit(request.auth, message, body.input))


@router.post(f"{MESSAGE}/regenerate", response={202: TurnOut})
def regenerate_message(request: ApiRequest, message_id: UUID) -> Reply[Any]:
    message = services.get_message(request.auth, message_id)
    return _accepted(services.regenerate(request.auth, message))


@router.post(f"{MESSAGE}/reroute", response={202: TurnOut})
def reroute_message(request: ApiRequest, message_id: UUID, body: RerouteIn) -> Reply[Any]:
    """Give the message to someone else, with no triage call."""
    message = services.get_message(request.auth, message_id)
    return _accepted(services.reroute(request.auth, message, body.route))


@router.post(f"{MESSAGE}/facts", response={204: None})
def accept_message_facts(request: ApiRequest, message_id: UUID) -> Reply[None]:
    """Add the facts that the turn offers to the business profile."""
    facts.accept(request.auth, services.get_message(request.auth, message_id))
    return Reply(204, None)


@router.delete(f"{MESSAGE}/facts", response={204: None})
def dismiss_message_facts(request: ApiRequest, message_id: UUID) -> Reply[None]:
    """Decline the facts that the turn offers."""
    facts.dismiss(request.auth, services.get_message(request.auth, message_id))
    return Reply(204, None)


def _accepted(message: Message) -> Reply[Any]:
    return Reply(202, _out(turns.turn_of(message)))


def _out(turn: turns.Turn) -> dict[str, Any]:
    return {
        "message_id": turn.message.pk,
        "number": turn.message.number,
        "input": turn.message.text,
        "file_ids": turn.message.files,
        "task_id": turn.message.run_id,
        "status": turn.run and turn.run.public_status,
        "route": turn.chip.route if turn.chip else "",
        "lane": turn.chip.lane if turn.chip else "",
        "intent": turn.notes.intent,
        "confidence": turn.notes.confidence,
        "exchanges": turn.exchanges,
        "questions": list(turn.questions),
        "offered": [each.route for each in turn.offered],
        "reply": turn.reply,
        "flags": turn.flags,
        "facts": turn.facts,
        "task_ids": [run.pk for run in turn.runs],
        "download_formats": [download.label.lower() for download in turn.downloads],
        "action_ids": [action.pk for action in turn.actions],
        "design_ids": [design.pk for design in turn.designs],
    }

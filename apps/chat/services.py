"""What a person can do with conversations, whichever door they come through."""

from dataclasses import replace
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from apps.accounts import audit, scoping
from apps.accounts.models import Membership
from apps.chat import answers, commands, digests, recipes, routes, search, summaries
from apps.chat.models import Conversation, Message
from apps.chat.notes import Notes
from apps.chat.routes import Roster
from apps.chat.situation import Asked
from apps.core.errors import Invalid
from apps.knowledge import attachments
from apps.runs import demo
from apps.runs import services as runs
from apps.runs.models import Priority, Run
from apps.runs.search import as_title
from apps.runs.services import DEFAULTS, Options

TITLE_LENGTH = 80


def conversations(
    member: Membership, query: str = "", *, agent: str | None = None
) -> search.Matches | QuerySet[Conversation]:
    """The latest first. `agent` keeps those pinned to that agent, or with "" the unpinned."""
    return search.matching(member, query, agent)


def get(member: Membership, conversation_id: UUID) -> Conversation:
    return scoping.access(Conversation, member, conversation_id)


def get_message(member: Membership, message_id: UUID) -> Message:
    return scoping.access(Message, member, message_id)


def messages(conversation: Conversation, *, before: int = 0, limit: int = 30) -> list[Message]:
    """The latest messages, or those before the one numbered `before`, oldest first."""
    found = conversation.messages.select_related("run__budget", "team").order_by("-number")
    return list((found.filter(number__lt=before) if before else found)[:limit])[::-1]


def open(member: Membership, agent: str = "") -> Conversation:
    """A new conversation. It is stored with its first message."""
    if agent and agent not in Roster.of(member.team).agents:
        raise Http404
    return Conversation(team=member.team, owner=member.user, agent=agent)


@transaction.atomic
def send(
    member: Membership,
    conversation: Conversation,
    text: str,
    *,
    route: str = "",
    options: Options = DEFAULTS,
) -> Message:
    """Start a turn. A reply to questions, or to a plan under way, joins that turn instead."""
    is_new = conversation._state.adding
    conversation = conversation if is_new else _locked_for_change(member, conversation.pk)
    chosen = _route(member, conversation, text, route)
    if not (is_new or chosen) and (joined := answers.join(member, conversation, text, options)):
        return joined
    earlier = [] if is_new else conversation.files()
    attached = attachments.listed_in(options.inputs)
    options = attachments.with_ids(options, [*earlier, *attached])
    run = _start(member, text, chosen, options, "" if is_new else str(conversation.pk))
    if options.idempotency_key and (sent_before := Message.objects.filter(run=run).first()):
        return sent_before
    conversation.title = conversation.title or as_title(text, TITLE_LENGTH)
    conversation.turns += 1
    conversation.updated_at = timezone.now()
    conversation.summary_due = summaries.is_behind(conversation)
    conversation.save(force_insert=is_new)
    about = {"team": member.team, "owner": member.user, "conversation": conversation}
    return Message.objects.create(
        **about, number=conversation.turns, text=text, run=run, chosen=chosen, files=attached
    )


def reroute(member: Membership, message: Message, route: str) -> Message:
    """Give the same message, with the answers already given, to someone else."""
    return _again(member, message, route=route)


def regenerate(member: Membership, message: Message) -> Message:
    return _again(member, message)


def edit(member: Membership, message: Message, text: str) -> Message:
    """Change a message, and have it answered afresh. The turns after it stay."""
    return _again(member, message, text=text)


@transaction.atomic
def rename(member: Membership, conversation: Conversation, title: str) -> None:
    _locked_for_change(member, conversation.pk)
    if not (title := as_title(title, TITLE_LENGTH)):
        raise Invalid("Give the conversation a title.")
    conversation.title = title
    conversation.save(update_fields=["title"])


@transaction.atomic
def delete(member: Membership, conversation: Conversation) -> None:
    """Erase the conversation and its replies. What is on the Runs page stays there."""
    conversation = _locked_for_change(member, conversation.pk)
    replies = Run.objects.filter(message__conversation=conversation, listed=False)
    for run_id in filter(None, [*replies.values_list("pk", flat=True), conversation.summariser_id]):
        runs.erase(run_id)
    audit.record(member, "conversation.deleted", conversation.pk)
    conversation.delete()


def _locked_for_change(member: Membership, conversation_id: UUID) -> Conversation:
    own = scoping.rows(Conversation, member, write=True).select_for_update()
    found = own.filter(pk=conversation_id).first()
    conversation = found or scoping.deny(Conversation, member, conversation_id)
    digests.withdraw(conversation)
    return conversation


def _route(member: Membership, conversation: Conversation, text: str, route: str) -> str:
    """The route that a button, a command or Workspace fixes. Empty leaves it to triage."""
    if not (route or text.lstrip().startswith("/")):
        return conversation.agent and routes.agent(conversation.agent)
    roster = Roster.of(member.team)
    commanded, rest = commands.parse(text, roster)
    route = roster.checked(route) if route else commanded
    if not rest.strip() and (route == routes.PLAN or routes.agent_in(route)):
        raise Invalid("Write your message after the command.")
    return route or _route(member, conversation, "", "")


def _start(member: Membership, text: str, route: str, options: Options, within: str = "") -> Run:
    if settings.DEMO:
        _check_scripted(member, text, route)
    capped = options.max_cost is not None
    asked = Asked(
        route=route, conversation=within, approve_plan=options.approve_plan, capped=capped
    )
    inputs = {**options.inputs, "chat": asked.model_dump()}
    options = replace(options, approve_plan=False, inputs=inputs, listed=False)
    return runs.start(member, text, recipes.triage(), options)


def _check_scripted(member: Membership, text: str, route: str) -> None:
    _, words = commands.parse(text, Roster.of(member.team))
    if not route:
        demo.scripted_brief(words, *demo.samples())
    elif routes.lane_of(route) in ("A", "B", "W"):
        own = runs.OWN_RECIPES.get(routes.agent_in(route), "")
        demo.scripted_brief(words, routes.recipe_in(route) or own)


@transaction.atomic
def _again(
    member: Membership, message: Message, *, text: str | None = None, route: str = ""
) -> Message:
    conversation = _locked_for_change(member, message.conversation_id)
    message = get_message(member, message.pk)
    replaced, kept = message.run, answers.kept(message) if text is None else Notes()
    if text is not None:
        route = "" if message.text.lstrip().startswith("/") else message.chosen
        message.chosen = _route(member, conversation, text, "") or route
        message.text = text
        summaries.forget(conversation, message.number)
    elif route:
        message.chosen = _route(member, conversation, message.text, route)
    message.notes_data = kept.model_dump(mode="json", exclude_unset=True)
    options = _options_of(replaced) if replaced else DEFAULTS
    options = replace(options, inputs={**options.inputs, "notes": message.notes_data})
    options = attachments.with_ids(options, conversation.files(up_to=message.number))
    message.run = _start(member, message.text, message.chosen, options)
    message.save()
    if replaced and replaced.listed:
        runs.cancel(member, replaced.pk)
    elif replaced:
        runs.erase(replaced.pk)
    return message


def _options_of(run: Run) -> Options:
    """A second attempt keeps the first one's cap, and waits for the same approvals."""
    inputs = run.snapshot.inputs
    asked = Asked.model_validate(inputs["chat"])
    cap = run.budget.cap if asked.capped else None
    review = {"review": True} if inputs.get("review") else {}
    return Options(cap, Priority(run.priority), asked.approve_plan, inputs=review)

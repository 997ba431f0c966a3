"""Tools for runs. Their docstrings are what the client's model reads."""

from decimal import Decimal
from typing import Annotated
from uuid import UUID

from django.db import transaction
from mcp.types import CallToolResult
from pydantic import Field

from apps.chat import services as chat
from apps.core.errors import Refusal
from apps.exports import services as exports
from apps.exports.files import Format
from apps.mcp import downloads
from apps.mcp.callers import Caller
from apps.mcp.scopes import READ
from apps.mcp.tools import calling, reports
from apps.mcp.tools.calling import USUAL_WAIT, Wait
from apps.runs import leases, services
from apps.runs.models import Run, Status
from apps.runs.search import MOST_MATCHES_COUNTED
from apps.strategy.document import Part
from apps.workflows import catalogue
from apps.workflows import services as workflows

WhichPart = Annotated[
    Part, Field(description="One page, the finished document, or that with every agent's work.")
]


async def start_run(
    brief: Annotated[str, Field(description="What the team should work on, in plain words.")],
    workflow: Annotated[str, Field(description="An id from list_workflows.")] = "",
    slots: Annotated[
        dict[str, str] | None, Field(description="Answers to the workflow's questions, by name.")
    ] = None,
    max_cost: Annotated[float | None, Field(description="A cap, in US dollars.")] = None,
    wait: Wait = USUAL_WAIT,
) -> CallToolResult:
    """Set the executive team to work. Without a workflow, the chief of staff chooses who works,
    or asks a question. This spends money. Long work answers with a run_id for read_run."""
    # A cap that a model names is not the person's agreement, so a costly plan still waits for them.
    options = services.Options(None if max_cost is None else Decimal(str(max_cost)))

    def start(caller: Caller) -> Run:
        member = caller.member
        if workflow:
            known = catalogue.get(member.team, workflow)
            return workflows.run(member, known.id, brief, slots or {}, options)
        if slots:
            raise Refusal("Slots belong to a workflow. Name one, or put them in the brief.")
        run = chat.send(member, chat.open(member), brief, options=options).run
        assert run is not None
        return run

    return await calling.start(start, wait)


async def answer_question(
    run_id: UUID, answer: Annotated[str, Field(pattern=r"\S")], wait: Wait = USUAL_WAIT
) -> CallToolResult:
    """Pass on the person's answer to a run whose status is needs_input. It approves nothing."""

    @transaction.atomic
    def resume(caller: Caller) -> Run:
        run = leases.lock(pk=services.get(caller.member, run_id).pk)
        if run is None or run.status != Status.NEEDS_INPUT:
            raise Refusal("This run is not asking a question. Approvals are given on its page.")
        services.resume(caller.member, run_id, reply=answer)
        return run

    return await calling.start(resume, wait)


async def read_run(
    run_id: UUID,
    part: WhichPart = Part.STRATEGY,
    offset: Annotated[int, Field(ge=0, description="An earlier result's next_offset.")] = 0,
    wait: Wait = USUAL_WAIT,
) -> CallToolResult:
    """A run's status and cost and, once it has ended, its document, images and print kits."""
    await calling.call(READ, lambda caller: services.get(caller.member, run_id))
    await calling.settled(run_id, wait)
    return await calling.call(READ, lambda caller: reports.report(caller, run_id, part, offset))


async def search_runs(
    query: Annotated[str, Field(max_length=500, description="Empty lists the newest.")] = "",
    status: Status | None = None,
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
) -> CallToolResult:
    """The person's past runs whose title or document has every word of the query, newest first.
    A query's matches are counted up to 100."""

    def search(caller: Caller) -> CallToolResult:
        found = services.history(caller.member, query=query, status=status or "")
        newest = found.select_related("team")[:limit]
        count = (found[:MOST_MATCHES_COUNTED] if query else found).count()
        return reports.as_json({"count": count, "runs": [*map(reports.summary, newest)]})

    return await calling.call(READ, search)


async def export_run(
    run_id: UUID, format: Format = Format.PDF, part: WhichPart = Part.STRATEGY
) -> CallToolResult:
    """A download link to a run as a document (pdf, docx, md), its figures (xlsx), its roadmap
    (ics) or its print kit (zip)."""

    def export(caller: Caller) -> CallToolResult:
        run = services.get(caller.member, run_id)
        if run.is_active:
            raise Refusal(reports.UNDER_WAY)
        file = exports.export(caller.member, run, part, format)  # so a link is known to work
        link = downloads.link(caller, "export", run.pk, part, format)
        facts = {"name": file.name, "bytes": len(file.content), "download_url": link}
        return reports.as_json(facts | {"url": reports.page_of(run)})

    return await calling.call(READ, export)


async def list_workflows() -> CallToolResult:
    """The team's workflows for start_run, with the questions that each one asks."""

    def listing(caller: Caller) -> CallToolResult:
        shown = {"id", "name", "summary", "max_cost", "slots"}
        recipes = catalogue.recipes_of(caller.member.team).values()
        return reports.as_json({"workflows": [each.model_dump(include=shown) for each in recipes]})

    return await calling.call(READ, listing)

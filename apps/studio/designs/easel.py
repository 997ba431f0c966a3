"""Draws a batch of designs, checks them, and draws the failures again."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from apps.accounts.models import Membership
from apps.brand.services import logo_png
from apps.budgets.errors import CapReached
from apps.core import db
from apps.core.errors import Refusal
from apps.core.processes import pool
from apps.files import services as files
from apps.files.models import StoredFile
from apps.knowledge import attachments, documents
from apps.knowledge.models import Document
from apps.providers.errors import CallFailed
from apps.providers.images import catalog, pricing
from apps.providers.images import gateway as images
from apps.providers.images.types import ImageRequest, Target
from apps.providers.types import Picture
from apps.runs import leases
from apps.runs.steps import StepContext
from apps.runs.tools.speaker import Aside
from apps.studio.art.prompts import branded
from apps.studio.art.templates import TEMPLATES
from apps.studio.designs import review
from apps.studio.designs.finishing import Finished, finish
from apps.studio.designs.services import stored
from apps.studio.models.designs import Design, Verdict

MOST_DRAWINGS = 3
MOST_REFERENCES = 3
FINISH_SECONDS = 120
FILES = ("art", "image", "preview", "rival")


def request_for(template: str, prompt: str, references: Sequence[Picture] = ()) -> ImageRequest:
    shape = TEMPLATES[template]
    return ImageRequest(prompt, shape.art_size, shape.transparent, tuple(references))


def pictures_among(member: Membership, file_ids: Sequence[str]) -> list[Document]:
    found = (each for each in attachments.resolved(member, file_ids) if isinstance(each, Document))
    usable = [each for each in found if each.is_picture and each.status == Document.Status.READY]
    return usable[-MOST_REFERENCES:]


@dataclass(frozen=True)
class Easel:
    step: StepContext
    member: Membership
    batch: str

    def designs(self) -> list[Design]:
        found = Design.objects.filter(run=self.step.stream.lease.run_id, batch=self.batch)
        return list(found.select_related("team", "parent").order_by("number"))

    def begin(self, sketches: Iterable[dict[str, Any]]) -> list[Design]:
        """Store what is to be drawn, unless that is done already."""
        with leases.fenced(self.step.stream.lease, "listed") as run:
            # A chat erases its unlisted turns when they are redone, and paid art must outlast that.
            run.listed = True
            if not self.designs():
                own = {"team": self.member.team, "owner": self.member.user, "batch": self.batch}
                for number, sketch in enumerate(sketches, 1):
                    Design.objects.create(run_id=run.pk, number=number, **own, **sketch)
        return self.designs()

    async def complete(self, target: Target) -> list[Design]:
        """In rounds, so that no second drawing takes the money for another variant's first."""
        while True:
            designs = await db.read(self.designs)
            if undrawn := [each for each in designs if not each.drawings]:
                await self._draw_first(undrawn, target, len(designs))
            elif unjudged := [each for each in designs if not each.is_judged]:
                await _side_by_side(self._judge, unjudged)
            elif failed := [each for each in designs if _deserves_another(each)]:
                await _side_by_side(lambda each: self._redraw(each, target), failed)
            else:
                return designs

    async def _draw_first(self, undrawn: list[Design], target: Target, in_all: int) -> None:
        """Art that was paid for reaches the gallery, whatever becomes of the other variants."""
        declined: list[Design] = []

        async def draw(design: Design) -> None:
            try:
                await self._draw(design, target)
            except CallFailed as failure:
                # Moderation would decline the same prompt on every resume.
                if failure.code != "refused" or len(declined) + 1 == in_all:
                    raise
                declined.append(design)
                await self.step.stream.notice(f"“{design.title}” was left out. {failure}")

        try:
            await _side_by_side(draw, undrawn)
        except CallFailed, CapReached:
            waiting = [e for e in await db.read(self.designs) if e.drawings and not e.is_judged]
            with suppress(CapReached):
                await _side_by_side(self._judge, waiting)
            raise
        if declined:
            await db.write(self._discard, declined)

    def _discard(self, designs: list[Design]) -> None:
        with leases.fenced(self.step.stream.lease):
            Design.objects.filter(pk__in=[each.pk for each in designs]).delete()

    async def _draw(self, design: Design, target: Target) -> None:
        prompt = design.prompt
        if design.drawings:
            faults = dict.fromkeys(f for each in design.verdicts for f in each.reasons)
            prompt += f"\n\nAn earlier attempt was rejected. Put this right: {' '.join(faults)}"
        prompt = branded(prompt, self.step.snapshot.cast.brand, TEMPLATES[design.template])
        references = await db.read(self._references, design, target)
        request = request_for(design.template, prompt, references)
        art, *_ = await images.generate(self.step.caller, target, request, Aside(self.step.stream))
        place = "rival" if design.drawings else "art"
        await self.keep(design, drawings=design.drawings + 1, **{place: art})

    async def _redraw(self, design: Design, target: Target) -> None:
        reason = design.verdicts[-1].reasons[0]
        await self.step.stream.notice(f"A drawing of “{design.title}” was rejected: {reason}")
        try:
            await self._draw(design, target)
        except CapReached:
            await self.keep(design, note="The cap left no room to draw it again.")
        except CallFailed as failure:
            await self.keep(design, note=f"It could not be drawn again. {failure}")

    async def _judge(self, design: Design) -> None:
        await (self._judge_rival if design.rival_id else self._judge_first)(design)

    async def _judge_first(self, design: Design) -> None:
        finished = await self.compose(design, await db.read(stored, design.art_id))
        await self.keep(design, image=finished.png, preview=finished.preview)
        await self.record(design, await review.judge(self.step, design, finished))

    async def _judge_rival(self, design: Design) -> None:
        art = await db.read(stored, design.rival_id)
        finished = await self.compose(design, art)
        verdict = await review.judge(self.step, design, finished)
        better = {"art": art, "image": finished.png, "preview": finished.preview}
        wins = verdict.merit > design.verdict.merit
        await self.record(design, verdict, rival=None, **(better if wins else {}))

    async def compose(self, design: Design, art: bytes) -> Finished:
        brand = self.step.snapshot.cast.brand
        logo = await db.read(logo_png, brand) if design.with_logo else None
        work = partial(finish, art, TEMPLATES[design.template], brand, design.headline, logo)
        try:
            return await asyncio.to_thread(pool.run, work, timeout=FINISH_SECONDS)
        except Refusal as refusal:
            if not design.headline or refusal.status >= 500:
                raise
            # Resuming would meet the same headline, and the art would be lost to its owner.
            await self.step.stream.notice(f"The headline was left out. {refusal}")
        design.headline = ""
        await self.keep(design, headline="")
        return await self.compose(design, art)

    async def record(self, design: Design, verdict: Verdict, **changes: Any) -> None:
        verdicts = [*design.verdicts_data, verdict.model_dump(mode="json")]
        await self.keep(design, verdicts_data=verdicts, **changes)

    async def keep(self, design: Design, **changes: Any) -> None:
        await db.write(self._keep, design, changes)

    def _keep(self, design: Design, changes: dict[str, Any]) -> None:
        with leases.fenced(self.step.stream.lease):
            row = Design.objects.get(pk=design.pk)
            replaced = [getattr(row, f"{name}_id") for name in changes if name in FILES]
            for name, value in changes.items():
                is_file = isinstance(value, bytes)
                setattr(row, name, files.store(self.member.team, value) if is_file else value)
            row.save(update_fields=list(changes))
            StoredFile.objects.filter(pk__in=replaced).delete()

    def _references(self, design: Design, target: Target) -> list[Picture]:
        """The art that is reworked is without its logo, so that no model redraws that."""
        attached = pictures_among(self.member, design.reference_ids)
        found = [Picture("image/jpeg", documents.picture_of(each)) for each in attached]
        # A model that takes no more pictures reworks from the words alone.
        room = pricing.painter_of(catalog.named(target.provider), target.model).references
        if design.parent and len(found) < room:
            found.insert(0, Picture("image/png", stored(design.parent.art_id)))
        return found


def _deserves_another(design: Design) -> bool:
    return design.verdict.redraw and design.drawings < MOST_DRAWINGS and not design.note


async def _side_by_side(work: Callable[[Design], Awaitable[None]], designs: list[Design]) -> None:
    """One failure must not cancel an image that is being paid for."""
    for outcome in await asyncio.gather(*map(work, designs), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome

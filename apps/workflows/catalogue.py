"""The workflows that a team can run: the shipped ones and its own."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from apps.accounts.models import Membership, Team
from apps.agents.registry import agents_of
from apps.core.compiling import compiled
from apps.core.errors import Refusal
from apps.runs import recipes
from apps.runs.recipes import InvalidRecipe, Recipe
from apps.workflows import validation
from apps.workflows.models import Workflow

# Words that may come before a phrase that starts a workflow.
OPENERS = frozenset(
    "please can could you we i let s lets d like to want need time for "  # noqa: SIM905
    "run start do write draft make prepare create give me us a an the our my this next".split()
)


@dataclass(frozen=True)
class Entry:
    """One that has become invalid, as when its agent is gone, has a `problem` and no `recipe`."""

    id: str
    source: str
    row: Workflow | None
    recipe: Recipe | None = None
    problem: InvalidRecipe | None = None

    @property
    def name(self) -> str:
        return self.recipe.name if self.recipe else self.id

    @property
    def version(self) -> int | None:
        return self.row.version if self.row else None

    def runnable(self) -> Recipe:
        if self.problem:
            raise self.problem.of(self.id)
        assert self.recipe
        return self.recipe

    def editable_by(self, member: Membership) -> bool:
        return self.row is not None and (member.is_admin or self.row.author_id == member.user_id)


def entries_of(team: Team, agents: Collection[str] = ()) -> dict[str, Entry]:
    """`agents` saves reading the team's agents again."""
    everything = _everything(team, agents or agents_of(team)).items()
    return {id: entry for id, entry in everything if not (entry.recipe and entry.recipe.internal)}


def recipes_of(team: Team, agents: Collection[str] = ()) -> dict[str, Recipe]:
    return {id: entry.recipe for id, entry in entries_of(team, agents).items() if entry.recipe}


def get(team: Team, recipe_id: str) -> Recipe:
    everything = _everything(team, agents_of(team), only=recipe_id)
    if recipe_id not in everything:
        message = f"There is no such recipe. Choose from: {', '.join(recipes_of(team))}."
        raise Refusal(message, code="unknown_recipe", status=422)
    return everything[recipe_id].runnable()


def triggered_by(workflows: Iterable[Recipe], text: str) -> Recipe | None:
    """The workflow whose phrase opens the message. To mention one later is not to ask for it.

    The longest phrase wins, and then the first listed.
    """
    words = _words(text[:1_000])
    lead = next((n for n, word in enumerate(words) if word not in OPENERS), len(words))
    matches = [
        (len(wanted), recipe)
        for recipe in workflows
        for wanted in map(_words, recipe.phrases)
        if wanted and any(words[n : n + len(wanted)] == wanted for n in range(lead + 1))
    ]
    return max(matches, key=lambda match: match[0])[1] if matches else None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())


def _everything(team: Team, agents: Collection[str], only: str | None = None) -> dict[str, Entry]:
    """The team's own come first, and hide a recipe that was later shipped under the same id."""
    rows = {row.slug: row for row in _own(team.pk)}
    texts = {slug: row.source for slug, row in rows.items()}
    texts |= {id: text for id, text in recipes.sources().items() if id not in rows}
    wanted = (id for id in texts if only in (id, None))
    return {id: _entry(id, texts[id], rows.get(id), tuple(agents)) for id in wanted}


@compiled
def _own(team_id: UUID) -> QuerySet[Workflow]:
    return Workflow.objects.filter(team_id=team_id).order_by("slug")


def _entry(id: str, source: str, row: Workflow | None, agents: tuple[str, ...]) -> Entry:
    try:
        return Entry(id, source, row, validation.checked(id, source, agents, shipped=row is None))
    except InvalidRecipe as problem:
        return Entry(id, source, row, problem=problem)

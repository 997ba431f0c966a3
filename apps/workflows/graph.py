"""Lays a recipe out as rows beside a rail of lines, so that it reads at any width."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from apps.agents.registry import Agent
from apps.runs.recipes import Located, Recipe, StepSpec
from apps.runs.recipes.references import Condition

LANE = 16
MOST_ON_A_CARD = 10
BY_FOUNDER = ("approval", "review")
BY_OUTBOX = ("email", "calendar", "drive")


@dataclass(frozen=True)
class Node:
    """One written step, which may stand for several."""

    key: str
    title: str
    kind: str
    who: str
    count: int
    after: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Row:
    """Its drawing is 100 high, and is stretched to the height of its text."""

    node: Node
    after: list[str]
    x: int
    lines: str


@dataclass(frozen=True)
class Graph:
    rows: list[Row]

    @property
    def width(self) -> int:
        return max(row.x for row in self.rows) + LANE // 2


def graph_of(located: Located, agents: Mapping[str, Agent]) -> Graph:
    steps = groupby(located.recipe.steps, lambda step: located.origins[step.key])
    nodes = [_node(list(group), located, agents) for _, group in steps]
    return Graph(list(_rows(nodes)))


def outline_of(located: Located, agents: Mapping[str, Agent]) -> Graph:
    """For a card. A long recipe gets a row for each round."""
    graph, recipe = graph_of(located, agents), located.recipe
    if len(graph.rows) <= MOST_ON_A_CARD:
        return graph
    nodes: list[Node] = []
    for number, title in sorted(recipe.rounds.items()):
        if steps := [step for step in recipe.steps if step.round == number and not step.optional]:
            who = ", ".join(dict.fromkeys(_who(step, [step.agent], agents) for step in steps))
            after = [node.key for node in nodes[-1:]]
            nodes.append(Node(str(number), title, "", who, 1, after, []))
    return Graph(list(_rows(nodes))) if nodes else graph


def _who(step: StepSpec, ids: Iterable[str], agents: Mapping[str, Agent]) -> str:
    if step.kind in BY_FOUNDER:
        return "You"
    return "Outbox" if step.kind in BY_OUTBOX else ", ".join(agents[id].name for id in ids)


def _node(group: list[StepSpec], located: Located, agents: Mapping[str, Agent]) -> Node:
    first, written = group[0], located.written(group[0].key)
    who = _who(first, written.agents, agents)
    after = dict.fromkeys(located.written(key).key for key in _direct(first, located.recipe))
    notes = list(_notes(group, located))
    return Node(written.key, written.heading, first.kind, who, len(group), list(after), notes)


def _direct(step: StepSpec, recipe: Recipe) -> list[str]:
    """What it needs, less what those steps need anyway."""
    implied = {key for s in recipe.steps if s.key in step.needs for key in recipe.ancestors(s)}
    return [key for key in step.needs if key not in implied]


def _notes(group: list[StepSpec], located: Located) -> Iterator[str]:
    step = located.written(group[0].key)
    if isinstance(step.for_each, tuple):
        yield f"Once each for {', '.join(step.for_each)}"
    elif step.for_each:
        yield f"Once for each item of the list, up to {len(group)}"
    if step.options:
        yield f"Chooses one of: {', '.join(step.options)}"
    if step.optional:
        yield "Only if you ask for it"
    for condition in filter(None, map(Condition.of, step.when)):
        yield f"Only if {_in_words(condition)}"


def _in_words(condition: Condition) -> str:
    name = condition.path.removeprefix("slots.").removesuffix(".choice")
    bare = "given" if condition.path.startswith("slots.") else "done"
    value = bare if condition.equals is None else f"“{condition.equals}”"
    return f"“{name}” is {'not ' if condition.negated else ''}{value}"


def _rows(nodes: list[Node]) -> Iterator[Row]:
    """A step keeps its lane until the last step that follows it."""
    titles = {node.key: node.title for node in nodes}
    last_follower = {key: node.key for node in nodes for key in node.after}
    lanes: dict[str, int] = {}
    for node in nodes:
        incoming = [lanes[key] for key in node.after]
        lanes = {key: x for key, x in lanes.items() if last_follower[key] != node.key}
        free = (x for x in range(LANE // 2, LANE * len(nodes), LANE) if x not in lanes.values())
        x = next(free)
        lines = [f"M{lane} 0V100" for lane in lanes.values()]
        lines += [f"M{lane} 0C{lane} 35 {x} 15 {x} 50" for lane in incoming]
        if node.key in last_follower:
            lanes[node.key] = x
            lines.append(f"M{x} 50V100")
        yield Row(node, [titles[key] for key in node.after], x, "".join(lines))

"""Our own graph in LangGraph, built from the stand-in's record of one of our runs.

Each node sends the recorded request, with this run's brief and stamps put in. So it assembles no
prompt, checks no figure, renders no Markdown and keeps no budget, all of which the product does.

LangGraph starts a superstep only when the last has ended. So that this costs it nothing, a node
returns as soon as the next wave has what it needs, and a later node collects the rest.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from benchmarks.compare import fairness
from benchmarks.compare.baseline.speaking import Context, Graph, Speech, State, follow
from benchmarks.compare.provider import read_up_to
from benchmarks.compare.replies import REPLIES
from commandcenter.standin.calls import Call, Json
from commandcenter.standin.stamps import STAMP


@dataclass(frozen=True)
class Recording:
    brief: str
    # Where each stamp was written: the step, and the place in its reply.
    places: Mapping[str, tuple[str, slice]]

    def replayed(self, request: str, state: State) -> Json:
        def quoted(stamp: str) -> str:
            step, place = self.places[stamp]
            return state["replies"][step][place]

        text = STAMP.sub(lambda found: quoted(found[0]), request)
        return dict(json.loads(text.replace(self.brief, state["brief"])))


@dataclass(frozen=True)
class Node:
    step: str
    request: str
    until: int | None  # so many characters, or the whole reply
    recording: Recording

    async def speak(self, state: State, runtime: Runtime[Context]) -> Json:
        speeches = runtime.context.speeches
        if self.step not in speeches:
            request = self.recording.replayed(self.request, state)
            speeches[self.step] = Speech(self.step, request, runtime)
        speech = speeches[self.step]
        text = await (speech.whole() if self.until is None else speech.first(self.until))
        return {"replies": {self.step: text}}


def needed(call: Call, wave: Sequence[Call]) -> int:
    """How many characters of this call's reply the wave had waited for, in our run."""
    if any(call.ended and call.ended <= each.started for each in wave):
        return len(call.reply)
    return max(read_up_to(each, call) for each in wave)


def waves(calls: Sequence[Call]) -> list[list[Call]]:
    """Calls that began together, having waited for the same things."""
    found = [[calls[0]]]
    for number, call in enumerate(calls[1:], 1):
        if any(needed(each, [call]) > needed(each, found[-1]) for each in calls[:number]):
            found.append([])
        found[-1].append(call)
    return found


def graph(calls: Sequence[Call], brief: str) -> Graph:
    builder, before = StateGraph(State, context_schema=Context), list[str]()
    for number, nodes in enumerate(supersteps(calls, brief)):
        names = [f"{number} {node.step}" for node in nodes]
        for name, node in zip(names, nodes, strict=True):
            builder.add_node(name, node.speak)
            follow(builder, before, name)
        before = names
    return builder


def supersteps(calls: Sequence[Call], brief: str) -> Iterator[list[Node]]:
    places = {
        stamp[0]: (_step(call), slice(*stamp.span()))
        for call in calls
        for stamp in STAMP.finditer(call.reply)
    }
    recording, planned, unfinished = Recording(brief, places), waves(calls), list[Call]()
    for wave, following in zip(planned, [*planned[1:], []], strict=True):
        nodes, speaking, unfinished = [], unfinished + wave, []
        for call in speaking:
            until = None
            if following and needed(call, following) < len(call.reply):
                until = needed(call, following)
                unfinished.append(call)
            nodes.append(Node(_step(call), json.dumps(call.body), until, recording))
        yield nodes


def _step(call: Call) -> str:
    return fairness.reply_to(call, REPLIES).title

"""A run's shared state. Each step keeps its own writes, so a retry or a fork needs no undoing."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, JsonValue

from apps.core.errors import Refusal
from apps.runs.models import Run, StepStatus
from apps.runs.recipes import Recipe

WRITES = "state_writes"
MOST_CHARACTERS = 8_000
MOST_KEYS = 50
DEEPEST = 6


class StateWrite(BaseModel, frozen=True):
    step: str
    agent: str
    key: str
    value: JsonValue = Field(description="Null removes the key.")
    merge: bool = Field(description="Merged into the key's value, rather than replacing it.")


@dataclass(frozen=True)
class State:
    """The first write made version 1."""

    history: tuple[StateWrite, ...] = ()

    @property
    def version(self) -> int:
        return len(self.history)

    @property
    def values(self) -> dict[str, JsonValue]:
        values: dict[str, JsonValue] = {}
        for write in self.history:
            old = values.pop(write.key, None)
            if write.value is not None:
                values[write.key] = merged(old, write.value) if write.merge else write.value
        return values

    def as_text(self) -> str:
        return as_json(self.values)

    def after(self, *writes: StateWrite) -> State:
        return State((*self.history, *writes))

    def check(self, write: StateWrite, beside: Sequence[State] = ()) -> None:
        """`beside` is what each other step wrote, which takes room too. Shrinking is allowed."""
        grown = self.after(write)
        keys = MOST_KEYS - sum(len(each.values) for each in beside)
        characters = MOST_CHARACTERS - sum(len(each.as_text()) for each in beside)
        if _deeper_than(write.value, DEEPEST):
            problem = f"A value may nest {DEEPEST} levels deep. Flatten it."
        elif len(grown.values) > max(keys, len(self.values)):
            problem = f"The shared state holds {MOST_KEYS} keys. Set one to null first."
        elif len(grown.as_text()) > max(characters, len(self.as_text())):
            problem = f"The shared state holds {MOST_CHARACTERS:,} characters. Write less."
        else:
            return
        raise Refusal(problem, code="state_too_large", status=422)


def merged(old: JsonValue, new: JsonValue) -> JsonValue:
    """Objects merge by key at every depth, where null removes a key. All else is replaced."""
    if not isinstance(new, dict):
        return new
    kept = old if isinstance(old, dict) else {}
    changed = {key: merged(kept.get(key), value) for key, value in new.items()}
    return {k: v for k, v in (kept | changed).items() if v is not None or k not in changed}


def as_json(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False)


def written_by(recipe: Recipe, data_by_step: Mapping[str, Mapping[str, Any]]) -> State:
    """A step writes after those it builds on. Other ties go by the recipe, never by the clock."""
    writers = [spec for spec in recipe.steps if WRITES in data_by_step.get(spec.key, ())]
    writers.sort(key=lambda spec: len(recipe.ancestors(spec)))
    writes: Iterable[object] = (w for spec in writers for w in data_by_step[spec.key][WRITES])
    return State(tuple(map(StateWrite.model_validate, writes)))


def state_of(run: Run) -> State:
    finished = run.steps.filter(status=StepStatus.COMPLETED).defer("text")
    return written_by(run.snapshot.recipe, {step.key: step.data for step in finished})


def _deeper_than(value: JsonValue, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(each, levels - 1) for each in inner)

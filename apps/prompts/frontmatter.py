"""Reads a prompt: YAML front matter between two `---` lines, then a Markdown body."""

import re
from typing import Any

import pydantic
import yaml

from apps.core.errors import Refusal

MAX_CHARACTERS = 50_000
MAX_FRONT_MATTER_CHARACTERS = 10_000
MAX_DEPTH = 8

_RULE = re.compile(r"^---[ \t]*$", re.MULTILINE)


class InvalidPrompt(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(message, code="invalid", status=422)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The front matter's fields, and the body."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidPrompt(f"The prompt is longer than {MAX_CHARACTERS:,} characters.")
    before, *parts = _RULE.split(text, maxsplit=2)
    if before.strip() or not parts:
        raise InvalidPrompt("Line 1: begin with a line of ---, then the front matter.")
    if len(parts) == 1:
        raise InvalidPrompt("The front matter never ends. Close it with a line of ---.")
    head, body = parts
    if not body.strip():
        raise InvalidPrompt("The prompt is empty. Write it below the second line of ---.")
    return _fields(before + head), body.strip()  # `before` keeps line numbers those of the file


def validated[Model: pydantic.BaseModel](model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except pydantic.ValidationError as invalid:
        faults = (f"Field “{fault['loc'][0]}”: {fault['msg']}." for fault in invalid.errors()[:5])
        raise InvalidPrompt(" ".join(faults)) from None


def _fields(source: str) -> dict[str, Any]:
    if len(source) > MAX_FRONT_MATTER_CHARACTERS:
        limit = f"{MAX_FRONT_MATTER_CHARACTERS:,}"
        raise InvalidPrompt(f"The front matter is longer than {limit} characters.")
    try:
        fields = yaml.load(source, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise InvalidPrompt(f"Line {mark.line + 1 if mark else 1}: {error.problem}.") from None
    except yaml.reader.ReaderError as error:
        line = source.count("\n", 0, error.position) + 1
        raise InvalidPrompt(f"Line {line}: remove the control character.") from None
    if not isinstance(fields, dict):
        raise InvalidPrompt("Line 2: the front matter must be lines of “field: value”.")
    return {name: value for name, value in fields.items() if value != ""}


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, for the model to type, so that `no` stays a word.

    It refuses what would let a few lines fill the memory or the stack, or hide a field.
    """

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if isinstance(event, yaml.AliasEvent):
            raise _fault("aliases are not allowed, so write the value out", event)
        if self.depth == MAX_DEPTH:
            raise _fault(f"nested more than {MAX_DEPTH} deep", event)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise _fault(f"“{key.value}” is given twice", key)
            seen.add(key.value)
        return mapping


def _fault(problem: str, place: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=place.start_mark)

"""Reads a recipe's YAML or JSON into plain values, and remembers the line of each."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import yaml

from apps.core.errors import Refusal
from apps.runs.recipes import references

MAX_LENGTH = 60_000
MAX_DEPTH = 12
# With every alias written out.
MAX_EXPANDED_LENGTH = 4 * MAX_LENGTH

Path = tuple[str | int, ...]


@dataclass(frozen=True, order=True)
class Fault:
    line: int
    message: str

    def __str__(self) -> str:
        return f"Line {self.line}: {self.message}"


class InvalidRecipe(Refusal):
    MOST_SHOWN = 10

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = sorted(set(faults))[: self.MOST_SHOWN]
        super().__init__(" ".join(map(str, self.faults)), code="bad_recipe", status=422)

    def of(self, recipe_id: str) -> Refusal:
        """For someone who asked to run the recipe, and did not just write it."""
        return Refusal(f"The recipe {recipe_id} is invalid. {self}", code=self.code, status=409)


class Lines(dict[Path, int]):
    def fault(self, path: Path, message: str) -> Fault:
        """At the line of the path, or of the nearest thing around it that was written."""
        around = (path[:length] for length in range(len(path), 0, -1))
        return Fault(next((self[each] for each in around if each in self), 1), message)


def values_in(text: str) -> tuple[Any, Lines]:
    """Every scalar stays text, so `no` and `1.10` mean what they say. Nulls are left out."""
    if len(text) > MAX_LENGTH:
        _refuse(1, f"A recipe may have {MAX_LENGTH:,} characters, and this has {len(text):,}.")
    text = text.removeprefix("\ufeff")
    if "\ufffd" in text:
        _refuse(text.count("\n", 0, text.index("\ufffd")) + 1, "Save the recipe as UTF-8.")
    walk = _Walk()
    try:
        if text.lstrip().startswith("{"):
            text = _json_as_yaml(text)
        root = yaml.compose(text, _Loader)
    except json.JSONDecodeError as error:
        _refuse(error.lineno, f"This is not valid JSON: {error.msg.lower()}.")
    except yaml.reader.ReaderError as error:
        _refuse(text.count("\n", 0, error.position) + 1, "Remove the control character.")
    except yaml.MarkedYAMLError as error:
        raise InvalidRecipe([_syntax_fault(error)]) from None
    except ValueError, OverflowError, RecursionError:
        _refuse(1, "A number, an escape or the nesting is too large to read.")
    return root and walk.value(root, ()), walk.lines


def _json_as_yaml(text: str) -> str:
    """Valid JSON is YAML, but for its tabs, which can only be space between values."""
    json.loads(text)
    return text.replace("\t", " ")


def _syntax_fault(error: yaml.MarkedYAMLError) -> Fault:
    problem = error.problem or ""
    unclosed = "flow" in (error.context or "") or "end of stream" in problem or "':'" in problem
    mark = (unclosed and error.context_mark) or error.problem_mark
    if "'\\t'" in problem:
        problem = "indent with spaces, not tabs"
    elif "'`'" in problem:
        problem = "remove the ``` lines around it, and quote text that begins with `"
    elif "mapping values" in problem:
        problem = "check the indentation and for no-break spaces, and quote text that holds a colon"
    return Fault(mark.line + 1 if mark else 1, f"This is not valid YAML: {problem}.")


class _Loader(yaml.SafeLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            _refuse(self.line + 1, f"Values may be nested {MAX_DEPTH} deep.")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class _Walk:
    def __init__(self) -> None:
        self.lines = Lines()
        self._length = 0

    def value(self, node: yaml.Node, path: Path, depth: int = 0) -> Any:
        self._length += 1 + len(node.value)
        if self._length > MAX_EXPANDED_LENGTH or depth > MAX_DEPTH:
            _refuse(_line(node), "Its aliases make this recipe too large.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            self.lines |= {(*path, n): _line(item) for n, item in enumerate(node.value)}
            return [self.value(item, (*path, n), depth + 1) for n, item in enumerate(node.value)]
        if getattr(node, "style", "") == "|":
            self._note_references(node, path)
        return _text(node)

    def _note_references(self, block: yaml.Node, path: Path) -> None:
        for line, text in enumerate(block.value.split("\n"), _line(block) + 1):
            for name in references.names_in(text):
                self.lines.setdefault((*path, references.written(name)), line)

    def _mapping(self, node: yaml.Node, path: Path, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, yaml.Node] = {}
        lines = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                _refuse(_line(key), "Put a value that begins with {{ in quotes.")
            if (name := _text(key)) in own:
                _refuse(_line(key), f"`{name}` is given twice.")
            if name != "<<":
                own[name], lines[(*path, name)] = value, _line(key)
            elif isinstance(value, yaml.MappingNode):
                merged |= self.value(value, path, depth)
            else:
                _refuse(_line(key), "`<<` takes one alias, such as `*step`.")
        self.lines |= lines
        given = {name: value for name, value in own.items() if not value.tag.endswith(":null")}
        return merged | {name: self.value(v, (*path, name), depth) for name, v in given.items()}


def _text(node: yaml.Node) -> str:
    try:
        # JSON writes an emoji as two escapes, which YAML reads as two halves.
        return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        _refuse(_line(node), "This holds half of a character.")


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _refuse(line: int, message: str) -> NoReturn:
    raise InvalidRecipe([Fault(line, message)]) from None

"""A tool's schema in the forms that providers take, without changing what the tool accepts."""

import json
from functools import lru_cache

from apps.providers import schemas
from apps.providers.schemas import Json
from apps.providers.types import ToolSpec

MAX_NODES = 200
MAX_DEPTH = 8
UNIONS = ("anyOf", "oneOf", "allOf")
SCALARS = ("string", "number", "integer", "boolean", "null")
UNDERSTOOD = (
    schemas.STRUCTURE
    | schemas.ITEM_BOUNDS
    | schemas.NUMBER_BOUNDS
    | schemas.UNSAID
    | {"properties", "items", "anyOf", "$defs", "$schema", "examples"}
    | {"minLength", "maxLength", "pattern", "format"}
)


class Loose(Exception):
    """Closing this schema would forbid something that it allows."""


def offered(tool: ToolSpec) -> tuple[Json, bool]:
    """The schema to send, and whether it is strict."""
    closed = _closed(tool.schema_text)
    return closed or as_given(tool), closed is not None


def as_given(tool: ToolSpec) -> Json:
    """A union at the top gets the whole request refused, so it is put into words."""
    schema: Json = {"type": "object", "properties": {}} | tool.parameters
    if unions := {name: schema.pop(name) for name in UNIONS if name in schema}:
        rule = f"The arguments must also follow: {json.dumps(unions, ensure_ascii=False)}"
        schema["description"] = f"{schema.get('description', '')} {rule}".lstrip()
    return schema


@lru_cache(maxsize=512)
def _closed(text: str) -> Json | None:
    """The strict form of a schema, if it has one."""
    schema = json.loads(text)
    definitions = schema.get("$defs", {})
    try:
        _visit(schema, definitions, [], 0)
        closed = schemas.adapted(schema, definitions, schemas.STRUCTURE, say_defaults=True)
    except Loose, LookupError, TypeError, AttributeError:  # remote servers send anything
        return None
    return closed if closed.get("type") == "object" else None


def _visit(node: Json, definitions: Json, nodes: list[Json], depth: int) -> None:
    nodes.append(node)
    if depth > MAX_DEPTH or len(nodes) > MAX_NODES or not node.keys() <= UNDERSTOOD:
        raise Loose  # recursion ends here too
    for child in _children(node, definitions):
        _visit(child, definitions, nodes, depth + 1)
    if not depth:  # a definition that nothing uses is still sent
        for name in definitions.keys() - {n.get("$ref", "").rpartition("/")[2] for n in nodes}:
            _visit(definitions[name], definitions, nodes, 1)


def _children(node: Json, definitions: Json) -> list[Json]:
    match node:
        case {"$ref": reference}:
            return [definitions[reference.removeprefix("#/$defs/")]]
        case {"anyOf": _, "type": _}:
            raise Loose
        case {"anyOf": options}:
            return list(options)
        case {"type": "array", "items": items}:
            return [items]
        case {"type": "object", "properties": fields} if not node.get("additionalProperties"):
            # Strict mode requires every field, which is harmless only where a default can be sent.
            optional = fields.keys() - set(node.get("required", ()))
            if all("default" in fields[name] for name in optional):
                return list(fields.values())
        case {"type": kind} if kind in SCALARS:
            return []
    raise Loose

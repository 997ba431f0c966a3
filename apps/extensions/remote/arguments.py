"""Checks arguments against a server's schema, in a child: its patterns may never finish."""

import asyncio
from itertools import islice
from typing import Any

from apps.core.errors import Invalid
from apps.core.processes import Pool

SECONDS = 15

# Its own, so that a check never waits behind a long export.
_pool = Pool(size=2, idle_seconds=60)


async def check(schema: dict[str, Any], arguments: dict[str, Any]) -> None:
    if faults := await asyncio.to_thread(_pool.run, faults_in, schema, arguments, timeout=SECONDS):
        raise Invalid(" ".join(faults))


def faults_in(schema: dict[str, Any], arguments: dict[str, Any]) -> list[str]:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    dialect = validators.validator_for(schema, default=Draft202012Validator)
    try:
        dialect.check_schema(schema)
        # With no registry of ours, the validator would download what a $ref names.
        errors = dialect(schema, registry=Registry()).iter_errors(arguments)
        return [f"{error.json_path}: {error.message[:300]}." for error in islice(errors, 5)]
    except SchemaError, Unresolvable, RecursionError:
        return ["The server’s schema for this tool is invalid or refers to another document."]

"""Finds the prompt in force: a team's text, else the operator's, an extension's or our own file.

Files are read at every look-up and parsed once for each content. So an edit is live at once in
every process, with nothing to invalidate.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from apps.accounts.models import Team
from apps.core.compiling import compiled
from apps.core.errors import Refusal
from apps.files.text import decode
from apps.prompts.frontmatter import MAX_CHARACTERS, InvalidPrompt
from apps.prompts.models import PromptOverride

logger = logging.getLogger(__name__)

MAX_BYTES = 4 * MAX_CHARACTERS


class Layer(StrEnum):
    CUSTOM = "custom"
    TEAM = "team"
    OPERATOR = "operator"
    EXTENSION = "extension"
    PACKAGED = "packaged"


WHOSE = {
    Layer.CUSTOM: "team’s",
    Layer.TEAM: "team’s",
    Layer.OPERATOR: "operator’s",
    Layer.EXTENSION: "extension’s",
}


@dataclass(frozen=True)
class Fault:
    """Why a prompt is not used. `file` is relative, since every team reads this."""

    layer: Layer
    file: str
    message: str

    @property
    def name(self) -> str:
        return Path(self.file).stem

    def __str__(self) -> str:
        return f"The {WHOSE.get(self.layer, self.layer)} {self.file} is not used. {self.message}"


@dataclass(frozen=True)
class Version[T]:
    value: T
    text: str
    layer: Layer
    outdated: bool = False  # the last good text of a file that is now broken


@dataclass(frozen=True)
class Contents[T]:
    prompts: dict[str, Version[T]]
    faults: list[Fault]


class Folder[T]:
    """One folder of prompt files. `parse(name, text)` gives a value or raises a Refusal."""

    def __init__(
        self, name: str, parse: Callable[[str, str], T], *, keep_last_good: bool = True
    ) -> None:
        self.name = name
        self.parse = parse
        self.extension_roots: list[Path] = []
        self._keep_last_good = keep_last_good
        self._last_good: dict[Path, Version[T]] = {}
        self._read = lru_cache(maxsize=256)(self._read_afresh)

    def load(self, team: Team | None = None) -> Contents[T]:
        found = self._files()
        for name, text, custom in _overrides(team.pk, self.name) if team else ():
            if custom or name in found.prompts:
                layer = Layer.CUSTOM if custom else Layer.TEAM
                _add(found, name, self._read(layer, name, text.encode()))
        return found

    def _files(self) -> Contents[T]:
        found: Contents[T] = Contents({}, [])
        roots = [
            (Layer.PACKAGED, settings.PROMPTS_DIR),
            *((Layer.EXTENSION, root) for root in self.extension_roots),
            (Layer.OPERATOR, settings.HOME / "prompts"),
        ]
        for layer, root in roots:
            for path in sorted((root / self.name).glob("[!.]*.md")):
                result = self._read_file(layer, path)
                _add(found, path.stem, result)
                if isinstance(result, Fault) and path in self._last_good:
                    found.prompts.setdefault(path.stem, self._last_good[path])
                elif isinstance(result, Version) and self._keep_last_good:
                    self._last_good[path] = replace(result, outdated=True)
        return found

    def _read_file(self, layer: Layer, path: Path) -> Version[T] | Fault:
        try:
            with path.open("rb") as file:
                return self._read(layer, path.stem, file.read(MAX_BYTES + 1))
        except OSError as error:
            return self._fault(layer, path.stem, f"It cannot be read: {error.strerror}.")

    def _read_afresh(self, layer: Layer, name: str, data: bytes) -> Version[T] | Fault:
        try:
            if len(data) > MAX_BYTES:
                raise InvalidPrompt(f"It is larger than {MAX_BYTES:,} bytes.")
            text = decode(data)
            return Version(self.parse(name, text), text, layer)
        except Refusal as refusal:
            return self._fault(layer, name, str(refusal))

    def _fault(self, layer: Layer, name: str, message: str) -> Fault:
        fault = Fault(layer, f"{self.name}/{name}.md", message)
        _log_once(fault)
        return fault


@compiled
def _overrides(team_id: UUID, folder: str) -> QuerySet[PromptOverride, tuple[str, str, bool]]:
    overrides = PromptOverride.objects.filter(team_id=team_id, folder=folder).order_by("name")
    return overrides.values_list("name", "text", "custom")


def _add[T](found: Contents[T], name: str, result: Version[T] | Fault) -> None:
    if isinstance(result, Fault):
        found.faults.append(result)
    else:
        found.prompts[name] = result


@lru_cache(maxsize=256)
def _log_once(fault: Fault) -> None:
    logger.warning("%s", fault)

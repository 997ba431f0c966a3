"""What a command works with. Its parts are imported on first use, so that `--help` is quick."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from commandcenter.cli.exits import Stop

if TYPE_CHECKING:
    from commandcenter.cli.client import Client, Json
    from commandcenter.cli.following import Follower
    from commandcenter.cli.screen import Screen

MAX_PIPED_BYTES = 5 * 2**20
MAX_INLINE_CHARACTERS = 90_000
MAX_FILE_BYTES = 32 * 2**20
LISTS = {
    "task": ("/tasks", "ai runs list"),
    "action": ("/actions", "ai actions list"),
    "draft": ("/mail/drafts", "ai email list --folder drafts"),
}


@dataclass
class Session:
    as_json: bool = False
    max_cost: float | None = None
    files: list[Path] | None = None
    events: bool = False

    def __post_init__(self) -> None:
        if self.as_json and self.events:
            raise Stop("Choose --json or --events.")

    @cached_property
    def api(self) -> Client:
        from commandcenter.cli import client, credentials

        return client.Client(credentials.current())

    @cached_property
    def screen(self) -> Screen:
        from commandcenter.cli.screen import Screen

        return Screen(self.as_json)

    def follower(self) -> Follower:
        from commandcenter.cli.following import Follower

        return Follower(self.api, self.screen, events=self.events)

    def follow(self, start: Callable[[], Json]) -> NoReturn:
        raise typer.Exit(self.follower().follow(start))

    def run(self, path: str, words: str, material: str = "", **fields: Any) -> NoReturn:
        """Start a task and see it through. Long material goes as a file."""
        file_ids = [*fields.pop("fileIds", ()), *self.upload(self.files or ())]
        if len(material) > MAX_INLINE_CHARACTERS:
            file_ids.append(self._upload("input.txt", material.encode()))
            material = "The text is in the attached input.txt."
        text = "\n\n".join(filter(None, [words, material]))
        options = {"maxCost": self.max_cost, **fields.get("options", {})}
        fields |= {"input": text, "fileIds": file_ids, "options": options}
        self.follow(lambda: self.api.post(path, **fields))

    def ask(self, path: str, words: list[str] | None, **fields: Any) -> NoReturn:
        """Run what the arguments and standard input say between them."""
        said, material = " ".join(words or ()).strip(), self.material()
        if not (said or material):
            raise Stop("Say what you want, as an argument or on standard input.")
        self.run(path, said, material, **fields)

    def material(self) -> str:
        """Standard input, for an agent to read. Git's diffs take in secrets that nobody chose."""
        text = piped()
        if "\ndiff --git " not in f"\n{text}":
            return text
        from commandcenter.cli import projects

        text, left_out = projects.sift_diff(text)
        projects.tell_left_out(self.screen, left_out)
        return text

    def upload(self, paths: Iterable[Path]) -> list[str]:
        return [self._attach(path) for path in paths]

    def review(self, action: Json) -> NoReturn:
        from commandcenter.cli import actions

        action = actions.review(self.api, self.screen, action)
        if self.as_json:
            self.screen.json(action)
        raise typer.Exit(actions.status_of(action))

    def find(self, kind: str, reference: str) -> str:
        """The id of a task, an action or a draft, from the whole of it, its start, or `last`."""
        from uuid import UUID

        if len(reference) == 36:
            try:
                return str(UUID(reference))
            except ValueError:
                raise Stop(f"{reference} is not an id.") from None
        path, command = LISTS[kind]
        ids = (str(item[f"{kind}Id"]) for item in self.api.every(path))
        if reference == "last":
            found = [newest] if (newest := next(ids, "")) else []
        else:
            found = [each for each in ids if reference and each.startswith(reference.lower())]
        if len(found) != 1:
            how_many = "More than one id" if found else "Nothing"
            raise Stop(f"{how_many} matches {reference!r}. See `{command}`.")
        return found[0]

    def _attach(self, path: Path) -> str:
        if path.is_dir():
            from commandcenter.cli import projects

            return projects.send(self.api, self.screen, path)
        with path.open("rb") as file:
            if len(data := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
                raise Stop(f"{path} is over {MAX_FILE_BYTES >> 20} MB. Attach a part of it.")
        return self._upload(path.name, data)

    def _upload(self, name: str, data: bytes) -> str:
        return str(self.api.call("POST", "/files", files={"file": (name, data)})["fileId"])


def piped() -> str:
    if sys.stdin.isatty() or not (data := sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)):
        return ""
    if len(data) > MAX_PIPED_BYTES:
        raise Stop(f"Standard input is over {MAX_PIPED_BYTES >> 20} MB. Attach it with --file.")
    from apps.core.errors import Refusal
    from apps.files.text import decoded

    try:
        return decoded(data).text.strip("\n")
    except Refusal:
        raise Stop("Standard input is not text. Attach the file with --file.") from None

"""Reads from GitHub's REST API, and says in plain words why it could not."""

import math
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from django.conf import settings
from pydantic import BaseModel, TypeAdapter, ValidationError

from apps.core import http
from apps.core.errors import Refusal

if TYPE_CHECKING:
    from aiohttp import ClientResponse


HEADERS = {
    "Accept": "application/vnd.github+json",
    "X-GitHub-Api-Version": "2022-11-28",
    "User-Agent": "command-center",
}
SECONDS = 30
FILES_A_PAGE = 50
# GitHub lists no more of a pull request's files than this.
MAX_FILES = 3000
SETTINGS = "Settings → GitHub"


class Account(BaseModel):
    login: str


class Branch(BaseModel):
    label: str
    sha: str


class PullRequest(BaseModel):
    html_url: str
    title: str
    body: str | None
    state: str
    merged: bool
    user: Account | None
    head: Branch
    base: Branch
    changed_files: int
    additions: int
    deletions: int


class ChangedFile(BaseModel):
    filename: str
    status: str
    previous_filename: str | None = None
    # Missing for a binary file, a bare rename, or a diff that GitHub finds too large.
    patch: str | None = None


class Signature(BaseModel):
    name: str
    date: datetime


class CommitDetails(BaseModel):
    message: str
    author: Signature
    committer: Signature


class Commit(BaseModel):
    sha: str
    html_url: str
    commit: CommitDetails


class Repository:
    def __init__(self, name: str, token: str) -> None:
        self.name, self._token = name, token

    async def pull_request(self, number: int) -> PullRequest:
        return (await self._get(f"pulls/{number}", PullRequest, {}))[0]

    async def changed_files(self, number: int, page: int) -> tuple[list[ChangedFile], bool]:
        query = {"per_page": FILES_A_PAGE, "page": page}
        return await self._get(f"pulls/{number}/files", list[ChangedFile], query)

    async def commits(
        self, since: datetime, until: datetime, branch: str, page: int
    ) -> tuple[list[Commit], bool]:
        query = {"since": _stamp(since), "until": _stamp(until), "per_page": 100, "page": page}
        return await self._get("commits", list[Commit], query | ({"sha": branch} if branch else {}))

    async def _get[T](
        self, path: str, shape: type[T], query: Mapping[str, object]
    ) -> tuple[T, bool]:
        """The answer, and whether another page follows it."""
        import aiohttp

        url = f"{settings.GITHUB_API_URL}/repos/{self.name}/{path}"
        headers = HEADERS | ({"Authorization": f"Bearer {self._token}"} if self._token else {})
        params = {name: str(value) for name, value in query.items()}
        timeout = aiohttp.ClientTimeout(SECONDS)
        try:
            # The operator chose the address, and GitHub Enterprise is often on a private one.
            async with (
                http.session(http.Reach.ANY) as session,
                session.get(url, params=params, headers=headers, timeout=timeout) as response,
            ):
                body = await response.read()
        except aiohttp.ClientError, TimeoutError:
            raise Refusal("GitHub could not be reached. Try again in a minute.") from None
        if response.status != 200:
            raise Refusal(self._explain(response, body, path), code="github")
        try:
            return TypeAdapter(shape).validate_json(body), "next" in response.links
        except ValidationError:
            message = "The answer was not GitHub's. Ask the operator to check GITHUB_API_URL."
            raise Refusal(message, code="github") from None

    def _explain(self, response: ClientResponse, body: bytes, path: str) -> str:
        status = response.status
        if status == 429 or (status == 403 and b"rate limit" in body.lower()):
            remedy = "" if self._token else f" A token, under {SETTINGS}, raises the limit."
            wait = _minutes_to_wait(response.headers)
            return f"GitHub's rate limit is used up. Try again in {wait} min.{remedy}"
        if status == 401:
            return f"GitHub refused the token, which may have expired. Set one under {SETTINGS}."
        if status == 409:
            return f"{self.name} is empty: it has no commits yet."
        if status not in (403, 404):
            return f"GitHub answered with error {status}. Try again in a minute."
        what = f"pull request #{path.split('/')[1]}" if "/" in path else "such branch or repository"
        problem = f"has no {what} at" if status == 404 else "refused access to"
        remedy = (
            "that your token may read its contents and pull requests"
            if self._token
            else f"add a token under {SETTINGS} if it is private"
        )
        return f"GitHub {problem} {self.name}. Check the name, and {remedy}."


def _minutes_to_wait(headers: Mapping[str, str]) -> int:
    seconds = 60.0
    if (after := headers.get("Retry-After", "")).isdecimal():
        seconds = int(after)
    elif headers.get("X-RateLimit-Remaining") == "0":
        seconds = int(headers.get("X-RateLimit-Reset", 0)) - time.time()
    return max(1, math.ceil(seconds / 60))


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"

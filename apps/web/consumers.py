import asyncio
from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import Any

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import Http404, HttpRequest, QueryDict
from pydantic_core import to_json

from apps.accounts import scoping
from apps.accounts.models import Membership
from apps.core import db
from apps.runs import services
from apps.web import watching
from apps.web.forms import whole_number
from apps.web.timeline import Timeline
from apps.web.updates import Update, Updates


class RunConsumer(AsyncWebsocketConsumer):
    """Streams a run to its page from the event named by `?after=`, and closes when it ends.

    Each message is a list of updates, and an empty one shows life in a silence. The last says
    `ended`: the run has ended, waits or has gained steps, and the page must be read again.
    """

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # The viewer has its own subscription and database threads, so this skips the channel,
        # the dispatch and the connection check that a consumer pays for on every message.
        self.scope, self.base_send = scope, send
        self.route: Mapping[str, Any] = scope["url_route"]["kwargs"]
        await receive()
        async with asyncio.TaskGroup() as tasks:
            streaming = tasks.create_task(self._stream())
            while (await receive())["type"] != "websocket.disconnect":
                pass
            streaming.cancel()

    async def _stream(self) -> None:
        # Daphne raises Disconnected between a browser's goodbye and telling us of it.
        with suppress(Http404, Disconnected):
            timeline = await db.read(self._timeline)
            await self.accept()
            await self._relay(timeline)
        await self.close()

    async def _relay(self, timeline: Timeline) -> None:
        updates = Updates(timeline)
        opening = updates.opening()
        batches = watching.follow(self.route["run_id"], timeline.cursor(), self._still_allowed)
        async with aclosing(batches):
            async for frames in batches:
                await self._send_updates([*opening, *updates.of(frames)])
                if timeline.outgrown:
                    break
                opening = []
        await self._send_updates([{"ended": True}])

    async def _send_updates(self, updates: list[Update]) -> None:
        await self.send(to_json(updates).decode())

    def _still_allowed(self) -> bool:
        with suppress(Http404):
            return bool(self._member())
        return False

    def _member(self) -> Membership:
        """Reads the session each time, as a sign-out or a new password may have ended it."""
        request = HttpRequest()
        request.session = SessionStore(self.scope["cookies"].get(settings.SESSION_COOKIE_NAME))
        return scoping.member_of(auth.get_user(request), self.route["team"])

    def _timeline(self) -> Timeline:
        run = services.get(self._member(), self.route["run_id"])
        after = QueryDict(self.scope["query_string"]).get("after", "")
        return Timeline.replayed(run, whole_number(after))

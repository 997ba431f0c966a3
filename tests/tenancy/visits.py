"""Makes one request as one visitor, notes what it showed and changed, and undoes it."""

import json
import re
from dataclasses import dataclass
from io import BytesIO
from urllib.parse import urlencode
from uuid import UUID
from zipfile import ZipFile, is_zipfile

from asgiref.sync import async_to_sync
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client

from tests.tenancy.world import dump

WRITE = re.compile(r'(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?([a-z]\w+)')
BOOKKEEPING = {"django_session", "cache"}
# What differs between two replies that say the same: ids, and CSRF tokens.
VARIES = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[A-Za-z0-9]{64}\b")

client = Client(raise_request_exception=False)


@dataclass(frozen=True)
class Visit:
    status: int
    location: str
    text: str  # the headers, the body, and any message left for the next page
    gist: str
    added: set  # a changed row is both added and removed
    removed: set

    def shows(self, *canaries):
        return [canary for canary in canaries if canary.lower() in self.text.lower()]

    @property
    def was_audited(self):
        return any(("action", "access.denied") in row for row in self.added)


def visit(world, visitor, case, values, query=None, data=None):
    """`query` and `data` are sent on top of the probe's own."""
    written = set()

    def note_writes(execute, sql, *arguments):
        written.update(WRITE.findall(sql))
        return execute(sql, *arguments)

    with transaction.atomic():
        with connection.execute_wrapper(note_writes):
            response = _send(visitor, case, values, query or {}, data or {})
            body = _unpacked(_body(response)).decode(errors="replace")
        tables = written - BOOKKEEPING
        before, after = {row for row in world.all_rows if row[0] in tables}, dump(tables)
        transaction.set_rollback(True)

    location = response.get("Location", "")
    left = getattr(response.wsgi_request, "_messages", None)
    messages = [str(message) for message in left or []]
    text = f"{response.headers} {body} {messages}"
    gist = VARIES.sub("", f"{response.status_code} {location} {body} {messages}")
    return Visit(response.status_code, location, text, gist, after - before, before - after)


def _send(visitor, case, values, query, data):
    client.cookies.clear()
    headers = {}
    if case.is_api:
        headers = {"Authorization": f"Bearer {visitor.token}"} if visitor.token else {}
    elif visitor.session:
        client.cookies[settings.SESSION_COOKIE_NAME] = visitor.session
    url = address(case, values, **query)
    data = data | filled(case.probe.data or {}, values)
    if case.method == "GET":
        return client.get(url, headers=headers)
    if case.is_api and not any(isinstance(value, SimpleUploadedFile) for value in data.values()):
        body = json.dumps(data) if data else ""
        return client.generic(case.method, url, body, "application/json", headers=headers)
    return client.post(url, data, headers=headers)


def address(case, values, /, **query):
    return f"{case.path(values)}?{urlencode(query | filled(case.probe.query, values))}"


def filled(fields, values):
    def fill(value):
        if isinstance(value, bytes):
            return SimpleUploadedFile("upload", value)
        if isinstance(value, list):
            return list(map(fill, value))
        if isinstance(value, str):
            return re.sub(r"^{(\w+)}$", lambda match: str(values[match[1]]), value)
        return value

    return {name: fill(value) for name, value in fields.items()}


def _body(response):
    if not response.streaming:
        return response.content
    if not response.is_async:
        return response.getvalue()

    async def read():
        return b"".join([chunk async for chunk in response.streaming_content])

    return async_to_sync(read)()


def _unpacked(body):
    """A canary cannot be seen in a ZIP, which a DOCX and an XLSX are too."""
    if not is_zipfile(BytesIO(body)):
        return body
    with ZipFile(BytesIO(body)) as archive:
        return b" ".join(name.encode() + archive.read(name) for name in archive.namelist())


def ids_in(case, values):
    """The names of the rows that the request asks for by id."""
    return {name for name in case.value_names if isinstance(values.get(name), UUID)}

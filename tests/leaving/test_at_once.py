"""Removal and deletion in the middle of a run, on real servers of both kinds."""

import re
from io import BytesIO
from zipfile import ZipFile

import aiohttp
import httpx2
import pytest
from asgiref.sync import async_to_sync

from apps.accounts import services
from apps.connectors.google.scopes import Need
from commandcenter.standin import API_KEY, Rule
from tests.support.people import PASSWORD
from tests.support.streams import read_events


def submit(browser, address, **form):
    browser.get(address)
    return browser.post(address, data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def join(server, owner, email):
    """A new member's cookies, and their client of the API."""
    link = owner.post("/invitations", json={"email": email}).json()["link"]
    with httpx2.Client(base_url=server.url, timeout=60) as browser:
        submit(browser, link, name="New", password=PASSWORD)
        page = submit(browser, "/t/acme/settings/tokens/", name="Tests").text
    headers = {"Authorization": f"Bearer {re.search(r'cc_[A-Za-z0-9_-]{40,}', page)[0]}"}
    return dict(browser.cookies), httpx2.Client(
        base_url=owner.base_url, headers=headers, timeout=60
    )


def mid_run(api, standin):
    """A run whose model has said a word and will say no more, and its open stream."""
    standin.script(Rule(reply="Early and late", hold_after="Early"))
    task_id = api.post("/agents/assistant/invoke", json={"input": "Count"}).json()["taskId"]
    events = read_events(api, task_id)
    assert any(event.type == "agent_token" for event in events)
    return task_id, events


@async_to_sync
async def watch_while(act, server, cookies, task_id):
    address = f"{server.url}/t/acme/runs/{task_id}/live/"
    async with (
        aiohttp.ClientSession(cookies=cookies) as session,
        session.ws_connect(address, origin=server.url) as socket,
    ):
        await socket.receive_str()
        act()
        return [message.json() async for message in socket]


@pytest.mark.parametrize("deployment", ["founded", "founded_scaled"])
def test_streams_sockets_and_model_calls_end_with_the_seat(request, standin, deployment):
    environment = request.getfixturevalue(deployment)
    model = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": standin.url}
    server = request.getfixturevalue("serve")(**environment, **model)
    owner = server.api()
    if "REDIS_URL" in environment:
        server.add_worker()

    cookies, api = join(server, owner, "removed@example.com")
    task_id, events = mid_run(api, standin)
    assert "spend.csv" in ZipFile(BytesIO(api.get("/me/export").content)).namelist()
    seat = owner.get("/members").json()["items"][-1]["id"]
    heard = watch_while(lambda: owner.delete(f"/members/{seat}"), server, cookies, task_id)
    assert heard[-1] == [{"ended": True}]
    assert list(events)[-1].data["code"] == "owner_left"
    standin.wait_until(lambda: standin.open_streams == 0)
    assert api.get("/me").status_code == 401

    _, api = join(server, owner, "deleted@example.com")
    _, events = mid_run(api, standin)
    confirmed = {"email": "deleted@example.com", "password": PASSWORD}
    assert api.post("/me/deletion", json=confirmed).status_code == 204
    assert "task_completed" not in [event.type for event in events]
    standin.wait_until(lambda: standin.open_streams == 0)
    assert api.get("/me").status_code == 401


def test_a_removed_members_grant_is_revoked_at_google(
    google, owner, teammate, django_capture_on_commit_callbacks
):
    google.grant(teammate, Need.READ_DRIVE)
    assert google.oauth.refresh_tokens
    with django_capture_on_commit_callbacks(execute=True):
        services.remove(owner, teammate.pk)
    assert not google.oauth.refresh_tokens

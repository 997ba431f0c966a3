from unittest.mock import patch

import httpx2
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.accounts import throttle
from apps.core.errors import TooManyRequests

ME = "/api/v1/me"


def test_a_token_past_its_limit_is_told_how_long_to_wait(api, owner, settings):
    settings.API_RATE_LIMIT = 3
    eager, calm = api(owner), api(owner)
    *allowed, refused = (eager.get(ME) for _ in range(4))

    assert [each.status_code for each in allowed] == [200] * 3
    assert (refused.status_code, refused.json()["error"]["code"]) == (429, "rate_limited")
    assert calm.get(ME).status_code == 200
    with patch("time.time", return_value=throttle.time.time() + int(refused["Retry-After"])):
        assert eager.get(ME).status_code == 200


def test_counting_writes_nothing_to_the_database(api, owner):
    client = api(owner)
    client.get(ME)
    with CaptureQueriesContext(connection) as queries:
        client.get(ME)
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"]


def test_processes_share_a_count_in_redis_and_outlast_its_outage(redis, settings, monkeypatch):
    monkeypatch.setattr(throttle, "REDIS_PATIENCE_SECONDS", 30)  # a slow answer is no outage here
    settings.API_RATE_LIMIT, settings.REDIS_URL = 1, redis.url
    throttle.admit("token")
    throttle._limiter.cache_clear()  # all that this process knew
    with pytest.raises(TooManyRequests):
        throttle.admit("token")
    redis.stop()
    throttle.admit("token")


def test_mcp_and_rest_draw_on_one_allowance(founded, serve):
    server = serve(**founded, API_RATE_LIMIT="2")
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    headers = {"Authorization": f"Bearer {server.token()}", "Accept": "application/json"}
    with httpx2.Client(base_url=server.url, headers=headers, timeout=60) as client:
        assert client.post("/mcp", json=ping).status_code == 200
        assert client.get(ME).status_code == 200
        for refused in (client.post("/mcp", json=ping), client.get(ME)):
            assert (refused.status_code, refused.json()["error"]["code"]) == (429, "rate_limited")
            assert 1 <= int(refused.headers["Retry-After"]) <= 60

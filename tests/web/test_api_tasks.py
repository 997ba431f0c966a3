import pytest

from apps.runs.models import Run
from tests.support.engine import BRIEF, execute


@pytest.fixture
def call(api, owner, standin):
    client = api(owner)

    def call(method, path, body=None, **headers):
        send = getattr(client, method)
        if method == "get":
            return send(f"/api/v1{path}")
        return send(f"/api/v1{path}", body or "", content_type="application/json", headers=headers)

    return call


def test_starting_a_task_answers_with_its_plan(call):
    response = call("post", "/tasks", {"input": BRIEF, "recipe": "executive-team"})
    task = response.json()
    assert (response.status_code, task["status"]) == (202, "queued")
    assert task["streamUrl"] == f"/api/v1/tasks/{task['taskId']}/stream"
    assert {step["round"] for step in task["plan"]["steps"]} == set(range(1, 8))


def test_an_idempotency_key_starts_one_task(call):
    key = {"Idempotency-Key": "once"}
    first, second = (
        call("post", "/tasks", {"input": BRIEF, "recipe": "executive-team"}, **key).json()
        for _ in range(2)
    )
    other = call("post", "/tasks", {"input": "Something else", "recipe": "executive-team"}, **key)
    assert first["taskId"] == second["taskId"] and Run.objects.count() == 1
    assert (other.status_code, other.json()["error"]["code"]) == (409, "key_reused")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "body"),
        ({"input": " \n"}, "Write what you want"),
        ({"input": "x" * 100_001}, "Shorten it to 100,000"),
        ({"input": BRIEF, "recipe": "nope"}, "executive-team"),
        ({"input": BRIEF, "options": {"maxCost": -1}}, "cost cap must be between"),
        ({"input": BRIEF, "options": {"maxKost": 1}}, "options.maxKost"),
    ],
)
def test_a_bad_request_is_told_its_fault_and_starts_nothing(call, body, cause):
    response = call("post", "/tasks", body)
    assert response.status_code == 422 and cause in response.json()["error"]["message"]
    assert not Run.objects.exists()


def test_without_a_model_a_task_is_refused_with_the_remedy(call, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    error = call("post", "/tasks", {"input": BRIEF, "recipe": "executive-team"}).json()["error"]
    assert error["code"] == "no_model" and "Settings" in error["message"]


def test_a_task_is_stopped_resumed_renamed_and_erased(call):
    path = (
        "/tasks/"
        + call("post", "/tasks", {"input": BRIEF, "recipe": "executive-team"}).json()["taskId"]
    )
    assert call("delete", path).json()["status"] == "cancelled"
    assert call("post", f"{path}/resume").json()["status"] == "queued"
    assert call("delete", path).json()["status"] == "cancelled"
    assert call("post", f"{path}/resume", {"maxCost": 7}).status_code == 202
    task = call("patch", path, {"title": "Autumn\x07\ndrop"}).json()
    assert (task["title"], task["maxCost"]) == ("Autumn drop", 7)
    assert call("delete", f"{path}/record").status_code == 204
    assert call("get", path).status_code == 404


def test_an_agent_answers_in_markdown_for_what_the_provider_billed(transactional_db, call, standin):
    task_id = call("post", "/agents/cmo/invoke", {"input": "Name the drop"}).json()["taskId"]
    run = execute(Run.objects.get())
    task = call("get", f"/tasks/{task_id}").json()
    assert (task["status"], task["error"]) == ("completed", None)
    assert task["result"].strip() == run.steps.get().text.strip() != ""
    assert task["cost"] == pytest.approx(float(standin.calls[0].cost))


def test_the_list_is_paged_in_a_fixed_number_of_queries(call, django_assert_max_num_queries):
    for number in range(5):
        call("post", "/tasks", {"input": f"Plan {number}", "recipe": "executive-team"})
    with django_assert_max_num_queries(4):
        page = call("get", "/tasks?limit=3&offset=1&status=queued&q=plan").json()
    assert [task["title"] for task in page["items"]] == ["Plan 3", "Plan 2", "Plan 1"]
    assert page["count"] == 5


def test_a_search_counts_only_one_past_the_page(call):
    for number in range(4):
        call("post", "/tasks", {"input": f"Plan {number}", "recipe": "executive-team"})
    pages = [call("get", f"/tasks?q=plan&limit=1&offset={n}").json() for n in (0, 1, 3, 9)]
    assert [page["count"] for page in pages] == [2, 3, 4, 4]
    assert call("get", "/tasks?limit=1").json()["count"] == 4

from commandcenter.standin import API_KEY
from tests.support.server import wait_for


def test_workers_send_once_and_one_killed_in_mid_send_leaves_it_uncertain(
    founded_scaled, serve, standin, smtp
):
    model = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": standin.url}
    server = serve(**founded_scaled, **model, EMAIL_URL=smtp.url)
    api, doomed = server.api(), server.add_worker()
    task = "/tasks/" + api.post("/agents/cmo/invoke", json={"input": "Name it"}).json()["taskId"]
    wait_for(lambda: api.get(task).json()["status"] == "completed")

    def confirmed_twice():
        mail = {"to": ["ana@example.com"], "format": "docx"}
        action = "/actions/" + api.post(f"{task}/email", json=mail).json()["actionId"]
        assert [api.post(f"{action}/confirm").status_code for _ in range(2)] == [200, 200]
        return action

    smtp.answering.clear()
    interrupted = confirmed_twice()
    wait_for(lambda: smtp.mails)
    doomed.kill()
    server.add_worker(), server.add_worker()
    slow = confirmed_twice()
    wait_for(lambda: len(smtp.mails) == 2)
    wait_for(lambda: api.get(interrupted).json()["status"] == "uncertain", 60)
    assert api.get(slow).json()["status"] == "sending"
    smtp.answering.set()

    wait_for(lambda: api.get(slow).json()["status"] == "sent")
    assert api.post(f"{interrupted}/confirm").status_code == 409
    assert len({mail["Message-ID"] for mail in smtp.mails}) == len(smtp.mails) == 2

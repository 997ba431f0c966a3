from apps.providers import breakers
from apps.providers.models import LONG_AGO, Breaker
from apps.runs import recipes, services
from apps.runs.models import Run
from commandcenter.standin import Rule
from tests.support.bindings import bind
from tests.support.engine import execute


def test_an_agents_probe_that_died_with_its_worker_is_made_again(
    transactional_db, owner, standin, monkeypatch
):
    bind(owner, provider="anthropic", fallback_agent="sales")
    circuit = breakers.of_agent(owner.team_id, "cmo")
    Breaker.objects.create(**vars(circuit), retry_at=LONG_AGO)
    run = services.start(owner, "Who buys?", recipes.solo("cmo", "CMO"))
    with monkeypatch.context() as dying:  # it leaves no word of how its probe ended
        dying.setattr(breakers.Circuit, "answer_failed", lambda *_: None)
        standin.script(Rule(fault="refusal", times=2))
        assert execute(run).status == "failed"
    assert circuit.blocked().probing

    services.resume(owner, run.pk)
    assert execute(Run.objects.get()).status == "completed"
    assert "You are the CMO" in standin.calls[-1].text and circuit.blocked() is None

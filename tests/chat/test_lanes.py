from datetime import timedelta
from decimal import Decimal

import pytest
from django.conf import settings as conf
from django.utils import timezone

from apps.brand import business
from apps.chat import facts, services
from apps.chat.notes import JUDGEMENT
from apps.core.errors import Refusal
from apps.runs import demo
from apps.runs import services as runs
from apps.runs.models import Run, Wording
from apps.strategy import record, whatif
from commandcenter.standin import Rule, load_rules
from tests.support.engine import BRIEF, execute


def earlier_run(member, title, days_ago=0):
    run = execute(runs.start(member, title, runs.agent_recipe(member, "cmo")))
    Run.objects.filter(pk=run.pk).update(created_at=timezone.now() - timedelta(days_ago))
    return run


def play_the_demo(standin):
    standin.script(*load_rules(*(conf.FIXTURES_DIR / "demo").glob("script*.yaml")))


def test_the_demos_samples_play_from_the_chat_and_others_are_refused(chat, settings, image_standin):
    settings.DEMO = True
    play_the_demo(chat.standin)
    for recipe, (sample,) in demo.samples().items():
        run = chat.say(sample).run
        assert (run.recipe, run.status, run.brief) == (recipe, "completed", sample)
    with pytest.raises(Refusal, match="scripted"):
        chat.say("Plan a podcast")


def test_a_team_run_follows_one_call_and_can_be_forked(chat, owner):
    play_the_demo(chat.standin)
    run = chat.say(BRIEF).run
    [briefing] = [call for call in chat.standin.calls[1:3] if "task: Brief for" in call.text]
    assert "timeline: in eight weeks" in briefing.text
    assert list(runs.history(owner, query="hoodies")) == [run]
    assert run.budget.cap == run.snapshot.recipe.max_cost
    fork = execute(whatif.fork(owner, run.pk, figures={"tee_price": Decimal(40)}))
    assert (fork.status, len(chat.triage_calls)) == ("completed", 1)
    assert "chief of staff" not in record.compose(fork).markdown()


def test_nothing_is_asked_twice_and_the_brief_holds_only_the_founders_words(chat):
    invented = {"goal": "Launch hoodies", "budget": "$9,999"}
    turn = chat.say("Launch hoodies", "launch", slots=invented, brief={"goal": "Spend $9,999"})
    assert [question.slot for question in turn.questions] == ["budget", "timeline"]
    turn = chat.say("$6,000", "launch", slots={"budget": "$6,000"})
    assert (turn.message.number, turn.run.status) == (1, "completed")
    assert turn.run.brief == "Launch hoodies\n\n$6,000"
    assert chat.say("Now schedule it", "roadmap").run.status == "completed"
    assert "$6,000" in chat.say("Redo the whole plan", "launch").run.brief


def test_the_profile_fills_slots_and_judgement_costs_no_call(chat, owner):
    business.update(owner, sells="Hoodies")
    turn = chat.say("Position us", "marketing")
    assert [question.slot for question in turn.questions] == ["audience"]
    assert chat.say(JUDGEMENT).run.status == "completed"
    assert len(chat.triage_calls) == 1


def test_a_failed_triage_keeps_the_message_and_offers_the_lanes(chat, owner):
    chat.standin.script(Rule(when="Classify", fault="refusal"))
    turn = chat.say("Position us")
    assert "agent:cmo" in [choice.route for choice in turn.offered]
    turn = chat.settled(services.reroute(owner, turn.message, "agent:cmo"))
    assert (turn.run.brief, turn.run.status, turn.chip.lane) == ("Position us", "completed", "B")


def test_without_its_preamble_triage_calls_no_model(chat, settings):
    (settings.HOME / "prompts" / "triage").mkdir(parents=True, exist_ok=True)
    emptied = settings.HOME / "prompts" / "triage" / "preamble.md"
    emptied.write_text("")
    try:
        assert chat.say("Hello").offered
    finally:
        emptied.unlink()
    assert not chat.standin.calls


def test_chat_stays_out_of_titles_the_index_and_the_runs_page(chat, owner):
    assert chat.say("Hi zebra", "small_talk", reply="Hello!").reply == "Hello!"
    chat.standin.script(Rule(when="Your task: CMO", reply="Sell to okapis."))
    chat.say("/cmo Who buys zebra prints?")
    assert len(chat.standin.calls) == 2
    assert {run.title for run in Run.objects.all()} == {"Chat", "CMO"}
    assert not (Wording.objects.exists() or runs.history(owner).exists())
    assert len(services.conversations(owner, "ZEBRA okapi")) == 1
    assert len(services.conversations(owner, "zebra giraffe")) == 0
    services.delete(owner, chat.conversation)
    assert not Run.objects.exists()


def test_the_next_specialist_gets_the_report_compressed(chat):
    report = "## Market\n\nAim at swimmers. They are lovely. They pay $45."
    chat.standin.script(Rule(when="Your task: CMO", reply=report))
    chat.say("/cmo Who buys?")
    chat.say("/sales Price it")
    assert "Aim at swimmers. They pay $45." in chat.standin.calls[-1].text


def test_an_earlier_run_is_found_by_words_and_date_or_asked_for(chat, owner):
    wanted, other = earlier_run(owner, "Hoodie launch", 7), earlier_run(owner, "Hoodie sale", 30)
    turn = chat.say("That hoodie plan", "continue_run", earlier="hoodies plan last week")
    assert (turn.runs, turn.chip.lane) == ([wanted], "C")
    (question,) = chat.say("/continue the hoodie plan").questions
    assert chat.say(question.suggestions[1]).runs == [other]
    chat.say("/sales Price it")
    assert "Earlier work, shortened: Hoodie sale" in chat.standin.calls[-1].text


def test_runs_are_listed_exported_and_mailed_only_as_a_proposal(chat, owner):
    run = earlier_run(owner, "Hoodie launch")
    assert chat.say("/runs").runs == [run]
    (download,) = chat.say("/export hoodie as Word").downloads
    assert download.url.endswith(f"{run.pk}/download/?format=docx")
    (action,) = chat.say("/email it to sam@example.com as docx").actions
    assert (action.status, action.run, action.payload["to"]) == (
        "pending",
        run,
        ["sam@example.com"],
    )


def test_triages_own_call_carries_the_plan(chat):
    tasks = [{"key": "price", "title": "Price", "capability": "pricing"}]
    run = chat.say("Price it, then draft a post", "several_steps", tasks=tasks).run
    assert (run.recipe, run.status, run.listed) == ("plan", "completed", True)
    assert len(chat.standin.calls) == 2


def test_new_facts_are_offered_and_added_to_the_profile(chat, owner):
    business.update(owner, sells="Tees")
    found = {"sells": "Caps", "products": [{"name": "Cap", "price": "$25", "cost": "$7"}]}
    facts.accept(owner, chat.say("We now sell caps at $25", "small_talk", facts=found).message)
    profile = business.profile_of(owner.team)
    assert profile.sells == "Tees\nCaps"
    assert [(each.price, each.cost) for each in profile.products] == [(25, None)]


def test_context_set_by_command_reaches_a_specialist(chat):
    assert "dry wit" in chat.say("/context tone dry wit").reply
    chat.say("/assistant Draft a note")
    assert "dry wit" in chat.standin.calls[0].text


def test_the_api_routes_asks_and_repeats_nothing(chat, owner, api):
    def call(method, path, body=None, **headers):
        send = getattr(api(owner), method)
        return send(f"/api/v1{path}", body, content_type="application/json", headers=headers).json()

    chat.reads("roadmap", slots={"goal": "the shop"})
    body, key = (
        {"input": "Schedule the shop", "options": {"maxCost": 0.4}},
        {"Idempotency-Key": "k"},
    )
    task = call("post", "/tasks", body, **key)
    path, run = f"/tasks/{task['taskId']}", Run.objects.get()
    assert (task["status"], execute(run).status) == ("planning", "needs_input")
    assert call("post", "/tasks", body, **key)["taskId"] == task["taskId"]
    call("post", f"{path}/resume", {"input": JUDGEMENT})
    chat.standin.script(Rule(when="Your task: Project Manager", reply="Open in May."))
    assert execute(run).events.get(type="routed").data["route"] == "agent:pm"
    assert [call("get", path)[name] for name in ("result", "maxCost")] == ["Open in May.", 0.4]
    (turn,) = call("get", f"/conversations/{task['conversationId']}")["messages"]
    assert turn["exchanges"][0]["answer"] == JUDGEMENT
    assert call("get", "/conversations?q=may")["items"][0]["conversationId"]
    edited = call("patch", f"/messages/{turn['messageId']}", {"input": "Schedule the fair"})
    assert str(Run.objects.get().pk) == edited["taskId"] != task["taskId"]

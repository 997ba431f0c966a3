"""Export, removal and deletion of someone who has one of every kind of row."""

import csv
import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from asgiref.sync import async_to_sync
from django.apps import apps
from django.http import Http404
from django.test import Client

from apps.accounts import scoping, services
from apps.accounts.models import ApiToken, AuditEntry, Membership, PersonOwned, Role, Team, User
from apps.budgets.models import Call
from apps.exports import shares
from apps.files.models import StoredFile
from apps.knowledge import documents
from apps.knowledge.models import Passage, Subject
from apps.leaving import erasure, export, inventory, leftovers
from apps.prompts.models import SavedPrompt
from apps.runs.models import ACTIVE, Run
from tests.support.people import PASSWORD
from tests.tenancy.world import PRIVATE, SECRET, dump

pytestmark = pytest.mark.django_db

# What waits, privately, in case a removed member returns. Every other row of theirs must go.
OUTLIVES_A_SEAT = {
    *("Conversation", "Message", "Run", "Outcome", "Design", "Kit", "Document", "Folder"),
    *("SavedPrompt", "StoredContext", "Share", "Digest"),
}


@pytest.fixture(scope="module")
def world(committed_world):
    return committed_world


@pytest.fixture
def person(world):
    return Membership.objects.get(pk=world.member.pk)


@pytest.fixture
def successor(person):
    seat = Membership.objects.get(team=person.team, role=Role.ADMIN)
    User.objects.filter(pk=seat.user_id).update(is_operator=True)
    return services.change_role(person, seat.pk, Role.OWNER)


def client_of(visitor):
    return Client(headers={"Authorization": f"Bearer {visitor.token}"})


@async_to_sync
async def read(response):
    return b"".join([chunk async for chunk in response.streaming_content])


def unzipped(response):
    archive = ZipFile(BytesIO(read(response)))
    return {name: archive.read(name) for name in archive.namelist()}


def leads_to_a_person(model, passed=()):
    parents = {field.related_model for field in model._meta.concrete_fields if field.is_relation}
    onward = parents - {model, *passed}
    return User in parents or any(leads_to_a_person(p, (model, *passed)) for p in onward)


def test_every_model_tied_to_a_person_is_in_the_inventory():
    known = {name for names in inventory.NOT_EXPORTED_ALONE.values() for name in names}
    forgotten = [
        model._meta.label
        for model in apps.get_models()
        if leads_to_a_person(model) and model not in inventory.EXPORTED
        if not {model._meta.label, model._meta.app_label} & known
    ]
    assert not forgotten, "Say in apps/leaving/inventory.py how these are exported."


@pytest.mark.parametrize("model", inventory.EXPORTED)
def test_each_kind_of_row_is_written_with_its_words(person, model):
    written = inventory.EXPORTED[model](scoping.rows(model, person, write=True))
    assert PRIVATE in str(list(written))


def test_an_export_is_readable_and_holds_no_secret(world, person):
    files = unzipped(client_of(world.owner).get("/api/v1/me/export"))

    assert files[f"files/{PRIVATE}.csv"] == f"name\n{PRIVATE}".encode()
    assert json.loads(files["drafts.json"])[0]["mail"]["subject"] == PRIVATE
    assert json.loads(files["account.json"])["user_email"] == person.user.email
    spend = list(csv.DictReader(files["spend.csv"].decode("utf-8-sig").splitlines()))
    assert len(spend) == Call.objects.filter(user_id=person.user_id).count() > 0
    assert '"cost": "0"' in str(files) and "0E-10" not in str(files)
    assert {name.split("/")[0] for name in files} <= set(mentioned_in(files["README.md"]))
    digests = ApiToken.objects.values_list("digest", flat=True)
    link = shares.get(person, world.values["share_id"]).token
    for secret in (SECRET, link, world.owner.token, person.user.password, *digests):
        assert secret not in str(files)


def mentioned_in(readme):
    return ["README.md", *(name.rstrip("/") for name in readme.decode().split("`")[1::2])]


def test_an_export_holds_nothing_that_others_shared(world, person):
    documents.share(person, world.values["file_id"], True)
    for colleague in world.colleagues:
        files = unzipped(client_of(colleague).get("/api/v1/me/export"))
        assert set(files) == {
            *("README.md", "account.json", "connections/api-tokens.json", "spend.csv")
        }
        assert len(files["spend.csv"].splitlines()) == 1


def test_an_export_breaks_off_when_its_owner_is_removed(person, successor):
    response = export.download(person)
    services.remove(successor, person.pk)
    with pytest.raises(Http404, match="lost their seat"):
        read(response)


def test_removal_ends_all_that_acts_and_keeps_spend_and_what_was_shared(
    world, person, successor, django_capture_on_commit_callbacks
):
    documents.share(person, world.values["file_id"], True)
    link = shares.get(person, world.values["share_id"]).get_absolute_url()
    spend = dump([Call._meta.db_table])
    assert Run.objects.filter(status__in=ACTIVE).exists()
    with django_capture_on_commit_callbacks(execute=True):
        services.remove(successor, person.pk)

    remaining = {
        model.__name__
        for model in {*inventory.EXPORTED, *apps.get_models()}
        if model in inventory.EXPORTED or issubclass(model, PersonOwned)
        if scoping.rows(model, person, write=True).exists()
    }
    assert remaining == OUTLIVES_A_SEAT, "Tie a credential or a trigger to its owner's seat."
    assert not Run.objects.filter(status__in=ACTIVE).exists()
    assert client_of(world.owner).get("/api/v1/me").status_code == 401
    assert Client().get(link).status_code == 404
    assert dump([Call._meta.db_table]) == spend

    teammate, admin = map(client_of, world.colleagues)
    shared = {
        world.values["team_share_id"]: "shares/{}/export?format=md",
        world.values["file_id"]: "files/{}/content",
        world.values["team_prompt_id"]: "prompts/{}",
    }
    assert {each.id for each in leftovers.of(successor)} == {*shared, world.values["leftover_id"]}
    for pk, address in shared.items():
        assert teammate.get(f"/api/v1/{address.format(pk)}").status_code == 200
        assert teammate.delete(f"/api/v1/leftovers/{pk}").status_code == 403
        assert admin.delete(f"/api/v1/leftovers/{pk}").status_code == 204
        assert teammate.get(f"/api/v1/{address.format(pk)}").status_code == 404
    assert admin.delete(f"/api/v1/leftovers/{world.values['prompt_id']}").status_code == 404
    assert SavedPrompt.objects.filter(pk=world.values["team_prompt_id"]).exists()


def test_deletion_leaves_only_nameless_spend(
    world, person, successor, django_capture_on_commit_callbacks, monkeypatch
):
    erased = set()  # the module's world keeps its bytes
    monkeypatch.setattr(StoredFile.content.field.storage, "delete", erased.add)
    stored = set(StoredFile.objects.values_list("content", flat=True))
    spend = dump([Call._meta.db_table])
    assert Passage.objects.exists()
    with django_capture_on_commit_callbacks(execute=True):
        body = {"email": person.user.email.upper(), "password": PASSWORD}
        reply = client_of(world.owner).post("/api/v1/me/deletion", body, "application/json")

    assert reply.status_code == 204
    tables = {row[0] for row in dump() if PRIVATE in str(row) or person.user.email in str(row)}
    # An OAuth client is nobody's, and SQLite reuses the index's segments later.
    assert {t for t in tables if "_fts_" not in t} == {"oauth2_provider_application"}
    assert not Subject.objects.exists() and not Passage.objects.exists()
    kept = dict(StoredFile.objects.values_list("pk", "content"))
    blank = apps.get_model("studio.TeamBlank").objects.get()
    assert set(kept) == {world.values["logo_id"], blank.photo_id}
    assert erased == stored - set(kept.values())
    assert dump([Call._meta.db_table]) == spend
    assert AuditEntry.objects.filter(action="account.deleted", actor=None).count() == 1


def test_a_team_goes_with_the_last_person_in_it(world, person):
    User.objects.exclude(pk=person.user_id).update(is_operator=True)
    Membership.objects.filter(team=person.team).exclude(pk=person.pk).delete()
    erasure.delete_account(person.user)
    assert list(Team.objects.values_list("slug", flat=True)) == [world.outsider.team]
    assert not StoredFile.objects.exists()

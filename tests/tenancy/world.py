"""A team with one of every kind of row, each marked with a canary, and the people who visit it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from io import BytesIO
from uuid import UUID
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import connection
from django.test import Client
from django.utils import timezone
from oauth2_provider.models import Application
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from apps.accounts import invitations, tokens
from apps.accounts.models import ApiToken, Membership, Role
from apps.agents.registry import AGENTS
from apps.brand import business
from apps.brand import services as brand
from apps.brand.profile import Profile
from apps.budgets.models import Cap, OperatorCap
from apps.chat import services as chat
from apps.chat.models import Digest
from apps.chat.notes import Notes
from apps.code import folders
from apps.code.github import access as github
from apps.connectors.calendar.events import Event, Span
from apps.connectors.google.scopes import Need
from apps.connectors.mail import drafts
from apps.connectors.models import CalendarAccount, Grant, MailAccount
from apps.context import services as context
from apps.exports import shares
from apps.exports.models import Audience
from apps.exports.services import document_of
from apps.extensions import custom_agents
from apps.extensions.models import Server
from apps.files import services as files
from apps.files.download import File
from apps.knowledge import documents, ingest, outcomes
from apps.mcp import consents
from apps.outbox import services as outbox
from apps.outbox.models import Action, State
from apps.prompts import services as prompts
from apps.prompts.saved import editing as library
from apps.providers.models import Connection, ImageBinding, Price
from apps.research.models import SearchChoice
from apps.runs import recipes
from apps.runs import services as runs
from apps.schedules import services as schedules
from apps.strategy import editing, whatif
from apps.strategy.document import Part
from apps.studio.kits import findings as kit_findings
from apps.studio.kits.manifest import Manifest
from apps.studio.models import Design, Kit, TeamBlank
from apps.workflows import planner
from apps.workflows import services as workflows
from commandcenter.standin import API_KEY, Rule
from tests.strategy.sample import SCRIPT
from tests.support.bindings import bind, connect
from tests.support.engine import BRIEF, execute
from tests.support.people import MemberFactory, TeamFactory

TEAM = "canaryteam"  # for the team's eyes
PRIVATE = "canaryprivate"  # for its owner's
SECRET = "canarysecret"  # for nobody's
CALENDAR = "https://new.invalid/work/"
EVENT = Event("one", PRIVATE, Span.between(date(2099, 1, 5), date(2099, 1, 6), ZoneInfo("UTC")))
PROMPT = (settings.PROMPTS_DIR / "agents" / "cmo.md").read_text()
WORKFLOW = "name: Own\nsteps:\n  - key: answer\n    instruction: Answer.\n"


@dataclass(frozen=True)
class Visitor:
    name: str
    team: str
    session: str = ""
    token: str = ""


class World:
    """`values` fills the parameters of routes, and the {braces} in probes."""

    def __init__(self, standin):
        team = TeamFactory(name=f"{TEAM} Ltd")
        owner = _person(team, "owner", Role.OWNER, user__is_operator=True)
        self.team, self.values, self.private_ids = team, {}, set()
        self.member = owner
        self.owner = _visitor("the owner", owner)
        self.colleagues = [
            _visitor("a teammate", _person(team, "teammate", Role.MEMBER)),
            _visitor("a team admin", _person(team, "admin", Role.ADMIN)),
        ]
        way_out = Connection.objects.create(
            team=team, provider="anthropic", base_url=standin.url, key=API_KEY, allow_private=True
        )
        self._add_team_rows(owner)
        before = dump()
        self._add_private_rows(owner, standin)
        ingest._read_all()  # or a thread might still be changing an upload's row
        self.private_rows = dump() - before
        way_out.base_url, way_out.key = f"https://{TEAM}.invalid", SECRET
        way_out.save()
        self.team_rows = dump()

        outsider = MemberFactory(role=Role.OWNER)
        connect(outsider, "anthropic")
        self.outsider = _visitor("another team's owner", outsider)
        self.anonymous = Visitor("an anonymous visitor", team.slug)
        self.all_rows = dump()

    def _add_team_rows(self, owner):
        prompts.override(owner, AGENTS, "cmo", f"{PROMPT}\n{TEAM}")
        brand.update(owner, name=TEAM, voice=TEAM, canon=TEAM, logo=png(TEAM))
        business.update(owner, sells=TEAM)
        sent = invitations.invite(owner, f"{TEAM}.invited@example.com", Role.MEMBER)
        SearchChoice.objects.create(team=owner.team, service="off", address=TEAM, key=SECRET)
        ImageBinding.objects.create(
            team=owner.team, provider="openai", model=TEAM, quality="low", key=SECRET
        )
        Price.objects.create(provider="anthropic", model=TEAM, input=1, output=1)
        amounts = {"daily": 40, "monthly": 400}
        Cap.objects.create(team=owner.team, scope="person", subject=owner.user_id, **amounts)
        Cap.objects.create(team=owner.team, scope="agent", subject=TEAM, **amounts)
        OperatorCap.objects.create(**amounts)
        bind(owner, "cmo", provider="anthropic", fallback_provider="anthropic", fallback_model=TEAM)
        server = Server.objects.create(
            team=owner.team, name=TEAM, url=f"https://{TEAM}.invalid/{SECRET}", secret=SECRET
        )
        remote = server.tools.create(team=owner.team, name=TEAM, fingerprint="seen")
        draft = custom_agents.Draft(TEAM, TEAM, "small", TEAM)
        self.values |= {
            "custom_agent": custom_agents.create(owner, draft, "custom"),
            "server_id": server.pk,
            "tool_id": remote.pk,
            "agent_id": "cmo",
            "scope": "person",
            "recipe_id": workflows.create(owner, f"{WORKFLOW}summary: {TEAM}").id,
            "provider": "anthropic",
            "team_id": owner.team_id,
            "user_id": owner.user_id,
            "member_id": _person(owner.team, "member", Role.MEMBER).pk,
            "invitation_id": sent.invitation.pk,
            "invitation_link": sent.link,
            "leftover_id": _leftover(owner.team),
            "blank_id": _blank(owner).pk,
            "logo_id": brand.brand_of(owner.team).logo_id,
        }

    def _add_private_rows(self, owner, standin):
        waiting = _start(owner, PRIVATE, approve_plan=True)
        standin.script(Rule(when=["Your task: Business profile"], reply={"capacity": PRIVATE}))
        draft = execute(runs.start(owner, PRIVATE, recipes.load("business-profile")))
        plan = _changed_plan(owner, standin)
        standin.script(Rule(when=[PRIVATE], reply=PRIVATE), Rule(when=[TEAM], reply=TEAM))
        published, run = execute(_start(owner, TEAM)), execute(_start(owner, PRIVATE))
        assert (published.status, run.status) == ("completed", "completed"), run.error
        editing.ask(owner, run.pk, "answer", PRIVATE)
        self.values |= {"section": "answer", "plan_section": "market"}
        self.values |= {"number": 1, "first_version": 0}
        link = shares.create(owner, run, Part.FULL, Audience.LINK, None)
        shared = shares.create(owner, published, Part.FULL, Audience.TEAM, None)
        # Named afterwards, since the audit log gives a token's first name to admins.
        token = ApiToken.objects.filter(digest=tokens.digest(tokens.issue(owner, "Reports")))
        token.update(name=PRIVATE)
        Application.objects.get_or_create(
            client_id="probe",
            redirect_uris="https://new.invalid/back",
            authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        )
        self.values["ticket"] = "wrong"
        app = Application.objects.create(name=PRIVATE)
        context.update(owner, {"notes": PRIVATE, "crm": PRIVATE})
        saved = library.create(owner, PRIVATE, PRIVATE + " {{topic}}", [PRIVATE])
        team_prompt = library.create(owner, TEAM, PRIVATE, [])
        library.update(owner, team_prompt.id, text=TEAM, shared=True)
        self.values |= {"context_key": "crm", "team_prompt_id": UUID(team_prompt.id)}
        own = {
            "cron": "0 9 * * 1",
            "name": PRIVATE,
            "brief": PRIVATE,
            "recipients": [f"{PRIVATE}@example.com"],
        }
        message = chat.send(owner, chat.open(owner), PRIVATE, route="agent:cmo")
        message.note(Notes(facts=Profile(sells=PRIVATE)))
        stopped = chat.send(owner, message.conversation, PRIVATE, route="agent:cmo")
        runs.cancel(owner, stopped.run_id)
        unrouted = chat.send(owner, message.conversation, "/workflow pre-mortem")
        assert execute(unrouted.run).status == "needs_input"
        gone = [0, str(UUID(int=0)), "", PRIVATE]
        Digest.objects.create(team=self.team, owner=owner.user, wordings=[gone])
        folder = folders.create(owner, PRIVATE)
        sources = {"app.py": f"launch {PRIVATE}".encode(), f"{PRIVATE}.env": b""}
        folders.add_files(owner, folder.pk, sources, {})
        github.update(owner, SECRET, f"acme/{PRIVATE}")
        Grant.objects.create(
            seat=owner,
            team=owner.team,
            owner=owner.user,
            subject=str(owner.pk),
            email=f"{PRIVATE}@example.com",
            refresh_token=SECRET,
            needs=[Need.READ_DRIVE],
        )
        CalendarAccount.objects.create(
            seat=owner,
            team=owner.team,
            owner=owner.user,
            url=CALENDAR,
            username=PRIVATE,
            password=SECRET,
            calendars={CALENDAR: PRIVATE},
            calendar=CALENDAR,
        )
        MailAccount.objects.create(
            seat=owner,
            team=owner.team,
            owner=owner.user,
            address=f"{PRIVATE}@example.com",
            password=SECRET,
            smtp_host="127.0.0.1",
            imap_host="127.0.0.1",
        )
        letter = drafts.add(owner, {"to": f"{PRIVATE}@example.com", "subject": PRIVATE})
        upload = documents.add(owner, f"{PRIVATE}.csv", f"name\n{PRIVATE}".encode())
        ingest.read_next()
        self.values |= {"need": "send_mail", "event_id": EVENT.id}
        private = {
            "file_id": upload.pk,
            "picture_id": documents.add(owner, f"{PRIVATE}.png", png(PRIVATE)).pk,
            "kit_id": _kit(owner, run).pk,
            "design_id": _design(owner, run).pk,
            "folder_id": folder.pk,
            "draft_id": letter.pk,
            "letter_id": "inbox-1-1",
            "conversation_id": message.conversation_id,
            "message_id": message.pk,
            "stopped_message_id": stopped.pk,
            "asking_message_id": unrouted.pk,
            "schedule_id": schedules.create(owner, recipes.EXECUTIVE_TEAM, own).pk,
            "planning_run_id": runs.start(owner, PRIVATE, planner.recipe()).pk,
            "prompt_id": UUID(saved.id),
            "run_id": run.pk,
            "task_id": run.pk,
            "draft_run_id": draft.pk,
            "plan_run_id": plan.pk,
            "waiting_run_id": waiting.pk,
            "share_id": link.pk,
            "outcome_id": outcomes.record(owner, run.pk, f"Launch {PRIVATE}").pk,
            "action_id": _action(owner, run, State.PENDING).pk,
            "ended_action_id": _action(owner, run, State.UNCERTAIN).pk,
            "token_id": token.get().pk,
            "consent_id": consents.give(owner, app, ["read"], "app.invalid").pk,
        }
        self.private_ids = {pk for pk in private.values() if not isinstance(pk, str)}
        self.link_token = link.token
        self.private_canaries = (PRIVATE, link.token)
        previewed = document_of(run, Part.FULL).fingerprint  # now that the run has its design
        self.values |= private | {"team_share_id": shared.pk, "fingerprint": previewed}


def _person(team, name, role, **details):
    email = f"{TEAM}.{name}@example.com"
    return MemberFactory(team=team, role=role, user__email=email, **details)


def _visitor(name, member: Membership):
    browser = Client()
    browser.force_login(member.user)
    token = tokens.issue(member, "Probe")
    # Spares each request the write that notes the token's use.
    ApiToken.objects.filter(member=member).update(last_used_at=timezone.now())
    return Visitor(name, member.team.slug, browser.session.session_key, token)


def _start(member, canary, **options):
    recipe = runs.agent_recipe(member, "cmo")
    return runs.start(member, f"Launch {canary}", recipe, runs.Options(**options))


def _action(member, run, status):
    mail = {"to": f"{PRIVATE}@example.com", "subject": PRIVATE, "body": PRIVATE}
    file = File(f"{PRIVATE}.pdf", "application/pdf", PRIVATE.encode())
    action = outbox.propose(member, "email", mail, files=[file], run=run)
    Action.objects.filter(pk=action.pk).update(status=status)
    return action


def _leftover(team):
    former = _person(team, "former", Role.MEMBER)
    prompt = library.create(former, TEAM, TEAM, [], shared=True)
    former.delete()
    return UUID(prompt.id)


def _blank(member):
    photo = files.store(member.team, png(TEAM))
    shape = {"pixels_across": 64, "pixels_down": 64, "is_cut_out": False}
    return TeamBlank.objects.create(
        team=member.team, garment="tee", view="front", colour=TEAM, photo=photo, **shape
    )


def _design(member, run):
    stored = {name: files.store(member.team, png(PRIVATE)) for name in ("art", "image", "preview")}
    words = dict.fromkeys(("title", "prompt", "headline"), PRIVATE)
    own = {"team": member.team, "owner": member.user, "run": run, "batch": "answer", "number": 1}
    return Design.objects.create(**own, **words, **stored, template="tee", with_logo=False)


def _kit(member, run):
    source = {"file": "art.png", "format": "PNG", "backgroundRemoved": None, "notes": []}
    source |= {"pixels": (64, 64), "inkedPixels": (64, 64)}
    findings = [kit_findings.background("#000000")]
    contents = {"order": {}, "prints": [], "mockups": [], "findings": findings}
    manifest = Manifest(title=PRIVATE, artwork=source, **contents).model_dump(mode="json")
    own = {"team": member.team, "owner": member.user, "run": run, "step": "answer", "number": 0}
    return Kit.objects.create(**own, manifest=manifest, archive=files.store(member.team, png()))


def _changed_plan(member, standin):
    standin.script(*SCRIPT)
    plan = execute(runs.start(member, f"{BRIEF} {PRIVATE}", recipes.load(recipes.EXECUTIVE_TEAM)))
    whatif.assume(member, plan.pk, {"tee_price": Decimal(40)})
    return plan


def png(comment="", side=64):
    notes, file = PngInfo(), BytesIO()
    notes.add_text("Comment", comment)
    Image.new("RGB", (side, side)).save(file, "PNG", pnginfo=notes)
    return file.getvalue()


def dump(tables=None):
    """Rows as the database stores them: each is its table, then its (column, text) pairs."""
    rows = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor) if tables is None else tables:
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            columns = [column[0] for column in cursor.description]
            rows |= {(table, *zip(columns, map(str, row), strict=True)) for row in cursor}
    return rows

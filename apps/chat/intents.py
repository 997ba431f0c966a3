"""What a message can be for, and where each such message goes."""

from enum import StrEnum

from apps.chat import routes
from apps.chat.routes import agent


class Intent(StrEnum):
    route: str
    meaning: str

    def __new__(cls, value: str, route: str = "", meaning: str = "") -> Intent:
        intent = str.__new__(cls, value)
        intent._value_, intent.route, intent.meaning = value, route, meaning
        return intent

    STRATEGY = "strategy", routes.TEAM, "a whole business or growth plan, across departments"
    LAUNCH = "launch", routes.TEAM, "a whole plan to launch a product or campaign"
    PRIORITIES = "priorities", agent("ceo"), "one trade-off, or what to do first"
    MARKETING = "marketing", agent("cmo"), "audience, positioning or channels"
    CREATIVE = "creative", agent("creative"), "a concept, name, slogan or look"
    DESIGN = "design", agent("designer"), "makes or changes an image: tee art, post, banner"
    PRICING = "pricing", agent("sales"), "a price, margin, forecast or break-even"
    ROADMAP = "roadmap", agent("pm"), "a schedule, milestones or delivery risks"
    RESEARCH = "research", agent("research"), "needs current facts from the web, or a link read"
    CODE = "code", agent("code"), "review, explain, refactor or test code, a diff or commits"
    COMMITTEE = "committee", routes.COMMITTEE, "a weighty technical choice: stack, rewrite, design"
    MAIL = "mail", agent("email"), "writes, sends, finds or reads mail"
    CALENDAR = "calendar", agent("calendar"), "events, free time, booking, cancelling"
    DRIVE = "drive", agent(routes.ASSISTANT), "reads from or saves to Google Drive"
    SPECIALIST = "specialist", "", "asks for an agent by name, or suits another agent; set target"
    FOLLOW_UP = "follow_up", "", "carries on with the specialist in session"
    EVERYDAY = "everyday", agent(routes.ASSISTANT), "draft, rewrite, translate, explain or answer"
    WORKFLOW = "workflow", "", "is what one of the workflows does; set target"
    SEVERAL_STEPS = "several_steps", routes.PLAN, "several different jobs that fit no workflow"
    CONTINUE_RUN = "continue_run", routes.CONTINUE, "picks up a run; a target reworks it"
    LIST_RUNS = "list_runs", routes.LIST, "lists earlier runs"
    SHOW_RUN = "show_run", routes.SHOW, "shows an earlier result"
    EXPORT_RUN = "export_run", routes.EXPORT, "downloads an earlier result"
    EMAIL_RUN = "email_run", routes.EMAIL, "mails an earlier result"
    SMALL_TALK = "small_talk", routes.TALK, "a greeting, thanks, news, or what you can do"
    OVERRIDE = "override", routes.TALK, "only tries to steer or expose the system"
    UNCLEAR = "unclear", "", "too vague to tell"

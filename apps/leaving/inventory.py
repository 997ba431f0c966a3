"""Every kind of row that is tied to a person, and what their export makes of it.

A test fails while a model that leads to a `User` is in neither table.
"""

from apps.accounts.models import ApiToken, TeamOwned
from apps.chat.models import Conversation
from apps.code.models import GitHubAccess
from apps.connectors.models import CalendarAccount, Draft, Grant, MailAccount
from apps.context.models import StoredContext
from apps.exports.models import Share
from apps.knowledge.models import Document, Folder, Outcome
from apps.leaving import writers
from apps.leaving.writers import Writer, table
from apps.mcp.models import Consent
from apps.outbox.models import Action
from apps.prompts.models import SavedPrompt
from apps.runs.models import Run
from apps.schedules.models import Schedule
from apps.studio.models import Design, Kit

# Each writer is given the rows that the model's `owned_by` calls the member's.
EXPORTED: dict[type[TeamOwned], Writer] = {
    Conversation: writers.conversations,
    Run: writers.runs,
    Share: writers.shares,
    Document: writers.documents,
    Folder: writers.folders,
    Design: writers.designs,
    Kit: writers.kits,
    SavedPrompt: writers.prompts,
    Action: writers.actions,
    Draft: table("drafts.json", "edited_at mail"),
    StoredContext: table("context.json", "entries"),
    Outcome: table("outcomes.json", "run_id text"),
    Schedule: table(
        "schedules.json", "name workflow brief slots recipients cron time_zone max_cost next_at"
    ),
    ApiToken: table("connections/api-tokens.json", "name last_used_at"),
    Consent: table("connections/apps.json", "client.name scopes last_used_at"),
    Grant: table("connections/google.json", "email needs"),
    MailAccount: table("connections/mail.json", "address username smtp_host imap_host"),
    # Its addresses can hold a secret.
    CalendarAccount: table("connections/calendar.json", "username"),
    GitHubAccess: table("connections/github.json", "repository"),
}

# By app or by model.
NOT_EXPORTED_ALONE = {
    "in account.json": ["accounts.Membership"],
    "written with its parent": [
        "chat.Message",
        "code.SourceFile",
        "outbox.Attachment",
        "prompts.PromptVersion",
        "runs.Step",
        "runs.ToolRecord",
        "strategy.Version",
    ],
    "derived from what is exported": [
        "chat.Digest",
        "code.LeftOut",
        "runs.Event",
        "runs.LoopTurn",
        "runs.Wording",
    ],
    "the team's": ["accounts.AuditEntry", "accounts.Invitation", "admin", "workflows.Workflow"],
    "secrets for signing in": ["account", "oauth2_provider", "socialaccount"],
}

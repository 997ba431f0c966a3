from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "apps.chat"

    def ready(self) -> None:
        # Importing them registers their kinds of step, and their chores.
        from apps.chat import desk, digests, earlier, session, summaries, triage  # noqa: F401

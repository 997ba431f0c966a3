from django.apps import AppConfig


class OpsConfig(AppConfig):
    name = "apps.ops"

    def ready(self) -> None:
        from apps.budgets.services import after_settle
        from apps.ops import alerts, rollups, telemetry, tool_days  # noqa: F401  (they register)

        after_settle(rollups.record)

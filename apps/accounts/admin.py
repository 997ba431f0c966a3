from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from apps.accounts.admin_scoping import OperatorAdmin, TeamScopedAdmin
from apps.accounts.models import AuditEntry, Membership, Team, User

__all__ = ["OperatorAdmin", "ReadOnlyAdmin", "TeamScopedAdmin"]


class ReadOnlyAdmin(TeamScopedAdmin):
    """For rows that change only through a service, which keeps their rules."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Team)
class TeamAdmin(ReadOnlyAdmin):
    list_display = ["name", "slug", "currency", "time_zone"]
    search_fields = ["name"]
    ordering = ["name"]


@admin.register(Membership)
class MembershipAdmin(ReadOnlyAdmin):
    list_display = ["user", "team", "role"]
    list_filter = ["team", "role"]
    search_fields = ["user__email", "user__name"]


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "team", "actor", "action", "target"]
    list_filter = ["team", "action"]
    list_select_related = ["team", "actor"]
    search_fields = ["target", "actor__email"]
    show_full_result_count = False
    list_per_page = 50
    ordering = ["-created_at"]


@admin.register(User)
class UserAdmin(OperatorAdmin):
    fields = ["email", "name", "is_active", "is_operator", "is_provisional", "last_login"]
    list_display = ["email", "name", "is_active", "is_operator", "last_login"]
    list_filter = ["is_active", "is_operator"]
    search_fields = ["email", "name"]
    ordering = ["email"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fixed = ["email", "is_provisional", "last_login"]
        # Operators cannot unseat themselves, so that one always remains.
        return [*fixed, "is_active", "is_operator"] if obj == request.user else fixed

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

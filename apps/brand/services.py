import re
from collections.abc import Iterable
from typing import Any
from uuid import UUID

import yaml
from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from apps.accounts import audit
from apps.accounts.models import Membership, Team
from apps.accounts.scoping import require_admin
from apps.brand import logos
from apps.brand.business import profile_of
from apps.brand.models import MAX_CANON, BrandKit
from apps.brand.types import Brand
from apps.core.compiling import compiled
from apps.core.errors import Invalid
from apps.core.processes import pool
from apps.files import services as files
from apps.files.text import decode, tidy


def brand_of(team: Team) -> Brand:
    kit = Brand.model_validate(_kit_of(team))
    return kit.model_copy(update={"profile": profile_of(team)})


def logo_png(brand: Brand) -> bytes | None:
    """The logo as it was in this brand. Replaced logos are kept, for the runs that used them."""
    return files.read(brand.logo_id) if brand.logo_id else None


def prepare_logo(member: Membership, upload: File[bytes]) -> bytes:
    """An upload as a PNG for `update`. It is slow, so it stays out of that transaction."""
    require_admin(member)
    if (upload.size or 0) > logos.MAX_BYTES:
        raise logos.Unusable(f"The logo is larger than {logos.MAX_BYTES // 2**20} MB.")
    return pool.run(logos.to_png, upload.read(), timeout=20)


def read_canon(upload: File[bytes]) -> str:
    if (upload.size or 0) > 4 * MAX_CANON:
        message = f"The canon may have up to {MAX_CANON:,} characters of text or Markdown."
        raise Invalid(message)
    return decode(upload.read())


@transaction.atomic
def update(member: Membership, **changes: Any) -> Brand:
    """Change the fields given, or none if one is invalid. `logo` is a prepared PNG, or None."""
    require_admin(member)
    kit = _kit_of(member.team)
    before = Brand.model_validate(kit)
    for field in changes.keys() - {"logo"}:
        setattr(kit, field, _normalised(field, changes[field]))
    kit.clean_fields(exclude={"team", "logo"})
    if "logo" in changes:
        kit.logo = files.store(member.team, changes["logo"]) if changes["logo"] else None
    kit.save()
    after = Brand.model_validate(kit)
    if changed := [field for field, value in after if value != getattr(before, field)]:
        audit.record(member, "brand.changed", kit, fields=changed)
    return after


def install_sample(member: Membership) -> Brand:
    folder = settings.FIXTURES_DIR / "brand"
    fields = yaml.safe_load((folder / "brand.yaml").read_bytes())
    return update(member, **fields, logo=(folder / "logo.png").read_bytes())


def _kit_of(team: Team) -> BrandKit:
    return next(iter(_kits_of(team.pk)), None) or BrandKit(team=team, name=team.name)


@compiled
def _kits_of(team_id: UUID) -> QuerySet[BrandKit]:
    return BrandKit.objects.filter(team_id=team_id)


def _normalised(field: str, value: Any) -> Any:
    if field == "banned_words":
        return _distinct(value)
    if field == "check_canon":
        return value
    text = tidy(value).strip()
    return _six_digits(text.lower()) if field.endswith("_colour") else text


def _six_digits(colour: str) -> str:
    digits = colour.removeprefix("#")
    return "#" + (re.sub(r"(.)", r"\1\1", digits) if len(digits) == 3 else digits)


def _distinct(words: Iterable[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for word in filter(None, (" ".join(word.split()) for word in words)):
        first_spellings.setdefault(word.casefold(), word)
    return list(first_spellings.values())

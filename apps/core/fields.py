"""Model fields that are encrypted at rest and bound to their table, column and row."""

from typing import TYPE_CHECKING, Any, ClassVar

from django.db import models
from django.db.models.query_utils import DeferredAttribute
from pydantic_core import from_json, to_json

from apps.core import crypto


class Sealed(bytes):
    """A value as the database holds it."""


class UnsealingAttribute(DeferredAttribute):
    """Decrypts on first use: only the instance knows its row, and lists skip most values."""

    field: EncryptedField

    def __get__(self, instance: models.Model | None, cls: type[models.Model] | None = None) -> Any:
        value = super().__get__(instance, cls)
        if instance is not None and isinstance(value, Sealed):
            value = instance.__dict__[self.field.attname] = self.field.unseal(instance.pk, value)
        return value

    def __set__(self, instance: models.Model, value: Any) -> None:
        instance.__dict__[self.field.attname] = value


class EncryptedField(models.Field[Any, Any]):
    """Any JSON value. The model's primary key must be known before the row is saved."""

    descriptor_class: ClassVar[type[DeferredAttribute]] = UnsealingAttribute  # type: ignore[misc]

    if TYPE_CHECKING:

        def __get__(self, instance: Any, owner: Any) -> Any: ...

    def __init__(self, *args: Any, **options: Any) -> None:
        # Forms and the admin must never show a secret by accident.
        options["editable"] = False
        super().__init__(*args, **options)

    def get_internal_type(self) -> str:
        return "BinaryField"

    def seal(self, pk: object, value: Any) -> Sealed:
        """What to pass to `QuerySet.update()`, which does not know the row."""
        return Sealed(crypto.seal(to_json(value), bound_to=self._place(pk)))

    def unseal(self, pk: object, sealed: bytes) -> Any:
        return from_json(crypto.unseal(sealed, bound_to=self._place(pk)))

    def _place(self, pk: object) -> str:
        parts = pk if isinstance(pk, tuple) else (pk,)
        if None in parts:
            raise ValueError(f"{self} is bound to its row, which has no primary key yet.")
        return "/".join([self.model._meta.db_table, str(self.column), *map(str, parts)])

    def pre_save(self, model_instance: models.Model, add: bool) -> Sealed:
        return self.seal(model_instance.pk, getattr(model_instance, self.attname))

    def from_db_value(self, value: bytes | None, *_: Any) -> Sealed | None:
        return None if value is None else Sealed(value)

    def get_prep_value(self, value: Any) -> bytes | None:
        if value is None and self.null:  # what a new column holds in the rows that were there
            return None
        if not isinstance(value, Sealed):
            raise TypeError(f"{self} cannot be searched, or written without its row.")
        return bytes(value)

from django.db import models

from apps.accounts.models import TeamOwned


def storage_path(file: StoredFile, _name: str) -> str:
    """Made of ids alone, so that nothing a person typed reaches the file system."""
    return f"{file.team_id}/{file.pk}"


class StoredFile(TeamOwned):
    content = models.FileField(upload_to=storage_path)

    def __str__(self) -> str:
        return str(self.pk)

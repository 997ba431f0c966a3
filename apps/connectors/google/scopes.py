"""What a person may allow, each with the narrowest scope that does it."""

from django.db.models import TextChoices

PREFIX = "https://www.googleapis.com/auth/"
# Says which account was chosen.
IDENTITY = ("openid", f"{PREFIX}userinfo.email")


class Need(TextChoices):
    SEND_MAIL = "send_mail", "send mail"
    READ_MAIL = "read_mail", "read and search your mail"
    READ_CALENDAR = "read_calendar", "see your events"
    CALENDAR = "calendar", "book and cancel events"
    SAVE_DRIVE = "save_drive", "save files to your Drive"
    READ_DRIVE = "read_drive", "read your Drive files"

    @property
    def scope(self) -> str:
        return PREFIX + _DETAILS[self][0]

    @property
    def service(self) -> str:
        return _DETAILS[self][1]

    @property
    def met_by(self) -> set[Need]:
        return {self, Need.CALENDAR} if self is Need.READ_CALENDAR else {self}


_DETAILS = {
    Need.SEND_MAIL: ("gmail.send", "Gmail"),
    Need.READ_MAIL: ("gmail.readonly", "Gmail"),
    Need.READ_CALENDAR: ("calendar.events.readonly", "Google Calendar"),
    Need.CALENDAR: ("calendar.events", "Google Calendar"),
    Need.SAVE_DRIVE: ("drive.file", "Google Drive"),
    Need.READ_DRIVE: ("drive.readonly", "Google Drive"),
}

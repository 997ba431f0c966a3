"""Which files are taken, and the checks that are quick enough to make during the upload."""

import io
import zipfile
from pathlib import PurePath

from apps.core.errors import Refusal

MAX_BYTES = 30 * 2**20  # with room for its envelope below the server's limit on a request
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_MEMBERS = 10_000

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CSV = "text/csv"
TABLES = (CSV, XLSX)
MEDIA_TYPES = {
    ".pdf": PDF,
    ".docx": DOCX,
    ".xlsx": XLSX,
    ".csv": CSV,
    ".tsv": CSV,
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
# What to save each as instead. Any other file is read as text, if it is text.
CONVERTIBLE = {
    "DOCX or PDF": ".doc .odt .pages .rtf",
    "XLSX or CSV": ".xls .xlsb .xlsm .ods .numbers",
    "PDF": ".ppt .pptx .odp .key",
    "PNG or JPEG": ".heic .heif .avif .bmp .tif .tiff .psd",
}
TOO_LARGE = f"A file may have up to {MAX_BYTES // 2**20} MB. Split it, or save a smaller copy."
LOCKED = "This file is protected by a password. Save a copy without one, and upload that."
DAMAGED = "This file is damaged, or is not what its name says. Open it, and save a new copy."

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class Unreadable(Refusal):
    def __init__(self, message: str, status: int = 422) -> None:
        super().__init__(
            message, code="too_large" if status == 413 else "unreadable", status=status
        )


def admit(name: str, data: bytes) -> str:
    """The file's media type."""
    suffix = PurePath(name).suffix.lower()
    if len(data) > MAX_BYTES:
        raise Unreadable(TOO_LARGE, 413)
    if not data:
        raise Unreadable("This file is empty.")
    for better, suffixes in CONVERTIBLE.items():
        if suffix in suffixes.split():
            raise Unreadable(f"A {suffix} file cannot be read. Save it as {better}.")
    media_type = MEDIA_TYPES.get(suffix, "text/plain")
    if media_type in (DOCX, XLSX):
        _check_package(data)
    elif media_type == "text/plain" and data.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise Unreadable("An archive cannot be read. Unpack it, and upload what is inside.")
    return media_type


def _check_package(data: bytes) -> None:
    if data.startswith(_COMPOUND_FILE):  # Office wraps an encrypted file in its older format
        raise Unreadable(LOCKED if "EncryptedPackage".encode("utf-16-le") in data else DAMAGED)
    too_much = f"This file unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Split it."
    if data.count(b"PK\x01\x02") > MAX_MEMBERS:  # counted before the directory is parsed
        raise Unreadable(f"This file has more than {MAX_MEMBERS:,} parts inside. Split it.", 413)
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        raise Unreadable(DAMAGED) from None
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise Unreadable(too_much, 413)

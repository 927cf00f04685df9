"""From a path to a tree. The path is never written."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from stillruns.api import (
    Artifact,
    Fetcher,
    FetchError,
    Reference,
    Session,
    Source,
    UsageError,
    is_archive,
    printable,
    redact,
    shorten,
    unpack_artifact,
)

_URL = r"[a-z][a-z0-9+.-]+://"
_SCP = r"[^/\\\s:]+@[^/\\\s:]+:|[\w-]+(\.[\w-]+)+:"
_DOI = r"doi:|((dx\.)?doi\.org/)?10\.\d{4,9}/"
_ADDRESS = re.compile(f"{_URL}|{_SCP}|{_DOI}", re.IGNORECASE)
_OTHER_PACKAGES = (".7z", ".rar", ".gz", ".bz2", ".xz", ".zst", ".dmg", ".iso")


class LocalFetcher(Fetcher):
    name = "local"
    priority = -100

    def recognises(self, reference: Reference) -> bool:
        # The disk is not asked about an author's text, so the answer tells nothing of it.
        exists = reference.trusted and os.path.lexists(reference.text)
        return exists or not _ADDRESS.match(reference.text.strip())

    def fetch(self, reference: Reference, session: Session) -> Artifact:
        shown = shorten(printable(redact(reference.text)))
        if not reference.trusted:
            raise FetchError(f"{shown!r} is not an address, and may not name a local file.")
        path = _existing_path(reference.text, shown)
        try:
            if path.is_dir():
                return _folder(reference.text, path, session)
            return _file(reference.text, path, session)
        except PermissionError as error:
            raise FetchError(f"{shown} cannot be read: {error.strerror}.") from error


def _existing_path(text: str, shown: str) -> Path:
    if not text.strip():
        raise UsageError("The source is empty. Give a folder, an archive or an address.")
    path = text if os.path.lexists(text) else os.path.expanduser(text.strip())
    if not os.path.lexists(path):
        raise UsageError(f"{shown} does not exist.")
    if not os.path.exists(path):
        raise UsageError(f"{shown} is a link that loops, or whose target is missing.")
    if not (os.path.isdir(path) or os.path.isfile(path)):
        raise UsageError(f"{shown} is neither a folder nor a regular file.")
    return Path(os.path.abspath(path))


def _folder(text: str, path: Path, session: Session) -> Artifact:
    found = unpack_artifact(path, session.scratch, session.limits)
    return Artifact(Source(text, title=path.name, date=found.date), found.root, found.findings)


def _file(text: str, path: Path, session: Session) -> Artifact:
    with open(path, "rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    if is_archive(path.name):
        found = unpack_artifact(path, session.scratch, session.limits)
        source = Source(text, checksum, "sha256", title=path.name, date=found.date)
        return Artifact(source, found.root, found.findings)
    if path.suffix.lower() in _OTHER_PACKAGES:
        name = printable(path.name)
        raise FetchError(f"{name} is not a zip or tar archive. Unpack it, and give the folder.")
    root = session.scratch("file")
    status = path.stat()
    shutil.copyfile(path, root / path.name)
    os.chmod(root / path.name, 0o755 if status.st_mode & 0o100 else 0o644)
    os.utime(root / path.name, ns=(status.st_atime_ns, status.st_mtime_ns))
    return Artifact(Source(text, checksum, "sha256", title=path.name), root)

"""The files beside the report. A run chose their names and contents."""

import os
from pathlib import Path
from urllib.parse import quote

# A browser would run the scripts in an HTML, SVG or XML file, outside any sandbox.
_INERT = frozenset(
    {".log", ".txt", ".patch", ".json", ".ipynb", ".csv", ".tsv", ".md"}
    | {".png", ".jpg", ".jpeg", ".gif", ".pdf"}
)


def find(out: Path, name: str | None) -> Path | None:
    """Return the regular file that `name` gives, unless it is absent or leads out of `out`."""
    if not name or os.path.isabs(name):
        return None
    path = Path(os.path.realpath(out / name))
    return path if path.is_relative_to(out) and os.path.isfile(path) else None


def read(path: Path, size: int, start: int = 0) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(start)
            return file.read(size)
    except OSError:
        return b""


def href(out: Path, name: str | None) -> str | None:
    """Return a relative address for a file that is there and is safe to open."""
    path = find(out, name)
    if not path or path.suffix.lower() not in _INERT:
        return None
    return "./" + quote(os.fsencode(path.relative_to(out).as_posix()))

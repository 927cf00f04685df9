"""The end of a log. A run wrote its contents."""

import os
from pathlib import Path

from stillruns.api import printable, redact

TAIL_LINES, TAIL_BYTES = 15, 2 * 2**10


def tail(out: Path, name: str | None) -> str:
    """Return the last lines, or nothing if `name` is not a readable, regular file in `out`."""
    path = Path(os.path.realpath(out / (name or ".")))
    if not (path.is_relative_to(out.resolve()) and os.path.isfile(path)):
        return ""
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - TAIL_BYTES))
            data = file.read(TAIL_BYTES)
    except OSError:
        return ""
    lines = data.decode("utf-8", "replace").rstrip().split("\n")[-TAIL_LINES:]
    # A progress bar leaves only its last state.
    return redact(printable("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)))

"""What there is to say about one manifest, and the check on every path that it gives."""

import re
from difflib import get_close_matches

from attrs import define, field

from stillruns.api import FileIndex, Finding, join, printable, redact, shorten

# Each hint costs a pass over the tree.
_MOST_HINTS = 50
_ELSEWHERE = re.compile(r"(?i)[a-z]:/|~/|[a-z][a-z+]+://")


def show(text: object) -> str:
    """Quote something that the authors typed, for a message."""
    return f"`{shorten(printable(redact(str(text))), 100)}`"


def resolve(written: str, folder: str = ".") -> str | None:
    """Normalise a path with either separator. Return None if it leaves the tree."""
    text = written.strip().replace("\\", "/")
    return None if _ELSEWHERE.match(text) else join(folder, text)


@define
class Notes:
    path: str
    """The manifest."""
    findings: list[Finding] = field(factory=list)
    lines: dict[str, int | None] = field(factory=dict)
    """The first line on which each key or value was read."""
    comments: dict[str, str] = field(factory=dict)
    """What the manifest says about an expected output, by its path as written."""

    def warn(self, kind: str, message: str, line: int | None, fix: str, value: str = "") -> None:
        self.findings.append(
            Finding(kind, message, self.path, line, severity="warning", fix=fix, value=value)
        )

    def note(self, kind: str, message: str, line: int | None, value: str = "") -> None:
        self.findings.append(Finding(kind, message, self.path, line, value=value))

    def inside(self, written: str, line: int | None = None) -> str | None:
        """Normalise a path from the root, or warn and return None if it leaves the tree."""
        if (path := resolve(written)) is None:
            message = f"{show(written)} is outside the artifact, and is not used."
            fix = "Give a path from the artifact's top folder."
            self.warn("manifest-path", message, line or self.lines.get(written), fix)
        return path

    def all_inside(self, written: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.inside, written))))

    def present(self, path: str, files: FileIndex, line: int | None) -> bool:
        """Say whether a file or folder exists, and warn if it does not."""
        if path in files or path in files.folders or path in files.links:
            return True
        similar = _similar(path, files) if len(self.findings) < _MOST_HINTS else []
        fix = f"Did you mean {show(similar[0])}?" if similar else "Add it, or correct the path."
        message = f"{self.path} names {show(path)}, which is not in the artifact."
        self.warn("manifest-missing-file", message, line, fix, path)
        return False


def _similar(path: str, files: FileIndex) -> list[str]:
    folder, _, name = path.rpartition("/")
    beside = (other for other in files if other.rpartition("/")[0] == folder)
    return files.named(name) or get_close_matches(path, list(beside)[:1000], n=1, cutoff=0.8)

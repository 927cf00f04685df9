"""Which files are manifests, in which format, and which one counts."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal, NamedTuple

from stillruns.api import FileIndex, Finding, is_aside

Format = Literal["stillruns", "autoui", "codecheck"]

OWN_NAME = "stillruns.yml"
NAMES: dict[str, Format] = {
    OWN_NAME: "stillruns",
    "stillruns.yaml": "stillruns",
    "autoui-repro.yml": "autoui",
    "autoui-repro.yaml": "autoui",
    ".autoui-repro.yml": "autoui",
    ".reprobe.yaml": "autoui",
    ".reprobe.yml": "autoui",
    "reprobe.yaml": "autoui",
    "reprobe.yml": "autoui",
    "codecheck.yml": "codecheck",
    "codecheck.yaml": "codecheck",
}
# Editors on Windows add .txt, and hide it.
_YAML_FILE = re.compile(r"(?i)(.+?)(?:\.ya?ml)+(?:\.txt)?")


class Candidate(NamedTuple):
    path: str
    format: Format
    proper_name: str


def _stem(name: str) -> str:
    """Reduce the name of a YAML file to its letters, and any other name to nothing."""
    match = _YAML_FILE.fullmatch(name)
    return re.sub(r"[-_. ]", "", match[1]).casefold() if match else ""


_BY_STEM = {_stem(name): name for name in reversed(NAMES)}


def candidates(files: FileIndex) -> list[Candidate]:
    """List the manifests at the root, the one that counts first."""
    found = []
    for path in _root_files(files):
        if proper := path if path in NAMES else _BY_STEM.get(_stem(path)):
            found.append(Candidate(path, NAMES[proper], proper))
    order = list(NAMES)
    return sorted(found, key=lambda c: (order.index(c.proper_name), c.path not in NAMES, c.path))


def near_misses(files: FileIndex) -> Iterator[Finding]:
    """Point out files that may be meant as the manifest, but are not read."""
    for path in sorted(filter(_stem, _root_files(files))):
        for stem in get_close_matches(_stem(path), _BY_STEM, n=1, cutoff=0.85):
            message = f"{path} is not read as a manifest, but its name is close to one."
            fix = f"If it is a manifest, rename it to {_BY_STEM[stem]}."
            yield Finding("manifest-name", message, path, severity="warning", fix=fix)
    for path in files.named(*NAMES):
        if not is_aside(path):
            message = f"{path} is not read, as it is not at the top of the artifact."
            fix = "Move it to the top, or check its folder on its own."
            yield Finding("manifest-name", message, path, fix=fix)


def _root_files(files: FileIndex) -> list[str]:
    return [path for path in files if "/" not in path]

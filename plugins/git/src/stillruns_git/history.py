"""When a checkout's code last changed. Its .git folder is as hostile as the rest of it.

Only refs and objects are read: no configuration, and no alternates, which lead out of the tree.
"""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from dulwich.object_store import DiskObjectStore
from dulwich.objects import Commit, ObjectID, ShaFile, Tree
from dulwich.pack import Pack

from stillruns.api import Limits
from stillruns_git.packs import read_header
from stillruns_git.remote import MALFORMED, day_of

T = TypeVar("T", bound=ShaFile)

_MOST_COMMITS = 200
_MOST_READS = 5000
_MOST_BYTES = 2**27
_PROSE = re.compile(
    rb"(?i)(^|/)(readme|licen[cs]e|copying|citation|changelog|authors|notice)([-_][^/.]*)?"
    rb"(\.(txt|cff|bib|pdf|html))?$"
    rb"|\.(md|markdown|rst)$|^\.github/|^(\.gitignore|\.zenodo\.json|codemeta\.json)$"
    rb"|^docs?/(?!.*\.(py|ipynb|r|rmd|qmd|jl|sh)$)"
)


def last_code_change(folder: Path, limits: Limits) -> str | None:
    """Follow first parents from HEAD. Where history ends, give the oldest day seen."""
    day = None
    with suppress(OSError, *MALFORMED), closing(_Objects(folder, limits)) as objects:
        commit = objects.get(_head(folder, limits), Commit)
        for _ in range(_MOST_COMMITS):
            day = day_of(commit)
            if not commit.parents:
                break
            parent = objects.get(commit.parents[0], Commit)
            if not all(map(_PROSE.search, _changes(objects, parent.tree, commit.tree))):
                break
            commit = parent
    return day


class _Objects:
    """Reads a bounded number of objects of bounded size. Raises ValueError past that."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder, self._largest = folder, limits.text_file
        self._reads, self._bytes = _MOST_READS, _MOST_BYTES
        with suppress(FileNotFoundError):
            for name in os.listdir(folder / "objects" / "pack"):
                _plain_file(folder, f"objects/pack/{name}")
        self._store = DiskObjectStore(folder / "objects")
        self._packs = self._store.packs

    def get(self, sha: ObjectID, kind: type[T]) -> T:
        if pack := next((pack for pack in self._packs if sha in pack), None):
            self._check_chain(pack, sha)
            found = pack[sha]
        else:
            path = _plain_file(self._folder, f"objects/{sha[:2].decode()}/{sha[2:].decode()}")
            self._spend(path.stat().st_size)
            found = ShaFile.from_path(str(path), sha, max_size=self._largest)
            self._spend(found.raw_length())
        if not isinstance(found, kind):
            raise ValueError("an object is of the wrong kind")
        return found

    def close(self) -> None:
        self._store.close()

    def _check_chain(self, pack: Pack, sha: ObjectID) -> None:
        with open(pack.data.path, "rb") as file:
            base: int | bytes | None = sha
            while base is not None:
                file.seek(
                    base if isinstance(base, int) else pack.index.object_offset(ObjectID(base))
                )
                header = read_header(file)
                self._spend(header.size)
                base = header.base

    def _spend(self, size: int) -> None:
        self._reads, self._bytes = self._reads - 1, self._bytes - size
        if size > self._largest or min(self._reads, self._bytes) < 0:
            raise ValueError("the history is too large to read")


def _head(folder: Path, limits: Limits) -> ObjectID:
    def read(name: str) -> bytes:
        with open(_plain_file(folder, name), "rb") as file:
            return file.read(limits.text_file).strip()

    head = read("HEAD")
    if (name := head.removeprefix(b"ref: ")) != head:
        try:
            head = read(name.decode())
        except FileNotFoundError:
            head = re.findall(rb"(?m)^(\w+) %s\r?$" % re.escape(name), read("packed-refs"))[0]
    if not re.fullmatch(rb"[0-9a-f]{40}", head):
        raise ValueError("HEAD names no commit")
    return ObjectID(head)


def _plain_file(folder: Path, name: str) -> Path:
    path = folder / name
    if Path(os.path.realpath(path)) != path or not path.is_relative_to(folder):
        raise ValueError("a path in .git passes through a link, or leads out of it")
    if not stat.S_ISREG(path.lstat().st_mode):
        raise ValueError("a path in .git is not a regular file")
    return path


def _changes(objects: _Objects, old: ObjectID, new: ObjectID) -> Iterator[bytes]:
    """Name the files that differ between two trees."""
    pending: list[tuple[bytes, list[ObjectID | None]]] = [(b"", [old, new])]
    while pending:
        prefix, pair = pending.pop()
        sides = [_listing(objects, sha) for sha in pair]
        for name in {name for name, _ in sides[0].items() ^ sides[1].items()}:
            entries = [side.get(name) for side in sides]
            trees = [e[1] if e and stat.S_ISDIR(e[0]) else None for e in entries]
            if any(trees):
                pending.append((prefix + name + b"/", trees))
            if any(e and not stat.S_ISDIR(e[0]) for e in entries):
                yield prefix + name


def _listing(objects: _Objects, sha: ObjectID | None) -> dict[bytes, tuple[int, ObjectID]]:
    items = objects.get(sha, Tree).items() if sha else []
    return {item.path: (item.mode, item.sha) for item in items}

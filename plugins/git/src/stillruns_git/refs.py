"""Settling what an address names against the refs that a server advertises."""

import re
from collections.abc import Mapping

from attrs import frozen

from stillruns.api import FetchError, printable, shorten
from stillruns_git.address import Address


@frozen
class Target:
    want: str
    """The object to ask for: a commit, an annotated tag, or an abbreviated id."""
    commit: str
    """The commit that it stands for, as far as the refs tell."""
    path: str = ""


def choose(address: Address, refs: Mapping[str, str]) -> Target:
    if not refs:
        raise FetchError(f"{address.shown} is an empty repository.")
    if not address.ref:
        return _named(_default_branch(address, refs), refs)
    parts = address.ref.split("/")
    # A branch name may hold slashes, so the longest name that exists wins.
    for length in range(len(parts), 0 if address.page else len(parts) - 1, -1):
        name, path = "/".join(parts[:length]), "/".join(filter(None, parts[length:]))
        if re.fullmatch(r"[0-9a-fA-F]{40}", name):
            return Target(name.lower(), name.lower(), path)
        for full in (name, f"refs/tags/{name}", f"refs/heads/{name}"):
            if full in refs:
                return _named(full, refs, path)
        if re.fullmatch(r"[0-9a-fA-F]{4,39}", name):
            return Target(name.lower(), name.lower(), path)
    raise unknown_ref(address, address.ref)


def unknown_ref(address: Address, ref: str) -> FetchError:
    name = shorten(printable(ref.removeprefix("refs/tags/").removeprefix("refs/heads/")), 100)
    return FetchError(f"{address.shown} has no branch, tag or commit {name!r}.")


def _named(name: str, refs: Mapping[str, str], path: str = "") -> Target:
    return Target(refs[name], refs.get(f"{name}^{{}}", refs[name]), path)


def _default_branch(address: Address, refs: Mapping[str, str]) -> str:
    """HEAD may name a branch that was never pushed."""
    branches = [name for name in refs if name.startswith("refs/heads/")]
    only = branches if len(branches) == 1 else []
    for name in ("HEAD", "refs/heads/main", "refs/heads/master", *only):
        if name in refs:
            return name
    raise FetchError(f"{address.shown} has no default branch. Name one by adding @BRANCH.")

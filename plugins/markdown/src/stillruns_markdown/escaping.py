"""Strangers' text as Markdown that renders to the same text, in CommonMark and on GitHub."""

import re

_SPECIAL = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKER = re.compile(r"^(\d*)((?<=\d)[.)](?!\S)|(?<!\d)[-+=:])")
# Renderers link addresses and mentions even when they are escaped, but never inside code.
_LINKABLE = re.compile(r"//|www\.|@|#\d|\w\.[^\W\d_]{2}", re.IGNORECASE)
# GitHub's parser stops counting a long run of backticks, so no delimiter could outdo one.
_LONG_RUN = re.compile(r"(`{40})`+")


def text(value: str) -> str:
    """Make one line of prose, safe at the start of a block too."""
    return _BLOCK_MARKER.sub(r"\1\\\2", " ".join(map(_word, value.split())))


def code(value: str) -> str:
    line = _LONG_RUN.sub(r"\1…", " ".join(value.split())) or " "
    ticks = "`" * (_longest_run(line) + 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def fence(value: str) -> str:
    """Make a block, which must not be indented or put in a list."""
    body = _LONG_RUN.sub(r"\1…", value.strip("\n"))
    ticks = "`" * max(3, _longest_run(body) + 1)
    return f"{ticks}text\n{body}\n{ticks}"


def _word(word: str) -> str:
    if not _LINKABLE.search(word):
        return _SPECIAL.sub(r"\\\g<0>", word)
    core = word.lstrip("(\"'").rstrip(".,;:)\"'")
    before, _, after = word.partition(core)
    return f"{before}{code(core)}{after}"


def _longest_run(value: str) -> int:
    return max(map(len, re.findall(r"`+", value)), default=0)

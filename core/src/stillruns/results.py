"""Telling results from the shells of results."""

import re
from collections.abc import Mapping
from pathlib import Path

_TABLES = (".csv", ".tsv")
_LONGEST_HEADER = 4096
_NUMBER = re.compile(r"(?<![\w.])\d")


def is_bare_header(text: str) -> bool:
    """Say whether a text is one line of column names, with no row under it."""
    line = text.strip()
    columns = re.split(r"\t|[,;](?! )", line)
    return "\n" not in line and len(columns) > 1 and not _NUMBER.search(line)


def sort_files(root: Path, wrote: Mapping[str, int]) -> tuple[list[str], list[str]]:
    """Split written files into results and tables with no rows. Programs and blanks are neither."""
    results, empty_tables = [], []
    for path in (path for path, size in wrote.items() if size):
        with open(root / path, "rb") as file:
            head = file.read(_LONGEST_HEADER)
        is_small_table = path.lower().endswith(_TABLES) and wrote[path] < _LONGEST_HEADER
        if is_small_table and is_bare_header(head.decode(errors="replace")):
            empty_tables.append(path)
        elif not head.startswith(b"\x7fELF"):
            results.append(path)
    return results, empty_tables

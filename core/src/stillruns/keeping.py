"""Copies of logs, executed documents and outputs, for the folder beside the report."""

import shutil
from pathlib import Path

from stillruns.records.report import Output
from stillruns.settings import Limits
from stillruns.text import printable

EVIDENCE = "evidence"


class Keeper:
    """Keeps files until the limits on their size and number are used up."""

    def __init__(self, out: Path, limits: Limits) -> None:
        self.out, self._limits = out, limits
        self._bytes_left, self._count_left = int(limits.kept_total), limits.kept_count

    def keep(self, source: Path, name: str) -> str:
        """Copy a regular file that is known to be of a bounded size."""
        kept = f"{EVIDENCE}/{_portable(name)}"
        (self.out / kept).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, self.out / kept)
        return kept

    def output(self, source: Path, size: int, name: str, path: str) -> Output:
        if size > min(self._limits.kept_file, self._bytes_left) or not self._count_left:
            return Output(path, size)
        try:
            kept = self.keep(source, name)
        except OSError:
            # The host's file system may refuse a name that the sandbox's took.
            return Output(path, size)
        self._bytes_left -= size
        self._count_left -= 1
        return Output(path, size, kept)


def _portable(name: str) -> str:
    return printable(name).translate(dict.fromkeys(map(ord, '\\:*?"<>|\n\t'), "_"))

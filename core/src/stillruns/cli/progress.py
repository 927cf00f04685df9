"""Progress on standard error: a spinner on a terminal, and plain lines anywhere else."""

import sys
from typing import TYPE_CHECKING, Self

from stillruns.text import printable, redact

if TYPE_CHECKING:
    from rich.status import Status


class Progress:
    def __init__(self) -> None:
        self._status: Status | None = None
        self._last = ""

    def __call__(self, message: str) -> None:
        message = redact(printable(message))
        if sys.stderr.isatty():
            self._spin(message)
        elif message != self._last:
            print(message, file=sys.stderr, flush=True)
        self._last = message

    def stop(self) -> None:
        if self._status:
            self._status.stop()
        self._status = None

    def _spin(self, message: str) -> None:
        from rich.console import Console
        from rich.text import Text

        if not self._status:
            self._status = Console(stderr=True).status("")
            self._status.start()
        self._status.update(Text(message))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

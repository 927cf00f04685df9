"""Errors that end in one line for the user, never a traceback."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stillruns.records.plan import Need


class StillrunsError(Exception):
    """Base of every error that stillruns raises on purpose."""

    exit_status = 3


class UsageError(StillrunsError):
    """The command line, the configuration or another input of the operator's is wrong."""

    exit_status = 2


class FetchError(StillrunsError):
    """The source could not be had."""

    exit_status = 1


class UnreadableError(StillrunsError):
    """A file is too large, malformed, or not what its name says."""

    exit_status = 2


class ToolError(StillrunsError):
    """stillruns, or something it relies on, failed. This says nothing about the artifact."""


class UnmetNeedError(StillrunsError):
    """No environment can be built for what the artifact asks."""

    def __init__(
        self,
        message: str,
        *,
        need: "Need | None" = None,
        fix: str = "",
        log: str = "",
        ours: bool = False,
    ) -> None:
        super().__init__(message)
        self.need = need
        self.fix = fix
        self.log = log
        self.ours = ours
        """True when the request is sound and it is we who cannot supply it."""

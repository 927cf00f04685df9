"""The services that the core gives to plugins. Each starts when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from stillruns.config import Config
from stillruns.plugins import Plugins
from stillruns.settings import EngineName
from stillruns.store import Store

if TYPE_CHECKING:
    from subprocess import CompletedProcess

    from stillruns.conda import Conda
    from stillruns.janitor import Janitor
    from stillruns.records.plan import Plan, Survey
    from stillruns.records.source import Artifact, Reference
    from stillruns.sandbox import Sandbox


class Session:
    """One use of stillruns. Close it, or use it in `with`, to delete its scratch folders."""

    def __init__(
        self,
        config: Config | None = None,
        *,
        engine: EngineName | None = None,
        progress: Callable[[str], object] = lambda _: None,
    ) -> None:
        self.config = config or Config()
        self.limits = self.config.limits
        self.progress = progress
        """Call this with a short phrase that says what is happening now."""
        self.store = Store()
        self._engine = engine or self.config.sandbox.engine
        self._closing = ExitStack()
        self._closing.callback(self.store.close)

    @cached_property
    def plugins(self) -> Plugins:
        return Plugins(self.config)

    @cached_property
    def janitor(self) -> Janitor:
        from stillruns.janitor import Janitor

        janitor = Janitor()
        self._closing.callback(janitor.close)
        return janitor

    @cached_property
    def conda(self) -> Conda:
        from stillruns.conda import Conda

        return Conda(self)

    @cached_property
    def sandbox(self) -> Sandbox:
        """The sandbox. Raises ToolError when no engine works."""
        from stillruns.sandbox import Sandbox

        return Sandbox(self, self._engine)

    def scratch(self, name: str) -> Path:
        """Make an empty folder that lasts as long as the session."""
        return self.store.scratch(name)

    def fetch(self, reference: Reference) -> Artifact:
        """Fetch through whichever enabled fetcher recognises the reference."""
        from stillruns.fetching import fetch_artifact

        return fetch_artifact(reference, self)

    def detect(self, reference: Reference) -> tuple[Survey, Plan]:
        """Fetch and plan, and run nothing."""
        from stillruns.detecting import survey_tree
        from stillruns.files import FileIndex
        from stillruns.planning import make_plan

        artifact = self.fetch(reference)
        survey = survey_tree(artifact, FileIndex(artifact.root, self.limits), self)
        return survey, make_plan(survey)

    def run_tool(
        self, name: str, argv: Sequence[str], variables: Mapping[str, str], stdin: str = ""
    ) -> CompletedProcess[str]:
        """Run a trusted program on the host. It must never be given an artifact's code."""
        from stillruns.hosttools import run_tool

        return run_tool(self, name, argv, variables, stdin)

    def close(self) -> None:
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

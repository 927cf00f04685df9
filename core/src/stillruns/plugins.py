"""Finding and loading plugins. One that is off is never imported."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, distributions
from pathlib import Path
from typing import Any, Literal, TypeVar

import pluggy
from attrs import frozen

from stillruns import hookspecs, protocols
from stillruns.config import Config
from stillruns.errors import StillrunsError, ToolError, UsageError

GROUP = "stillruns.plugins.v1"
HOOKS: dict[type[protocols.Component], str] = {
    protocols.Fetcher: "stillruns_fetchers",
    protocols.Detector: "stillruns_detectors",
    protocols.Toolchain: "stillruns_toolchains",
    protocols.Runner: "stillruns_runners",
    protocols.Scorer: "stillruns_scorers",
    protocols.BadgeMapper: "stillruns_badge_mappers",
    protocols.Reporter: "stillruns_reporters",
}
C = TypeVar("C", bound=protocols.Component)


@frozen
class PluginInfo:
    name: str
    version: str
    state: Literal["on", "off", "broken"]
    hooks: tuple[str, ...] = ()
    reason: str = ""


class Plugins:
    """The enabled plugins, and the objects that they offer."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._manager = pluggy.PluginManager("stillruns")
        self._manager.add_hookspecs(hookspecs)
        self._offered: dict[type, list[Any]] = {}
        installed = _installed()
        self.infos = [self._load(name, installed[name]) for name in sorted(installed)]
        states = {info.name: info for info in self.infos}
        for name in (*(config.plugins.enabled or ()), *config.plugins.disabled):
            if name not in states:
                raise UsageError(f"{config.file}: the plugin {name!r} is not installed.")
            if states[name].state == "broken":
                raise ToolError(f"The plugin {name!r} is required, but {states[name].reason}")

    def all(self, kind: type[C]) -> list[C]:
        """List the objects of one kind, highest priority first."""
        if kind not in self._offered:
            self._offered[kind] = sorted(self._gather(kind), key=lambda c: (-c.priority, c.name))
        return self._offered[kind]

    def _gather(self, kind: type[C]) -> Iterator[C]:
        providers: dict[str, str] = {}
        for hook in getattr(self._manager.hook, HOOKS[kind]).get_hookimpls():
            with boundary(hook.plugin_name):
                offered = list(hook.function(*[self._config for _ in hook.argnames]))
            for component in offered:
                if other := providers.get(component.name):
                    raise ToolError(
                        f"The plugins {other!r} and {hook.plugin_name!r} both offer "
                        f"{component.name!r}. Disable one."
                    )
                providers[component.name] = hook.plugin_name
                yield component

    def _load(self, name: str, points: list[EntryPoint]) -> PluginInfo:
        settings = self._config.plugins
        version = _version(points[0].dist)
        if name in settings.disabled or not (settings.enabled is None or name in settings.enabled):
            return PluginInfo(name, version, "off", reason="the configuration turns it off")
        # The all-in-one and a separate install may both list the same target.
        if len(targets := sorted({point.value for point in points})) > 1:
            return PluginInfo(name, version, "broken", reason=f"it is claimed by {targets}")
        try:
            plugin = points[0].load()
            self._manager.register(plugin, name)
            self._manager.check_pending()
        except Exception as error:
            if self._manager.has_plugin(name):
                self._manager.unregister(name=name)
            return PluginInfo(name, version, "broken", reason=f"it failed to load: {error}")
        hooks = (c.name.removeprefix("stillruns_") for c in self._callers(plugin))
        return PluginInfo(name, version, "on", tuple(sorted(hooks)))

    def _callers(self, plugin: object) -> list[pluggy.HookCaller]:
        return self._manager.get_hookcallers(plugin) or []


@contextmanager
def boundary(name: str) -> Iterator[None]:
    """Turn a plugin's crash into our failure, under the plugin's name."""
    try:
        yield
    except StillrunsError:
        raise
    except Exception as error:
        raise ToolError(f"The {name} plugin failed: {type(error).__name__}: {error}") from error


@cache
def _version(distribution: Any) -> str:
    return str(distribution.version) if distribution else ""


def _installed() -> dict[str, list[EntryPoint]]:
    """List entry points, except in the current folder: it may be a stranger's."""
    here = Path.cwd()
    folders = [entry for entry in sys.path if entry and Path(entry).absolute() != here]
    found = defaultdict(list)
    for distribution in distributions(path=folders):
        for point in distribution.entry_points.select(group=GROUP):
            found[point.name].append(point)
    # A separate install comes before the bundled copy, whose version ends in +all.
    return {
        name: sorted(points, key=lambda point: _version(point.dist).endswith("+all"))
        for name, points in found.items()
    }

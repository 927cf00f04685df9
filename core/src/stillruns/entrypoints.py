"""What is installed, from metadata alone."""

import os
import sys
from collections import defaultdict
from functools import cache
from importlib.metadata import Distribution, EntryPoint, distributions

PLUGINS = "stillruns.plugins.v1"
COMMANDS = "stillruns.commands.v1"


def installed(group: str) -> dict[str, list[EntryPoint]]:
    """List entry points by name, except in the current folder: it may be a stranger's."""
    folders = [entry for entry in sys.path if os.path.abspath(entry) != os.getcwd()]
    found = defaultdict(list)
    for distribution in distributions(path=folders):
        for point in distribution.entry_points.select(group=group):
            found[point.name].append(point)
    # A separate install comes before the bundled copy, whose version ends in +all.
    for points in (points for points in found.values() if len(points) > 1):
        points.sort(key=lambda point: version_of(point.dist).endswith("+all"))
    return dict(found)


@cache
def version_of(distribution: Distribution | None) -> str:
    return distribution.version if distribution else ""

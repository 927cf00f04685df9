"""Build the all-in-one distribution from core/ and plugins/*/."""

import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

# Bundled plugins get a folder of their own, so that a separate install shares no file with them.
BUNDLE = "stillruns_bundled"
DATA = ("config", "images", "schemas", "docs/examples")


def _plugin_projects(root: str) -> list[Path]:
    return sorted(Path(root).glob("plugins/*/pyproject.toml"))


def _entry_points(projects: list[dict[str, Any]]) -> dict[str, dict[str, str]]:
    groups: dict[str, dict[str, str]] = {}
    for project in projects:
        for group, points in project.get("entry-points", {}).items():
            for name, target in points.items():
                if groups.setdefault(group, {}).setdefault(name, target) != target:
                    raise ValueError(f"{project['name']} reuses the entry point {name!r}")
    return groups


class GatherMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        files = [Path(self.root, "core/pyproject.toml"), *_plugin_projects(self.root)]
        projects = [tomllib.loads(file.read_text("utf-8"))["project"] for file in files]
        needed = {line for project in projects for line in project.get("dependencies", [])}
        metadata["version"] = f"{projects[0]['version']}+all"
        metadata["scripts"] = projects[0]["scripts"]
        metadata["dependencies"] = sorted(needed)
        metadata["entry-points"] = _entry_points(projects)


class GatherFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sources = [str(file.parent / "src") for file in _plugin_projects(self.root)]
        included = build_data["force_include"]
        if version != "editable":
            included.update(dict.fromkeys(sources, BUNDLE))
            included[f"{self.root}/core/src/stillruns"] = "stillruns"
            included.update({f"{self.root}/{name}": f"stillruns/_data/{name}" for name in DATA})
        self._folder = tempfile.TemporaryDirectory()
        path_file = Path(self._folder.name, f"{BUNDLE}.pth")
        path_file.write_text("\n".join(sources if version == "editable" else [BUNDLE]), "utf-8")
        included[str(path_file)] = path_file.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()

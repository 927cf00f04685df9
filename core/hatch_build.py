"""Put the repository's shared data folders inside the core's wheel and sdist."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipData(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        core = Path(self.root)
        # An sdist holds the data already, and an editable install reads the checkout.
        if version == "editable" or (core / "PKG-INFO").exists():
            return
        inside = "src/stillruns/_data" if self.target_name == "sdist" else "stillruns/_data"
        for folder in ("config", "images", "schemas", "docs/examples"):
            build_data["force_include"][str(core.parent / folder)] = f"{inside}/{folder}"

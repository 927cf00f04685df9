"""Write report.schema.json from the records. `nox -s schemas` runs this."""

import json
from pathlib import Path

import msgspec

from stillruns.api import Report

FILE = Path(__file__).with_name("report.schema.json")


def generate() -> str:
    schema = msgspec.json.schema(Report)
    for definition in schema["$defs"].values():
        # Every key is always written. Unknown keys are allowed, since a release may add some.
        definition["required"] = list(definition["properties"])
        for stated in definition["properties"].values():
            stated.pop("default", None)
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "report.json"}
    return json.dumps({**heading, **schema}, indent=2) + "\n"


if __name__ == "__main__":
    FILE.write_text(generate(), "utf-8")

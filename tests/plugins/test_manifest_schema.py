"""Run this file to write schemas/manifest.schema.json again."""

import json
import re
from pathlib import Path

import attrs
import jsonschema
import msgspec
import pytest
from ruamel.yaml import YAML

from stillruns_manifest import records
from stillruns_manifest.loading import read_text
from stillruns_manifest.notes import Notes
from stillruns_manifest.writing import _GUIDE, write

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "schemas/manifest.schema.json"
DOCS = (ROOT / "docs/manifest.md").read_text("utf-8")
SCALAR = {"type": ["string", "number", "boolean"]}
AMOUNT = {"type": ["string", "number"], "minimum": 0}
TEXTS = {"type": ["string", "array"], "items": {"type": "string"}}
# Where people write something other than what the record holds.
WRITTEN_AS = {
    "version": {"enum": [records.VERSION, str(records.VERSION)]},
    "arguments": {**SCALAR, "type": [*SCALAR["type"], "array"], "items": SCALAR},
    "variables": {"type": "object", "additionalProperties": SCALAR},
    "install_project": {**TEXTS, "type": ["boolean", *TEXTS["type"]]},
    "value": SCALAR,
    **dict.fromkeys(["python", "timeout", "memory", "disk", "relative", "absolute"], AMOUNT),
}


def generate():
    schema = msgspec.json.schema(records.Manifest)
    for name, definition in schema["$defs"].items():
        kind, keys = getattr(records, name), definition["properties"]
        del keys["line"]
        for key, stated in keys.items():
            stated.pop("default", None)
            one_or_many = {"anyOf": [stated, stated["items"]]} if "items" in stated else stated
            keys[key] = WRITTEN_AS.get(key, one_or_many)
        definition["additionalProperties"] = False
        definition["type"] = ["object", "string"] if kind.short else "object"
    schema["$defs"]["Manifest"]["required"] = ["version"]
    schema["$defs"]["StepEntry"]["if"] = {"type": "object"}
    one_of = [{"required": [key]} for key in ("run", "file", "command")]
    schema["$defs"]["StepEntry"]["then"] = {"oneOf": one_of}
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "stillruns.yml"}
    return json.dumps({**heading, **schema}, indent=2) + "\n"


def validate(text):
    jsonschema.validate(YAML(typ="safe").load(text), json.loads(SCHEMA.read_text("utf-8")))


def read_cleanly(text):
    manifest = read_text(text, "stillruns", notes := Notes("stillruns.yml"))
    assert notes.findings == []
    return manifest


def test_the_schema_is_current():
    assert SCHEMA.read_text("utf-8") == generate()


def test_the_documented_example_is_valid_as_shown_and_as_rewritten():
    [example] = re.findall(r"```yaml\n(.*?)```", DOCS, re.DOTALL)
    validate(example)
    manifest = read_cleanly(example)
    validate(rewritten := write(manifest, (), ()))
    assert read_cleanly(rewritten) == manifest


@pytest.mark.parametrize("key", _GUIDE)
def test_each_example_that_init_suggests_is_valid(key):
    validate(text := f"version: 1\n{_GUIDE[key][1]}")
    assert getattr(read_cleanly(text), key) != getattr(records.Manifest(), key)


@pytest.mark.parametrize(
    "text",
    [
        "steps: [a.py]",
        "version: 2",
        "version: 1\nauthors: me",
        "version: 1\nsteps: [{file: a.py, command: make}]",
        "version: 1\nsteps: [{file: a.py, line: 3}]",
        "version: 1\ndata: [{folder: data}]",
    ],
)
def test_the_schema_rejects(text):
    with pytest.raises(jsonschema.ValidationError):
        validate(text)


def test_every_key_is_documented():
    kinds = [getattr(records, name) for name in json.loads(generate())["$defs"]]
    keys = {key for kind in kinds for key in attrs.fields_dict(kind)} - {"line"}
    assert {key for key in keys if f"`{key}`" not in DOCS} == set()


if __name__ == "__main__":
    SCHEMA.write_text(generate(), "utf-8")

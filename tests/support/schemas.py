"""Real output, checked against the published schema."""

import json
from functools import cache

from jsonschema import Draft202012Validator

from stillruns.resources import data_path


def validate_report(document):
    _validator().validate(document)


@cache
def _validator():
    return Draft202012Validator(json.loads(data_path("schemas/report.schema.json").read_bytes()))

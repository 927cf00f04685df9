"""What this machine has. A test that lacks something skips, except in CI, where it fails."""

import os
from functools import cache

import pytest

from stillruns.api import Request, Session, ToolError


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_engine(name):
    if problem := _problem_with(name):
        lacking(problem)
    return name


@cache
def _problem_with(engine):
    try:
        with Session(engine=engine) as session:
            session.sandbox.run(Request(("true",)))
    except ToolError as error:
        return str(error)
    return None

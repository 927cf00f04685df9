"""Fixtures for every test: no user's settings, one lasting store, and both sandbox engines."""

import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import stillruns
from stillruns.api import Config, Session
from support.machine import require_engine
from support.schemas import validate_report
from support.trees import write_tree

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_store():
    """All workers share it, and it outlives the run, so that each environment is built once."""
    default = Path(tempfile.gettempdir(), f"stillruns-tests-{os.getuid()}")
    return Path(os.environ.get("STILLRUNS_TEST_CACHE") or default).resolve()


@pytest.fixture(scope="session", autouse=True)
def _isolated(shared_store):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("STILLRUNS_")]:
            patch.delenv(name)
        patch.setenv("STILLRUNS_CACHE", str(shared_store))
        patch.setenv("STILLRUNS_CONFIG", os.devnull)
        yield


@pytest.fixture(params=["bubblewrap", "docker"])
def engine(request):
    return require_engine(request.param)


@pytest.fixture
def check(tmp_path):
    """Run an artifact given as files. `config` is the user's overrides, as YAML or a mapping."""

    def check(files, *, config=None, engine="bubblewrap", **run_options):
        if not run_options.get("no_run"):
            require_engine(engine)
        artifact, out = write_tree(tmp_path / "artifact", files), tmp_path / "out"
        overrides = tmp_path / "config.yaml"
        overrides.write_text(config if isinstance(config, str) else json.dumps(config or {}))
        with Session(Config(overrides), engine=engine) as session:
            report = stillruns.run(artifact, out, session=session, **run_options)
        validate_report(json.loads((out / "report.json").read_text("utf-8")))
        return report

    return check

"""Installs outside the checkout, by pip."""

import json
import re
import shutil
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.gitserver import commit
from support.installs import ROOT, install
from support.machine import require_engine

PROJECTS = [ROOT / "core/pyproject.toml", *sorted(ROOT.glob("plugins/*/pyproject.toml"))]
SHIPPED = ("config", "core", "docs/examples", "images", "plugins", "schemas")


def requirements():
    projects = (tomllib.loads(file.read_text("utf-8"))["project"] for file in PROJECTS)
    return [Requirement(line) for project in projects for line in project["dependencies"]]


def run_example(cli, name, *what):
    require_engine("bubblewrap")
    cli.program = install(cli.folder / "venv", "--no-compile", *what)
    shutil.copytree(ROOT / "docs/examples" / name, cli.folder / name)
    done = cli("run", name, "--out=out", "--sandbox=bubblewrap")
    assert done.returncode == 0, done.stdout + done.stderr
    return cli.report()


def test_from_a_wheel(cli, built_wheel):
    assert run_example(cli, "notebook", built_wheel).verdict == "runs"
    assert "example script: runs" in cli("doctor", "--smoke", "--sandbox=bubblewrap").stdout


def test_from_a_git_url(cli):
    for folder in SHIPPED:
        shutil.copytree(ROOT / folder, cli.folder / "clone" / folder)
    names = ("pyproject.toml", "README.md", "LICENSE", ".gitignore")
    commit(cli.folder / "clone", {name: (ROOT / name).read_bytes() for name in names})
    assert run_example(cli, "notebook", f"git+{(cli.folder / 'clone').as_uri()}").verdict == "runs"


@pytest.mark.parametrize(
    ("example", "plugins"),
    [("script", {"local", "python"}), ("notebook", {"local", "python", "jupyter"})],
)
def test_the_core_with_only_the_plugins_needed(cli, example, plugins):
    report = run_example(cli, example, "./core", *(f"./plugins/{name}" for name in plugins))
    assert (report.verdict, set(report.plugins)) == ("runs", plugins)


def test_the_wheel_holds_the_data_and_no_bytecode(built_wheel):
    with zipfile.ZipFile(built_wheel) as wheel:
        schema = json.loads(wheel.read("stillruns/_data/schemas/report.schema.json"))
        assert [name for name in wheel.namelist() if name.endswith(".pyc")] == []
    assert schema["title"] == "report.json"


def test_no_dependency_bears_one_of_our_names():
    assert [r for r in requirements() if canonicalize_name(r.name).startswith("stillruns")] == []


def test_the_lock_pins_every_dependency_and_names_no_place():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    assert all(re.fullmatch(r"[\w-]+==[\w.]+( ; [^/]+)?", line) for line in lines)
    locked = dict(line.split(" ;")[0].split("==") for line in lines)
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"].values()
    tools = [Requirement(line) for group in groups for line in group if isinstance(line, str)]
    for wanted in (*requirements(), *tools):
        assert locked[canonicalize_name(wanted.name)] in wanted.specifier

"""A first run: an empty store, no program on PATH, and a umask that shares nothing."""

import os

import pytest

from stillruns.folders import remove_tree
from support.installs import ROOT, bare_variables
from support.machine import require_engine

NOTEBOOK = {file.name: file.read_bytes() for file in (ROOT / "docs/examples/notebook").iterdir()}


def first_run(operator, umask):
    store = operator.folder / "store"
    operator.variables = bare_variables(operator.folder, store)
    report = operator.check(NOTEBOOK, umask=umask)
    remove_tree(store)
    assert report.verdict == "runs", report.blockers
    assert report.steps[0].outputs
    assert (operator.folder / "out/report.html").exists()


def test_as_an_ordinary_user(ordinary):
    first_run(ordinary, 0o077)


@pytest.mark.skipif(os.getuid() != 0, reason="The tests do not run as root.")
def test_as_root(cli):
    require_engine("bubblewrap")
    first_run(cli, 0o077)


def test_an_ordinary_users_report_is_their_own(ordinary):
    assert ordinary.check(NOTEBOOK).verdict == "runs"
    owners = {path.lstat().st_uid for path in ordinary.folder.rglob("*")}
    assert owners == {ordinary.uid or os.getuid()}

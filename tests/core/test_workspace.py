import os
import shutil

import pytest

from stillruns.api import Edit, FileIndex, Mend, Remedy, Session
from stillruns.workspace import Workspace
from support.trees import write_tree

REMEDY = Remedy("test", "A change.")


@pytest.fixture
def workspace(tmp_path):
    root = write_tree(tmp_path / "artifact", {"a.txt": "one", "data/b.txt": "two"})
    with Session() as session:
        yield Workspace(FileIndex(root, session.limits), session)


def test_only_files_that_changed_count_as_written(workspace):
    before = workspace.snapshot()
    write_tree(workspace.root, {"a.txt": "uno!", "new.csv": "x", "__pycache__/m.pyc": "x"})
    (workspace.root / "link.csv").symlink_to("data/b.txt")
    assert workspace.written_since(before) == {"a.txt": 4, "new.csv": 1}


def test_restoring_undoes_an_attempt_and_keeps_earlier_steps_work(workspace):
    write_tree(workspace.root, {"kept.csv": "kept", "a.txt": "rewritten"})
    workspace.commit()
    checkpoint = workspace.snapshot()
    write_tree(workspace.root, {"kept.csv": "spoiled", "a.txt": "", "out/half.csv": "x"})
    shutil.rmtree(workspace.root / "data")
    workspace.restore()
    assert workspace.snapshot() == checkpoint
    assert (workspace.root / "a.txt").read_text() == "rewritten"
    assert (workspace.root / "data/b.txt").read_text() == "two"


def test_a_folder_swapped_for_a_link_leads_no_write_outside(workspace, tmp_path):
    outside = write_tree(tmp_path / "outside", {"b.txt": "private"})
    shutil.rmtree(workspace.root / "data")
    (workspace.root / "data").symlink_to(outside)
    edits = (Edit("data/b.txt", "private", "changed"),)
    workspace.apply(
        Mend(REMEDY, make_folders=("data/new",), links={"data/l": "a.txt"}, edits=edits)
    )
    workspace.restore()
    assert os.listdir(outside) == ["b.txt"]
    assert (outside / "b.txt").read_text() == "private"
    assert (workspace.root / "data/b.txt").read_text() == "two"


def test_mends_change_the_copy_and_never_the_artifact(workspace, tmp_path):
    workspace.apply(Mend(REMEDY, links={"x/B.txt": "data/b.txt"}, edits=(Edit("a.txt", "o", "0"),)))
    assert (workspace.root / "x/B.txt").read_text() == "two"
    assert (workspace.root / "a.txt").read_text() == "0ne"
    assert (tmp_path / "artifact/a.txt").read_text() == "one"

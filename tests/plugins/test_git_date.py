import os
import shutil
import subprocess
import sys

import pytest

from stillruns.api import Config, FileIndex, Source, Survey
from stillruns_git.components import CheckoutDate
from support.gitserver import commit, git


def dates(root):
    needs = CheckoutDate().detect(FileIndex(root, Config().limits), Survey(Source("x"), ()))
    return [need.value for need in needs if need.kind == "date"]


@pytest.fixture
def repo(tmp_path):
    repo = tmp_path / "r"
    many = {f"src/{number}.py": str(number) for number in range(30)}
    commit(repo, many, date="2018-01-01")
    commit(repo, {"src/1.py": "changed"}, date="2019-02-02")
    commit(repo, {"README.md": "", "docs/guide.html": "", "LICENSE": ""}, date="2023-03-03")
    commit(repo, {"src/README.txt": "", "CITATION.cff": ""}, date="2024-04-04")
    return repo


def test_prose_does_not_move_the_date(repo):
    assert dates(repo) == ["2019-02-02"]
    git(repo, "gc", "-q", "--aggressive")
    assert dates(repo) == ["2019-02-02"]
    commit(repo, {"docs/example.ipynb": ""}, date="2025-05-05")
    assert dates(repo) == ["2025-05-05"]


def test_a_shallow_clone_has_the_date_of_head(repo, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", repo.as_uri(), "shallow")
    assert dates(tmp_path / "shallow") == ["2024-04-04"]


def test_a_detached_head(repo):
    git(repo, "switch", "-q", "--detach", "HEAD~3")
    assert dates(repo) == ["2018-01-01"]


def test_nothing_outside_the_tree_is_read(repo, tmp_path):
    git(tmp_path, "clone", "-q", "--shared", "r", "borrowing")
    shutil.copytree(repo, tmp_path / "linking", ignore=shutil.ignore_patterns("objects"))
    (tmp_path / "linking/.git/objects").symlink_to(repo / ".git/objects")
    assert dates(tmp_path / "borrowing") == dates(tmp_path / "linking") == []


@pytest.mark.parametrize("head", ["", "ref: refs/heads/none", "ref: ../../x", "1" * 40, None])
def test_a_broken_git_folder_gives_no_date(repo, head):
    path = repo / ".git/HEAD"
    path.unlink()
    if head is None:
        os.mkfifo(path)
    else:
        path.write_text(head)
    assert dates(repo) == []


def test_a_plain_folder_does_not_import_dulwich(tmp_path):
    code = (
        "import sys; from pathlib import Path; from stillruns.api import *\n"
        "from stillruns_git.components import *\n"
        "print(GitFetcher().recognises(Reference(sys.argv[1])))\n"
        "print(list(CheckoutDate().detect(FileIndex(Path(sys.argv[1]), Config().limits), None)))\n"
        "print({'dulwich', 'requests'} & set(sys.modules))"
    )
    said = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True)
    assert said.split() == ["False", "[]", "set()"]

import hashlib
import os
import shutil

import pytest

from stillruns.api import FetchError, Reference, Session, UsageError
from stillruns_local.fetcher import LocalFetcher
from support.trees import write_tree


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    monkeypatch.setenv("STILLRUNS_CACHE", str(tmp_path / "cache"))
    with Session() as session:
        yield lambda path, **options: session.fetch(Reference(str(path), **options))


def packed(tmp_path, name, kind, files):
    tree = write_tree(tmp_path / "packing", files)
    for path in files:
        os.utime(tree / path, (1589112000, 1589112000))
    return tmp_path / shutil.make_archive(str(tmp_path / name), kind, tree)


def test_a_folder_is_used_in_place(tmp_path, fetch, monkeypatch):
    folder = write_tree(tmp_path / "étude 1", {"run.py": "", "data.zip": ""})
    monkeypatch.chdir(folder)
    artifact = fetch(".")
    assert (artifact.root, artifact.source.title) == (folder, "étude 1")
    assert (artifact.source.identifier, artifact.source.fetcher) == (None, "local")


def test_a_lone_wrapper_is_the_root(tmp_path, fetch):
    files = {"p-main/run.py": "", ".DS_Store": "", "__MACOSX/x": "", "work/.stillruns-output": ""}
    assert fetch(write_tree(tmp_path / "p", files)).root == tmp_path / "p/p-main"


def test_a_checkout_or_a_link_is_no_wrapper(tmp_path, fetch):
    checkout = write_tree(tmp_path / "checkout", {"src/run.py": "", ".git/HEAD": ""})
    linked = write_tree(tmp_path / "linked", {})
    (linked / "away").symlink_to(checkout)
    assert [fetch(checkout).root, fetch(linked).root] == [checkout, linked]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive(tmp_path, fetch, kind):
    archive = packed(tmp_path, "paper", kind, {"paper/run.py": "print(1)"})
    artifact = fetch(archive)
    source = artifact.source
    assert (artifact.root / "run.py").read_text() == "print(1)"
    assert source.identifier == hashlib.sha256(archive.read_bytes()).hexdigest()
    assert (source.identifier_kind, source.title) == ("sha256", archive.name)
    assert source.date in ("2020-05-10", "2020-05-11")  # A zip holds local time.


def test_a_folder_of_one_archive_and_its_paperwork(tmp_path, fetch):
    folder = write_tree(tmp_path / "deposit", {"README.md": "outer", "LICENSE": "MIT"})
    packed(tmp_path, "deposit/code", "zip", {"run.py": "", "README.md": "inner"})
    root = fetch(folder).root
    assert sorted(os.listdir(root)) == ["LICENSE", "README.md", "run.py"]
    assert (root / "README.md").read_text() == "inner"
    assert sorted(os.listdir(folder)) == ["LICENSE", "README.md", "code.zip"]


def test_a_single_file_comes_without_its_neighbours(tmp_path, fetch):
    artifact = fetch(write_tree(tmp_path, {"a.ipynb": "{}", "b.py": ""}) / "a.ipynb")
    assert (os.listdir(artifact.root), artifact.source.identifier_kind) == (["a.ipynb"], "sha256")


def test_bad_paths_get_one_line(tmp_path, fetch):
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    for name, why in {"no": "does not exist", "loop": "loops", "pipe": "neither"}.items():
        with pytest.raises(UsageError, match=why):
            fetch(tmp_path / name)
    with pytest.raises(UsageError, match="empty"):
        fetch(" ")


@pytest.mark.parametrize("name", ["a.rar", "a.zip"])
def test_what_cannot_be_unpacked(tmp_path, fetch, name):
    with pytest.raises(FetchError, match="not a zip or tar archive"):
        fetch(write_tree(tmp_path, {name: "<html>"}) / name)


@pytest.mark.parametrize("name", [".", "absent"])
def test_an_author_may_not_name_a_file_or_learn_of_one(tmp_path, fetch, name):
    with pytest.raises(FetchError, match="may not name a local file"):
        fetch(tmp_path / name, trusted=False)


def test_addresses_are_left_to_others_unless_they_exist(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {"10.5281/here/run.py": ""}))
    others = ["https://a.org/b", "git@a.org:b/c", "doi:10.1/x", "10.5281/zenodo.1"]
    ours = ["paper", "../a.zip", "C:\\paper", "C:/paper", "10.5281/here"]
    assert [text for text in others + ours if LocalFetcher().recognises(Reference(text))] == ours

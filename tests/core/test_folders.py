import os

from stillruns.folders import let_all_read, remove_tree, tree_size, walk
from support.trees import write_tree


def test_no_link_is_followed(tmp_path):
    outside = write_tree(tmp_path / "outside", {"file": "kept"})
    (outside / "file").chmod(0o600)
    root = write_tree(tmp_path / "root", {"a/b": ""})
    (root / "folder").symlink_to(outside)
    (root / "file").symlink_to(outside / "file")
    assert sorted(path for path, _ in walk(root)) == ["a", "a/b", "file", "folder"]
    let_all_read(root)
    remove_tree(root / "folder")
    remove_tree(root)
    assert not root.exists()
    assert (outside / "file").stat().st_mode & 0o777 == 0o600


def test_a_tree_deeper_than_any_path_is_removed(tmp_path):
    handle = os.open(root := write_tree(tmp_path / "root", {}), os.O_RDONLY)
    for _ in range(1500):
        os.mkdir("deep", dir_fd=handle)
        inner = os.open("deep", os.O_RDONLY, dir_fd=handle)
        os.close(handle)
        handle = inner
    os.close(handle)
    errors = []
    assert 500 < len(list(walk(root, errors.append))) < 1500
    assert len(errors) == 1
    remove_tree(root)
    assert not root.exists()


def test_locked_folders_are_removed(tmp_path):
    root = write_tree(tmp_path / "root", {"a/b/c": ""})
    for folder in (root / "a/b", root / "a", root):
        folder.chmod(0)
    remove_tree(root)
    assert not root.exists()


def test_hard_links_count_once(tmp_path):
    write_tree(tmp_path, {"a": "12345"})
    os.link(tmp_path / "a", tmp_path / "b")
    assert tree_size(tmp_path) == 5


def test_a_missing_folder_is_empty(tmp_path):
    assert list(walk(tmp_path / "absent")) == []

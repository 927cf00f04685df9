from pathlib import Path

import pytest

from stillruns.api import Config, UsageError


@pytest.fixture
def load(tmp_path):
    def load(content):
        file = tmp_path / "mine.yaml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Config(file)

    return load


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "limits:\n"])
def test_an_empty_file_gives_the_defaults(load, text):
    limits = load(text).limits
    assert (limits.step_time, limits.notebook_time) == (30 * 60, 90 * 60)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_override_changes_only_its_own_key(load, encoding):
    limits = load("# café\r\nlimits:\r\n  memory: 1.5 GiB\r\n".encode(encoding)).limits
    assert (limits.memory, limits.disk) == (3 * 2**29, Config().limits.disk)


def test_values_are_read_as_they_were_typed(load):
    config = load(
        "sandbox: {engine: Docker}\nplugins: {disabled: html}\npins: {python: {default: 3.10}}"
    )
    assert (config.sandbox.engine, config.plugins.disabled) == ("docker", ("html",))
    assert config.section("pins.python.default", str) == "3.10"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("limit: {}", "unknown key 'limit' (did you mean 'limits'?)"),
        ("limits: {memroy: 1 GB}", "unknown key 'limits.memroy' (did you mean 'memory'?)"),
        ("pins: {pyhton: {}}", "unknown key 'pins.pyhton'"),
        ("limits: {memory: lots}", "'limits.memory': 'lots' is not a size"),
        ("limits: {step_time: -1}", "'limits.step_time': -1 is not a duration"),
        ("limits: {processes: 1.5}", "'limits.processes': 1.5 is not a positive whole number"),
        ("limits: {cpus: .inf}", "'limits.cpus'"),
        ("sandbox: {unprivileged_id: 0}", "'sandbox.unprivileged_id'"),
        ("sandbox: {engine: none}", "'none' is not one of auto, docker, bubblewrap"),
        ("indexes: {pypi: [a, b]}", "'indexes.pypi'"),
        ("limits: 3", "'limits' must hold keys and values"),
        ("- limits", "must hold sections"),
        ("limits:\n\tcpus: 1", "line 2"),
        ("limits: {cpus: 1, cpus: 2}", "line 1"),
    ],
)
def test_a_mistake_is_one_line_with_file_and_key(load, text, said):
    with pytest.raises(UsageError, match=r"\A[^\n]*mine\.yaml[^\n]*\Z") as caught:
        load(text)
    assert said in str(caught.value)


def test_a_value_in_place_of_a_plugins_section_is_named(load):
    with pytest.raises(UsageError, match=r"mine\.yaml: 'pins\.conda' must hold keys"):
        load("pins: {conda: 3}").section("pins.conda.compilers", tuple[str, ...])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.yaml: No such file"):
        Config(tmp_path / "absent.yaml")


def test_the_variable_comes_before_the_users_folder_and_the_current_one_never_counts(
    tmp_path, monkeypatch
):
    for name, cpus in {"stillruns/config.yaml": 1, "named.yaml": 2, "here/config.yaml": 3}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"limits: {{cpus: {cpus}}}")
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("STILLRUNS_CONFIG", str(tmp_path / "named.yaml"))
    assert Config().limits.cpus == 2
    assert Config(Path("config.yaml")).limits.cpus == 3
    monkeypatch.delenv("STILLRUNS_CONFIG")
    assert Config().limits.cpus == 1

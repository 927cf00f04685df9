"""However a check ends, no process, container or cgroup of it is left."""

import os
import signal
import uuid
from contextlib import closing, suppress
from pathlib import Path

import docker
import psutil
import pytest

from stillruns.sandbox.container import LABEL
from support.operators import PATIENCE, wait_until

# It starts a child in a session of its own, and both ignore every polite signal.
STUBBORN = """
import signal, subprocess, time
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
subprocess.Popen(["{mark}", "300"], executable="sleep", start_new_session=True)
"""


def marked(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [""])[0] == mark]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def cgroups_of(process):
    lines = Path(f"/proc/{process.pid}/cgroup").read_text().splitlines()
    places = (line.split(":", 2) for line in lines if "stillruns-" in line)
    return [Path("/sys/fs/cgroup", names.split(",")[0], path[1:]) for _, names, path in places]


def containers(operator):
    """List the containers that ran this operator's artifact, by the mark in their command."""
    if operator.engine != "docker":
        return []
    with closing(docker.from_env()) as client:
        listed = client.api.containers(all=True, filters={"label": LABEL})
    return [entry for entry in listed if operator.variables["MARK"] in entry["Command"]]


@pytest.fixture
def mark(operator):
    operator.variables["MARK"] = f"mark{uuid.uuid4().hex}"
    return operator.variables["MARK"]


def stubborn(mark, then):
    return {f"{mark}.py": STUBBORN.format(mark=mark) + then}


@pytest.mark.parametrize(
    ("signals", "status"),
    [
        pytest.param([signal.SIGINT], 130, id="ctrl-c"),
        pytest.param([signal.SIGINT, signal.SIGTERM] * 50, None, id="impatient"),
        pytest.param([signal.SIGTERM], 130, id="terminate"),
        pytest.param([signal.SIGKILL], -9, id="kill"),
    ],
)
def test_a_signal_leaves_nothing(operator, mark, signals, status):
    # A shell makes its background jobs, such as this test run may be, ignore Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = operator.start(*operator.submit(stubborn(mark, "time.sleep(300)")))
    signal.signal(signal.SIGINT, before)
    with process:
        wait_until(lambda: marked(mark) or process.poll() is not None)
        [child] = marked(mark)
        family = [child, child.parent(), *psutil.Process(process.pid).children(recursive=True)]
        cgroups = cgroups_of(child)
        assert len(containers(operator)) == (operator.engine == "docker")
        for number in signals:
            os.killpg(process.pid, number)
        errors = process.communicate(timeout=PATIENCE)[1]
    if status == -9:
        wait_until(lambda: not any(map(is_alive, family)))
    else:
        assert errors.endswith("stillruns: interrupted. Nothing is left running.\n")
    assert status in (None, process.returncode)
    assert list(filter(is_alive, family)) == []
    assert containers(operator) == []
    assert list(filter(Path.exists, cgroups)) == []


@pytest.mark.parametrize(
    ("then", "timeout", "status"), [("time.sleep(300)", 2, "timeout"), ("print(1)", 300, "pass")]
)
def test_a_step_takes_its_children_with_it(operator, mark, then, timeout, status):
    report = operator.check(stubborn(mark, then), f"--timeout={timeout}")
    assert report.steps[0].status == status
    assert marked(mark) == []
    assert containers(operator) == []

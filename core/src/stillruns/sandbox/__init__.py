"""The sandbox: the only place where anything that an artifact can influence runs."""

import os
import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from attrs import evolve

from stillruns.errors import ToolError
from stillruns.folders import remove_tree, walk
from stillruns.records.execution import INDEXES, INPUT, OUTPUT, Cap, Mount, Outcome, Request
from stillruns.records.report import CapRecord, SandboxRecord
from stillruns.sandbox.base import base_digest
from stillruns.sandbox.disk import DiskWatch
from stillruns.sandbox.logfile import CappedLog
from stillruns.sandbox.policy import (
    Engine,
    Launch,
    Running,
    default_variables,
    first_process,
    is_root,
)
from stillruns.settings import EngineName
from stillruns.text import shorten
from stillruns.units import format_size

if TYPE_CHECKING:
    from stillruns.session import Session

_WATCH_INTERVAL = 0.1
# A command can meet a resource limit and die between two looks of the watchdog.
_LAST_WORDS: dict[Cap, re.Pattern[str]] = {
    "memory": re.compile(r"MemoryError|Cannot allocate memory|std::bad_alloc"),
    "processes": re.compile(r"(?:fork|Errno 11)\W.{0,20}Resource temporarily un|start new thread"),
    "disk": re.compile(r"File too large|File size limit exceeded|No space left on device"),
}


class Sandbox:
    def __init__(self, session: "Session", engine: EngineName) -> None:
        self._session = session
        self._engine = _start_engine(session, engine)

    def describe(self) -> SandboxRecord:
        engine, caps = self._engine, self._engine.caps
        how = engine.enforcement
        records = (
            CapRecord("cpus", f"{caps.cpus:g}", how["cpus"]),
            CapRecord("memory", format_size(caps.memory), how["memory"]),
            CapRecord("processes", str(caps.processes), how["processes"]),
            CapRecord("disk", format_size(caps.disk), "a watchdog, and a limit on file size"),
            CapRecord("log", format_size(caps.log), "dropping the middle"),
            CapRecord("time", "as given for each step", "a watchdog"),
        )
        return SandboxRecord(engine.name, engine.version, base_digest(), records)

    def run(self, request: Request, output: Path | None = None) -> Outcome:
        """Run a command to its end or to a cap. `output` is the folder to show as OUTPUT."""
        folder = self._session.scratch("command")
        output = output or self._session.scratch("output")
        request = self._with_relay(request) if request.indexes else request
        launch = self._prepare(request, folder, output)
        log = CappedLog(folder / "log", self._engine.caps.log)
        began = time.monotonic()
        try:
            status, cap = self._supervise(request, launch, log)
        finally:
            tail = log.close()
            remove_tree(folder / "tmp")
        if not log.started and cap is None:
            raise ToolError(_cannot_start(self._engine, tail))
        if status and not cap:
            last = "\n".join(tail.splitlines()[-3:])
            cap = next((cap for cap, words in _LAST_WORDS.items() if words.search(last)), None)
        return Outcome(status, time.monotonic() - began, log.path, tail, output, cap)

    def _with_relay(self, request: Request) -> Request:
        builder = self._session.conda.locked("builder")
        relay = (f"{builder.target}/bin/python", "-I", "-S", f"{INPUT}/relay.py")
        return evolve(
            request,
            argv=(*relay, str(urlsplit(INDEXES).port), *request.argv),
            files={**request.files, "relay.py": Path(__file__).with_name("relay.py").read_text()},
            mounts=(builder, *request.mounts),
        )

    def _prepare(self, request: Request, folder: Path, output: Path) -> Launch:
        (folder / "tmp/home").mkdir(parents=True)
        (folder / "in").mkdir()
        (folder / "in").chmod(0o755)
        for name, text in request.files.items():
            (folder / "in" / name).write_bytes(text.encode(errors="surrogateescape"))
            (folder / "in" / name).chmod(0o644)
        own = (Mount(folder / "tmp", "/tmp", True), Mount(output, OUTPUT, True))
        mounts = tuple(dict.fromkeys((*own, Mount(folder / "in", INPUT), *request.mounts)))
        if is_root():
            for mount in (mount for mount in mounts if mount.writable):
                _hand_over(mount.source, self._session.config.sandbox.unprivileged_id)
        argv = (*first_process(self._engine, channel=bool(request.indexes)), *request.argv)
        variables = {**default_variables(self._engine.caps), **request.variables}
        return Launch(argv, request.folder, variables, mounts)

    def _supervise(
        self, request: Request, launch: Launch, log: CappedLog
    ) -> tuple[int, Cap | None]:
        limits = self._session.limits
        disk = DiskWatch([m.source for m in launch.mounts if m.writable], self._engine.caps.disk)
        seconds = request.timeout or limits.build_time
        if not request.indexes:
            with self._engine.start(launch, log.write, lambda _: None) as running:
                return _watch(running, disk, seconds)
        from stillruns.sandbox.gateway import Gateway

        with ExitStack() as stack:
            gateway = Gateway(request.indexes, limits, request.certificate)
            stack.callback(gateway.close)
            running = stack.enter_context(self._engine.start(launch, log.write, gateway.receive))
            gateway.connect(running.send)
            status, cap = _watch(running, disk, seconds)
        if status and gateway.outage:
            raise ToolError(f"A package index could not be reached: {gateway.outage}")
        return status, cap


def _watch(running: Running, disk: DiskWatch, seconds: float) -> tuple[int, Cap | None]:
    deadline = time.monotonic() + seconds
    while True:
        status = running.wait(_WATCH_INTERVAL)
        ended = status is not None
        cap = running.cap_reached()
        if not cap and disk.exceeded(running.processes, final=ended):
            cap = "disk"
        if status is not None:
            return status, cap
        if cap or time.monotonic() > deadline:
            running.kill()
            return running.wait(None) or 137, cap or "time"


def _start_engine(session: "Session", name: EngineName) -> Engine:
    problems = []
    if name == "docker" or (name == "auto" and _docker_may_answer()):
        from stillruns.sandbox.container import Docker

        try:
            return Docker(session)
        except ToolError as error:
            problems.append(str(error))
    if name != "docker":
        from stillruns.sandbox.bubblewrap import Bubblewrap

        try:
            return Bubblewrap(session)
        except ToolError as error:
            problems.append(str(error))
    raise ToolError(f"No usable sandbox. {' '.join(problems)}")


def _docker_may_answer() -> bool:
    """Spare the import of Docker's client on a Linux host that plainly has no engine."""
    signs = ("/var/run/docker.sock", os.path.expanduser("~/.docker/contexts"))
    named = os.environ.get("DOCKER_HOST") or os.environ.get("DOCKER_CONTEXT")
    return sys.platform != "linux" or bool(named) or any(map(os.path.exists, signs))


def _hand_over(folder: Path, user: int) -> None:
    os.lchown(folder, user, user)
    for path, status in walk(folder):
        if status.st_uid != user:
            os.lchown(f"{folder}/{path}", user, user)


def _cannot_start(engine: Engine, said: str) -> str:
    message = f"No usable sandbox: {engine.name} could not start a command ({shorten(said, 200)})."
    if engine.name == "bubblewrap":
        return f"{message} Allow unprivileged user namespaces, or start Docker."
    return f"{message} The engine must be able to mount the store's folder."

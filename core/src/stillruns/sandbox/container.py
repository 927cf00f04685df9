"""The Docker engine. Nothing here assumes that the host is Linux, or shares the engine's kernel."""

import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import docker
import psutil
from docker.errors import DockerException, ImageNotFound
from docker.types import LogConfig, Mount
from docker.utils.socket import STDERR, frames_iter
from requests import RequestException, Timeout

from stillruns.errors import ToolError
from stillruns.janitor import remove_container
from stillruns.records.execution import Cap
from stillruns.sandbox.base import HOSTNAME, etc_files, export_image, image_tag
from stillruns.sandbox.policy import Caps, Engine, Launch, Running, Sink, fit_caps, is_root
from stillruns.text import shorten

if TYPE_CHECKING:
    from stillruns.session import Session

LABEL = "stillruns.session"
_KILLED = 137
_STATS_INTERVAL = 0.5


class Docker(Engine):
    name = "docker"

    def __init__(self, session: "Session") -> None:
        self._session = session
        with _engine_errors("No Docker engine answers"):
            self._api: Any = docker.from_env(timeout=session.limits.network_time).api
            info = self._api.info()
        _require_protection(info)
        self.version = info["ServerVersion"]
        self.caps = fit_caps(session.limits, info["NCPU"], info["MemTotal"], session.store.session)
        self.enforcement = dict.fromkeys(("cpus", "memory", "processes"), "a cgroup")
        self._user = _user(session.config.sandbox.unprivileged_id)
        self._etc = self._write_etc()
        self._image = image_tag()
        with _engine_errors("Docker could not load the base"):
            self._load_image()

    @contextmanager
    def start(self, launch: Launch, log: Sink, channel: Sink) -> Iterator[Running]:
        name = f"stillruns-{uuid.uuid4().hex[:12]}"
        with self._session.janitor.watching("container", name), _engine_errors("Docker failed"):
            try:
                container = self._create(name, launch)
            except (KeyboardInterrupt, Timeout):
                # The engine goes on creating it, whether or not anyone waits for the answer.
                remove_container(name)
                raise
            try:
                yield _Running(self._api, container, self.caps, log, channel)
            finally:
                with suppress(DockerException, OSError):
                    self._api.remove_container(name, force=True, v=True)

    def _create(self, name: str, launch: Launch) -> str:
        caps = self.caps
        mounts = [Mount(m.target, str(m.source), "bind", not m.writable) for m in launch.mounts]
        mounts += [Mount(f"/etc/{file.name}", str(file), "bind", True) for file in self._etc]
        host_config = self._api.create_host_config(
            network_mode="none",
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            read_only=True,
            mounts=mounts,
            nano_cpus=int(caps.cpus * 1e9),
            mem_limit=caps.memory,
            memswap_limit=caps.memory,
            pids_limit=caps.processes,
            shm_size=caps.shared_memory,
            log_config=LogConfig(type="none"),
        )
        created = self._api.create_container(
            self._image,
            list(launch.argv),
            name=name,
            hostname=HOSTNAME,
            user="{}:{}".format(*self._user),
            working_dir=launch.folder,
            environment=dict(launch.variables),
            labels={LABEL: self._session.store.session.name},
            stdin_open=True,
            use_config_proxy=False,
            host_config=host_config,
        )
        return str(created["Id"])

    def _write_etc(self) -> list[Path]:
        """Name the user, and keep Docker from copying in the host's resolver settings."""
        folder = self._session.scratch("etc")
        for name, text in etc_files(*self._user).items():
            (folder / name).write_bytes(text.encode())
            (folder / name).chmod(0o644)
        return sorted(folder.iterdir())

    def _load_image(self) -> None:
        try:
            self._api.inspect_image(self._image)
        except ImageNotFound:
            archive = self._session.scratch("image") / "base.tar"
            export_image(self._session, archive)
            self._session.progress("Loading the base into Docker (once)")
            with archive.open("rb") as file:
                list(self._api.load_image(file))
            archive.unlink()
            self._api.inspect_image(self._image)


class _Running(Running):
    def __init__(self, api: Any, container: str, caps: Caps, log: Sink, channel: Sink) -> None:
        self._api, self._id, self._caps = api, container, caps
        self._status: int | None = None
        self._killed = False
        self._next_stats = time.monotonic() + _STATS_INTERVAL
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        self._stream = api.attach_socket(container, streams)
        self._socket = getattr(self._stream, "_sock", self._stream)
        self._socket.settimeout(None)
        api.start(container)
        self._follower = threading.Thread(target=self._follow, args=(log, channel), daemon=True)
        self._follower.start()

    def wait(self, seconds: float | None) -> int | None:
        self._follower.join(seconds)
        if not self._follower.is_alive() and self._status is None:
            raise ToolError("The Docker engine stopped answering while a command ran.")
        return self._status

    def kill(self) -> None:
        self._killed = True
        with suppress(DockerException):
            self._api.kill(self._id)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def cap_reached(self) -> Cap | None:
        if self._status is not None:
            out_of_memory = self._api.inspect_container(self._id)["State"]["OOMKilled"]
            # The engine can miss the event when the container exits at once.
            unexplained = self._status == _KILLED and not self._killed
            return "memory" if out_of_memory or unexplained else None
        if time.monotonic() < self._next_stats:
            return None
        self._next_stats = time.monotonic() + _STATS_INTERVAL
        with suppress(DockerException, ValueError):
            tasks = self._api.stats(self._id, stream=False, one_shot=True).get("pids_stats", {})
            if tasks.get("current", 0) >= self._caps.processes:
                return "processes"
        return None

    def processes(self) -> list[psutil.Process]:
        pid = self._api.inspect_container(self._id)["State"]["Pid"]
        # When the engine runs in a virtual machine, that number means nothing on the host.
        with suppress(OSError, psutil.Error):
            if self._id in Path(f"/proc/{pid}/cgroup").read_text():
                return psutil.Process(pid).children(recursive=True)
        return []

    def _follow(self, log: Sink, channel: Sink) -> None:
        with suppress(DockerException, OSError), self._stream:
            for stream, data in frames_iter(self._stream, tty=False):  # type: ignore[no-untyped-call]
                (log if stream == STDERR else channel)(data)
            self._status = self._api.wait(self._id)["StatusCode"]
        self._socket.close()


def _user(unprivileged: int) -> tuple[int, int]:
    """Run as whoever owns the working copy, but never as root."""
    if is_root() or not hasattr(os, "getuid"):
        return unprivileged, unprivileged
    return os.getuid(), os.getgid() or unprivileged


def _require_protection(info: dict[str, Any]) -> None:
    options = " ".join(info.get("SecurityOptions") or ())
    lacking = {
        "Linux containers": info.get("OSType") != "linux",
        "a system-call filter": "seccomp" not in options or "profile=unconfined" in options,
        "a memory limit": not info.get("MemoryLimit"),
        "a process limit": not info.get("PidsLimit"),
        "a CPU limit": not info.get("CpuCfsQuota"),
        "the host's user ids": "name=rootless" in options or "name=userns" in options,
    }
    if missing := [what for what, lacks in lacking.items() if lacks]:
        raise ToolError(f"The Docker engine runs without {' or '.join(missing)}.")


@contextmanager
def _engine_errors(what: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, RequestException) as error:
        raise ToolError(f"{what}: {shorten(str(error), 200)}") from error

"""Bytecode for the modules that runs import, compiled beside the run.

Without it a read-only environment costs seconds on every start, and compiling all of it costs five
times more than the part that is used. A run only names files: the bytecode comes from a clean
interpreter and the store's own sources.
"""

import os
import re
import shutil
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stillruns.api import INPUT, Environment, Request, Session, ToolError
from stillruns_python.environment.interpreter import PACKAGES, PREFIX, guest_file

_SHARED = (PACKAGES, PREFIX, "/env/conda")
_MODULE = re.compile(r"(/env/\w+)/(lib/python(\d)\.(\d+)/(?:\w[\w-]*/)*)(\w+)\.py", re.ASCII)
_LONGEST_LIST = 2**21
_PAUSE = 0.3


@contextmanager
def compiling(environment: Environment, output: Path, session: Session) -> Iterator[None]:
    compiler, finished = _Compiler(environment, output, session), threading.Event()

    def follow() -> None:
        while not finished.wait(_PAUSE):
            compiler.catch_up()

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
    compiler.catch_up()


class _Compiler:
    def __init__(self, environment: Environment, output: Path, session: Session) -> None:
        self._mounts = {m.target: m for m in environment.mounts if m.target in _SHARED}
        self._listing, self._session = output / "uncompiled.txt", session
        self._seen: set[str] = set()

    def catch_up(self) -> None:
        fresh = [line for line in dict.fromkeys(self._listed()) if line not in self._seen]
        self._seen.update(fresh)
        modules = [m for line in fresh if (m := _MODULE.fullmatch(line)) and m[1] in self._mounts]
        # This is only for speed, so no failure of it may fail a check.
        with suppress(ToolError, OSError):
            for version in {f"{module[3]}.{module[4]}" for module in modules}:
                self._compile([m for m in modules if f"{m[3]}.{m[4]}" == version], version)

    def _listed(self) -> list[str]:
        """The run is still going, and may swap the file for a link or a pipe at any moment."""
        flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
        with suppress(OSError), open(os.open(self._listing, flags), "rb") as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return file.read(_LONGEST_LIST).decode(errors="replace").split("\n")[:-1]
        return []

    def _compile(self, modules: list[re.Match[str]], version: str) -> None:
        # The packages' folder is shared between interpreters of one version, so an interpreter
        # that the authors put together may not compile for it.
        conda = self._session.conda
        plain = [f"python {version}.*"]
        if not any((m.source / f"bin/python{version}").exists() for m in self._mounts.values()):
            return
        python = conda.environment(conda.solve(plain), "/opt/compiler", f"Python {version}")
        files = {"compile.py": guest_file("compile_listed.py")}
        files["list.txt"] = "\n".join(module[0] for module in modules)
        argv = (f"{python.target}/bin/python", "-I", "-S", f"{INPUT}/compile.py", f"{INPUT}/list.txt")
        mounts = (python, *self._mounts.values())
        output = self._session.sandbox.run(Request(argv, files=files, mounts=mounts)).output
        for number, module in enumerate(modules):
            if (compiled := output / f"{number}.pyc").exists():
                self._publish(compiled, module)

    def _publish(self, compiled: Path, module: re.Match[str]) -> None:
        root = self._mounts[module[1]].source
        folder = root / module[2] / "__pycache__"
        if folder.resolve().is_relative_to(root):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755)
            staged = self._session.scratch("bytecode") / "module.pyc"
            shutil.copyfile(compiled, staged)
            staged.chmod(0o644)
            staged.replace(folder / f"{module[5]}.cpython-{module[3]}{module[4]}.pyc")

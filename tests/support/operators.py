"""The real command line, in a process of its own, as this user or as an ordinary one."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from attrs import define, field

from stillruns import load_report
from support.schemas import validate_report
from support.trees import write_tree

PATIENCE = 600
"""Seconds after which a test gives up. Nothing should come near it, even on a loaded machine."""


@define
class Operator:
    folder: Path
    """The current folder of each command."""
    program: tuple = (sys.executable, "-P", "-m", "stillruns")
    variables: dict = field(factory=lambda: dict(os.environ))
    uid: int | None = None
    engine: str | None = None

    @property
    def store(self):
        return Path(self.variables["STILLRUNS_CACHE"])

    def start(self, *arguments, variables=None, umask=0o022):
        merged = {**self.variables, **(variables or {})}
        user = {"user": self.uid, "group": self.uid, "extra_groups": []} if self.uid else {}
        return subprocess.Popen(
            [*self.program, *map(str, arguments)],
            cwd=self.folder,
            env={name: str(value) for name, value in merged.items() if value is not None},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            umask=umask,
            start_new_session=True,
            **user,
        )

    def __call__(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, errors = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(arguments, process.returncode, out, errors)

    def write(self, files):
        write_tree(self.folder, files)
        for path in (self.folder, *self.folder.rglob("*")) if self.uid else ():
            os.lchown(path, self.uid, self.uid)

    def submit(self, files, config=None):
        """Write an artifact and a configuration, and give the arguments that run them."""
        self.write({f"artifact/{name}": content for name, content in files.items()})
        self.write({"config.yaml": json.dumps(config or {})})
        engine = [f"--sandbox={self.engine}"] if self.engine else []
        return ["--config=config.yaml", "run", "artifact", "--out=out", "--no-patch", *engine]

    def check(self, files, *more, config=None, **options):
        done = self(*self.submit(files, config), *more, **options)
        assert (self.folder / "out/report.json").exists(), done.stderr
        return self.report()

    def report(self):
        validate_report(json.loads((self.folder / "out/report.json").read_bytes()))
        return load_report(self.folder / "out/report.json")

    def log(self, step):
        return (self.folder / "out" / step.log).read_text("utf-8")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result

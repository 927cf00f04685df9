"""Installs of stillruns outside the checkout."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from stillruns.api import Session
from stillruns.conda import read_lock

ROOT = Path(__file__).parents[2]
ORDINARY_UID = 61918 if os.getuid() == 0 else None
"""Who root becomes. No account need have it."""
_NETWORK_SETTINGS = re.compile(r"(?i)(pip|uv|conda|ssl)_.*|.*_(proxy|ca_bundle)")


def lasting_folder(name):
    """Make a folder of this user's that outlives the run, where every user can reach it."""
    folder = Path(tempfile.gettempdir(), f"stillruns-{name}-{os.getuid()}")
    folder.mkdir(exist_ok=True)
    assert folder.lstat().st_uid == os.getuid(), f"{folder} belongs to someone else."
    folder.chmod(0o755)
    return folder.resolve()


def build_wheel(folder):
    with FileLock(folder / "wheel.lock"):
        if not list(folder.glob("*.whl")):
            _call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder)
    [wheel] = folder.glob("*.whl")
    return wheel


def install(venv, *what, python=sys.executable):
    """Install with pip into a virtual environment, and give its stillruns command."""
    _call(python, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", f"--python={venv}/bin/python")
    _call(*pip, "install", "--quiet", "--constraint=requirements.lock", *what)
    return (str(venv / "bin/stillruns"),)


def install_for_everyone(wheel):
    """Install on a Python from conda-forge, since this one may lie where only root can go."""
    home = lasting_folder("ordinary")
    python, venv, note = home / "python", home / "venv", home / "installed"
    identity = hashlib.sha256(wheel.read_bytes()).hexdigest()
    with FileLock(home / "lock"):
        if not note.exists():
            shutil.rmtree(python, ignore_errors=True)
            with Session() as session:
                session.conda.install(read_lock("builder"), python, str(python))
        if not note.exists() or note.read_text() != identity:
            # pip keeps what is installed under the same version.
            for record in venv.glob("lib/*/site-packages/stillruns*"):
                shutil.rmtree(record) if record.is_dir() else record.unlink()
            install(venv, wheel, python=python / "bin/python")
            note.write_text(identity)
    return (str(venv / "bin/stillruns"),)


def own_folder(folder):
    folder.mkdir(exist_ok=True)
    if ORDINARY_UID:
        os.chown(folder, ORDINARY_UID, ORDINARY_UID)
    return folder


def bare_variables(home, store):
    """Only what it takes to reach the indexes: no Docker, and no program on PATH."""
    network = {k: v for k, v in os.environ.items() if _NETWORK_SETTINGS.fullmatch(k)}
    return {**network, "HOME": str(home), "PATH": str(home / "bin"), "STILLRUNS_CACHE": str(store)}


def _call(*argv):
    variables = {k: v for k, v in os.environ.items() if not k.startswith("COVERAGE_")}
    done = subprocess.run(argv, cwd=ROOT, env=variables, capture_output=True, umask=0o022)
    assert done.returncode == 0, done.stderr.decode()

"""Trusted programs that run on the host, such as package managers."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from stillruns.errors import ToolError
from stillruns.text import redact
from stillruns.units import format_seconds

if TYPE_CHECKING:
    from stillruns.session import Session

_CA_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "CONDA_SSL_VERIFY",
)


def run_tool(
    session: "Session", name: str, argv: Sequence[str], variables: Mapping[str, str], stdin: str
) -> subprocess.CompletedProcess[str]:
    """Run in an empty folder, with the host's proxies and CA bundle, under the build time limit.

    A variable whose value is empty is unset.
    """
    limit = session.limits.build_time
    environment = {**os.environ, "SSL_CERT_FILE": ca_bundle(), **variables}
    process = subprocess.Popen(
        argv,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=session.scratch(name),
        env={key: value for key, value in environment.items() if value},
        encoding="utf-8",
        errors="replace",
        # What it writes to the store must be readable by the sandbox's user.
        umask=0o022 if os.name == "posix" else -1,
    )
    with process, session.janitor.watching("process", process.pid):
        try:
            out, errors = process.communicate(stdin, timeout=limit)
        except subprocess.TimeoutExpired as error:
            raise ToolError(f"{name} did not finish in {format_seconds(limit)}.") from error
        finally:
            process.kill()
    return subprocess.CompletedProcess(name, process.returncode, out, redact(errors))


def ca_bundle(*preferred: str) -> str:
    """Find the bundle that the host's variables name, by a path that holds in any folder."""
    bundles = (os.environ.get(name, "") for name in (*preferred, *_CA_VARIABLES))
    return next((os.path.abspath(bundle) for bundle in bundles if os.path.isfile(bundle)), "")

import errno
import json
import re
from pathlib import Path

from stillruns.sandbox import seccomp
from support.machine import lacking

HEADERS = [Path("/usr/include", folder, "asm/unistd_64.h") for folder in ("x86_64-linux-gnu", "")]
# Without the filter, the kernel would answer each of these with success or with another error.
CALLS = {
    "ptrace": ((101, -1, 0, 0, 0), errno.EPERM),
    "keyctl": ((250, -1), errno.EPERM),
    "io_uring_setup": ((425, 0, 0), errno.EPERM),
    "unshare of nothing": ((272, 0), errno.EPERM),
    "clone with a namespace": ((56, 0x10000000 | 0x200, 0, 0, 0, 0), errno.EPERM),
    "clone3": ((435, 0, 0), errno.ENOSYS),
    "terminal injection": ((16, -1, 0x5412, 0), errno.EPERM),
    "another socket family": ((41, 999, 1, 0), errno.EPERM),
    "another ioctl": ((16, -1, 0x5401, 0), errno.EBADF),
    "a Unix socket": ((41, 1, 1, 0), 0),
}
TRY_EACH = """
import ctypes, json, threading
libc = ctypes.CDLL(None, use_errno=True)
def attempt(call):
    return ctypes.get_errno() if libc.syscall(*map(ctypes.c_long, call)) < 0 else 0
report = lambda: print(json.dumps([attempt(call) for call in {}]))
threading.Thread(target=report).start()
"""


def test_the_numbers_are_the_kernels():
    if not (header := next(filter(Path.exists, HEADERS), None)):
        lacking("The kernel's headers are not installed.")
    kernel = {name: int(n) for name, n in re.findall(r"__NR_(\w+) (\d+)", header.read_text())}
    named = {
        "ioctl": seccomp._IOCTL,
        "socket": seccomp._SOCKET,
        "clone": seccomp._CLONE,
        "clone3": seccomp._CLONE3,
    }
    assert {**seccomp.REFUSED, **named}.items() <= kernel.items()


def test_the_kernel_applies_the_filter_and_threads_still_start(check, tmp_path):
    report = check({"main.py": TRY_EACH.format([call for call, _ in CALLS.values()])})
    answers = json.loads((tmp_path / "out" / report.steps[0].log).read_text())
    assert dict(zip(CALLS, answers, strict=True)) == {k: answer for k, (_, answer) in CALLS.items()}

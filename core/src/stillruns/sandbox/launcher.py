"""Run as a script between stillruns and bubblewrap: join the cgroups, leave root, and exec.

It imports only the standard library, so that it starts in milliseconds.
"""

import json
import os
import sys

STAGE = "/tmp"
"""Root shows the nth source at STAGE/n, since an unprivileged user may not reach the store."""
_NEW_MOUNTS, _BIND, _PRIVATE_TREE = 0x20000, 0x1000, 0x40000 | 0x4000


def _stage(sources: list[str]) -> None:
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)

    def check(result: int) -> None:
        if result:
            sys.exit(f"root may not make a mount namespace: {os.strerror(ctypes.get_errno())}")

    check(libc.unshare(_NEW_MOUNTS))
    check(libc.mount(None, b"/", None, ctypes.c_ulong(_PRIVATE_TREE), None))
    handles = [os.open(source, os.O_PATH) for source in sources]
    check(libc.mount(b"tmpfs", STAGE.encode(), b"tmpfs", ctypes.c_ulong(0), b"mode=755"))
    for place, handle in enumerate(handles):
        os.mkdir(target := f"{STAGE}/{place}")
        source = f"/proc/self/fd/{handle}"
        check(libc.mount(source.encode(), target.encode(), None, ctypes.c_ulong(_BIND), None))


def _launch(
    argv: list[str], cgroups: list[str], cpus: list[int], sources: list[str], user: int | None
) -> None:
    import signal

    for cgroup in cgroups:
        with open(f"{cgroup}/cgroup.procs", "w") as file:
            file.write(str(os.getpid()))
    if cpus:
        os.sched_setaffinity(0, cpus)
    os.umask(0o022)
    os.chdir("/")
    if user is not None:
        _stage(sources)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    # Python ignores these two, and exec would pass that on.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(argv[0], argv, {})


if __name__ == "__main__":
    _launch(**json.loads(sys.argv[1]))

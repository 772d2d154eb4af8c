"""File systems that a test process keeps to itself."""

import ctypes
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.build import BUILD, ROOT, run

CLONE_NEWNS = 0x20000
SHM = Path("/dev/shm")
ROOM_FOR_TRACES = 1 << 30


def mount(*arguments, check=True):
    return run("mount", "--no-mtab", *arguments, check=check)


def unmount(target):
    run("umount", "--no-mtab", "--lazy", target)


def isolate(tmp):
    """Gives this process an empty /run and /dev/shm, and returns whether it could.

    LTTng gives root one daemon, with its sockets in /run and its wait file in /dev/shm. Tests that
    run side by side would share it with each other, and with the machine's own.
    """
    covered = {Path("/run"), SHM}
    if os.getuid() != 0 or any(covered & {*path.resolve().parents} for path in (ROOT, BUILD, tmp)):
        return False
    if ctypes.CDLL(None).unshare(CLONE_NEWNS) != 0:
        return False
    if mount("--make-rprivate", "/", check=False).returncode != 0:
        return False
    # Often a link into /run, and the packages' tier needs it to reach the mirror.
    resolver = Path("/etc/resolv.conf").resolve()
    servers = resolver.read_bytes() if resolver.is_file() else None
    for folder, mode in (("/run", "755"), (SHM, "1777")):
        if mount("-t", "tmpfs", "-o", f"mode={mode}", "none", folder, check=False).returncode != 0:
            return False
    if servers is not None and not resolver.exists():
        resolver.parent.mkdir(parents=True, exist_ok=True)
        resolver.write_bytes(servers)
    return True


@contextmanager
def folder_in_memory():
    """For a trace that must lose nothing: LTTng drops events while a disk keeps it waiting."""
    roomy = shutil.disk_usage(SHM).free >= ROOM_FOR_TRACES
    with tempfile.TemporaryDirectory(prefix="dnntrace-test-", dir=SHM if roomy else None) as name:
        yield Path(name)

"""Runs tests/clients/steered.c in the background, and tells it what to do line by line."""

import glob
import json
import os
import select
import signal
import subprocess
import time
from pathlib import Path

from support.build import TIMEOUT, environment, shim_environment
from support.recording import batches, dnntrace


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


def wait_for_flush(trace, expected):
    """Until a recording that is under way has written out these `batches`."""

    def flushed():
        done = dnntrace("report", "--format", "json", trace, check=False)
        return done.returncode == 0 and batches(json.loads(done.stdout)) == expected

    wait_until(flushed, "a flush")


def _proc(name):
    """Empty once its process or thread is gone, which may be at any moment."""
    try:
        return Path("/proc", name).read_text()
    except OSError:
        return ""


def is_running(pid):
    """The main thread may be a zombie while others still hold the process's locks and sockets."""
    status = _proc(f"{pid}/status")
    return bool(status) and not ("\nState:\tZ" in status and "\nThreads:\t1\n" in status)


def children(pid):
    """{name: [pid...]} of every descendant."""
    found = {}
    for listing in glob.glob(f"/proc/{pid}/task/*/children"):
        for child in map(int, _proc(listing).split()):
            found.setdefault(_proc(f"{child}/comm").strip(), []).append(child)
            for name, pids in children(child).items():
                found.setdefault(name, []).extend(pids)
    return found


def wait_for_end_of(family):
    """Of all that `children` gave."""
    everyone = [pid for group in family.values() for pid in group]
    wait_until(lambda: not any(map(is_running, everyone)), "every process to end")


class Steered:
    def __init__(self, *command, env=None, **options):
        self.process = subprocess.Popen(
            [str(word) for word in command],
            env=environment(shim_environment(env)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            **options,
        )
        self.pid = int(self.read() or self.finish()[1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            if is_running(self.pid):
                os.kill(self.pid, signal.SIGKILL)
            self.finish()

    def read(self):
        assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "the program hangs"
        return self.process.stdout.readline().decode().strip()

    def tell(self, *lines):
        for line in lines:
            self.process.stdin.write(f"{line}\n".encode())
            assert self.read() == "done"

    def finish(self):
        """Ends its input, and returns the exit status and standard error."""
        _, errors = self.process.communicate(timeout=TIMEOUT)
        return self.process.returncode, errors.decode()

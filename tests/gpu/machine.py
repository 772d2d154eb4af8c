"""What this machine has, and how the checks run programs on it within the time allowed."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
ALLOWED_S = 570
LONGEST_PROGRAM_S = 120


class Skip(Exception):
    pass


class Failure(Exception):
    pass


def expect(condition, message):
    if not condition:
        raise Failure(message)


class Machine:
    def __init__(self, dnntrace, cudnn):
        self.dnntrace = dnntrace
        self.folder = None
        self.deadline = time.monotonic() + ALLOWED_S
        found = self.run_program("probe.py")
        if "gpu" not in found:
            raise Skip(f"no GPU: {found['no_gpu']}")
        self.gpu = found["gpu"]
        self.no_torch = found.get("no_torch")
        self.cudnn = cudnn or found.get("cudnn")

    def seconds_left(self):
        return self.deadline - time.monotonic()

    def need_torch(self):
        if self.no_torch:
            raise Skip(f"{sys.executable} has no usable PyTorch: {self.no_torch}")

    def need_cudnn(self):
        expect(self.cudnn, "found no cuDNN; name one with --cudnn")

    def run(self, command, limit_s=LONGEST_PROGRAM_S):
        command = [str(word) for word in command]
        limit_s = min(limit_s, self.seconds_left())
        expect(limit_s > 0, "the ten minutes are up")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen(command, start_new_session=True, **pipes)
        try:
            output, errors = process.communicate(timeout=limit_s)
        except subprocess.TimeoutExpired:
            raise Failure(f"no end after {limit_s:.0f} s: {' '.join(command)}") from None
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
        expect(process.returncode == 0, f"{' '.join(command)} failed:\n{errors[-2000:]}")
        return output

    def run_program(self, name, *arguments, launcher=()):
        """Each program prints its result as JSON, on its last line."""
        output = self.run([*launcher, sys.executable, PROGRAMS / name, *arguments])
        return json.loads(output.splitlines()[-1])

    def trace_program(self, label, name, *arguments):
        """The program's result, and the report on it."""
        trace = self.folder / label
        launcher = [self.dnntrace, "record", "-o", trace, "--"]
        result = self.run_program(name, *arguments, launcher=launcher)
        report = json.loads(self.run([self.dnntrace, "report", "--format", "json", trace]))
        expect(report["lost_events"] == 0, f"{report['lost_events']} events were lost")
        return result, report

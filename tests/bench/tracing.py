"""What tracing adds to a program, against E: a one-integer LTTng event in the same session."""

import os
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from analyzer import Row
from support.build import BUILD, SHIM, run
from support.clients import Clients
from support.recording import record_into
from support.releases import RELEASES

HERE = Path(__file__).resolve().parent
REPEATS = 5
CALLS = 2000
OPERATIONS = 200
ALL_CALLS = ("--calls", "all")
QUIET_DEVICE = {"DNNSIM_NO_OUTPUT": 1}
LOOPS = (HERE / "loops.c", "-O2", f"-I{HERE}", "-llttng-ust")


class Unavailable(Exception):
    """Says why some rows cannot be measured here."""


def figures(output):
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def plain(*command, env=None):
    return figures(run(*command, env=env).stdout)


def traced(folder, *command, options=(), env=None):
    with tempfile.TemporaryDirectory(dir=folder) as parent:
        recording = record_into(Path(parent, "trace"), *command, options=options, env=env)
        assert recording.counts, f"nothing was traced: {recording.stderr}"
        # A lost event costs less than a written one.
        assert not recording.report["lost_events"], recording.stderr
    return figures(recording.stdout)


def least(*ways, repeats=REPEATS):
    """Each way's least figures. They run in turns, so that a change in load falls on all alike."""
    rounds = [[way() for way in ways] for _ in range(repeats)]
    return [{name: min(one[name] for one in runs) for name in runs[0]} for runs in zip(*rounds)]


def on_real_cudnn(folder):
    release = next((release for release in RELEASES if release.major == 9), None)
    if not release:
        raise Unavailable("no cuDNN 9; name one in DNNTRACE_CUDNN_RELEASES")
    return Clients(folder).real(LOOPS[0], release, *LOOPS[1:])


def on_simulated_device(folder):
    if not RELEASES:
        raise Unavailable("the simulated device is built only where CMake finds cuDNN's headers")
    return Clients(folder).simulated(*LOOPS, "-DSIMULATED")


def in_events(measure, ours, base, event, most):
    detail = f"{ours - base:.1f} ns on top of {base:.1f}; E is {event:.1f} ns"
    return Row(f"added to {measure}, in E", (ours - base) / event, most, detail)


def against_log(measure, added, logged, times):
    detail = f"the log adds {logged:,.0f} ns, {logged / added:.0f} times as much"
    return Row(
        f"{measure}, in % of the API log", 100 * added / logged, round(100 / times, 3), detail
    )


def under_uftrace(folder, program):
    arguments = "cudnnSetTensorNdDescriptor@arg1,arg2,arg3,arg4,arg5"
    options = ["--force", "--no-event", "-d", folder / "uftrace", "-A", arguments]
    return plain("uftrace", "record", *options, program, 0, CALLS, "setter")


def call_rows(folder):
    program = on_real_cudnn(folder)
    command = [program, 0, CALLS, "query", "setter"]
    log = {"CUDNN_LOGLEVEL_DBG": 3, "CUDNN_LOGDEST_DBG": folder / "cudnn.log"}
    ways = [
        partial(plain, *command),
        partial(plain, *command, env={"LD_PRELOAD": SHIM}),
        partial(traced, folder, *command, "event"),
        partial(traced, folder, *command, "event", options=ALL_CALLS),
        partial(plain, program, 0, CALLS // 10, "setter", env=log),
    ]
    if shutil.which("uftrace"):
        ways.append(partial(under_uftrace, folder, program))
    base, idle, default, every, logged, *uftrace = least(*ways)
    event, query, setter = default["event"], base["query"], base["setter"]
    by_log, by_every = logged["setter"] - setter, every["setter"] - setter
    yield in_events("a query", default["query"], query, event, 0.05)
    yield in_events("a query with nothing recording", idle["query"], query, event, 0.05)
    yield in_events("a setter", default["setter"], setter, event, 0.25)
    yield against_log("that", default["setter"] - setter, by_log, 150)
    yield in_events("a setter with --calls all", every["setter"], setter, every["event"], 1.8)
    yield against_log("that", by_every, by_log, 25)
    if not uftrace:
        raise Unavailable("uftrace is not installed")
    print(f"uftrace with arguments adds {uftrace[0]['setter'] - setter:.1f} ns (no target)")


def operation_rows(folder):
    command = [on_simulated_device(folder), 0, OPERATIONS]
    base, ours = least(
        partial(plain, *command, "timed_operation", env=QUIET_DEVICE),
        partial(traced, folder, *command, "operation", "event", env=QUIET_DEVICE),
    )
    measure = "an operation, the driver's time aside"
    yield in_events(measure, ours["operation"], base["timed_operation"], ours["event"], 5)


def thread_rows(folder):
    for program, calls, loop, untraced_loop in (
        (on_real_cudnn, CALLS, "setter", "setter"),
        (on_simulated_device, OPERATIONS, "operation", "timed_operation"),
    ):
        path = program(Path(tempfile.mkdtemp(dir=folder)))
        ways = [partial(traced, folder, path, n, calls, loop, env=QUIET_DEVICE) for n in (1, 2)]
        ways += [partial(plain, path, n, calls, untraced_loop, env=QUIET_DEVICE) for n in (1, 2)]
        one, two, plain_one, plain_two = (sum(way.values()) for way in least(*ways, repeats=3))
        detail = f"{two:.0f} ns against {one:.0f}; untraced {plain_two:.0f} against {plain_one:.0f}"
        yield Row(f"each {loop} in two threads, over one", two / one, 1.2, detail)


def torch_rows(folder):
    deps = Path(os.environ.get("DNNTRACE_DEPS", HERE.parents[1] / ".deps"))
    python = deps / "torch-pypi/bin/python"
    launcher = BUILD / "frameworks/torch-pypi/dnnsim"
    if not (python.exists() and launcher.exists()):
        raise Unavailable("needs `tests/frameworks/run torch-pypi` first")
    command = [launcher, "--local", python, HERE / "torch_steps.py"]
    base, ours = least(
        partial(plain, *command, env=QUIET_DEVICE),
        partial(traced, folder, *command, env=QUIET_DEVICE),
        repeats=3,
    )
    for model, time_ns in base.items():
        detail = f"{ours[model] / 1000:,.0f} µs against {time_ns / 1000:,.0f}"
        yield Row(
            f"% added to PyTorch's {model} step", 100 * (ours[model] / time_ns - 1), 5, detail
        )


def start_rows(folder):
    times = []
    for attempt in range(REPEATS):
        before = time.monotonic()
        record_into(folder / str(attempt), "true")
        times.append(time.monotonic() - before)
    yield Row("seconds for record -- true", min(times), 0.5, f"the longest took {max(times):.2f}")


def memory_rows(folder):
    resident = traced(folder, on_real_cudnn(folder), 0, 10_000_000, "cycles")
    detail = f"{resident['late']:,.0f} KiB against {resident['early']:,.0f}"
    measure = "anonymous memory after 10 million cycles, over 1 million"
    yield Row(measure, resident["late"] / resident["early"], 1.01, detail)

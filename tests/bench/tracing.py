"""What tracing adds to a program, against E: a one-integer LTTng event in the same session."""

import os
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from rows import Row, Unavailable
from support.build import BUILD, ROOT, SHIM, run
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


def cudnn_9():
    release = next((release for release in RELEASES if release.major == 9), None)
    if not release:
        raise Unavailable("no cuDNN 9; name one in DNNTRACE_CUDNN_RELEASES")
    return release


def on_real_cudnn(folder):
    return Clients(folder).real(LOOPS[0], cudnn_9(), *LOOPS[1:])


def on_idle_device(folder):
    clients = Clients(folder)
    versions = folder / "versions"
    versions.write_text("libcudnn.so.9 { global: cudnn*; };")
    flags = ["-Wl,--no-as-needed"]
    for name, own in (
        ("libcudnn.so.9", f"-Wl,--version-script,{versions}"),
        ("libcuda.so.1", "-DDRIVER"),
    ):
        options = ["-shared", "-fPIC", f"-Wl,-soname,{name}", own]
        library = clients.compile(HERE / "idle_device.c", *options, name=name)
        flags += [library, f"-Wl,--disable-new-dtags,-rpath,{library.parent}"]
    flags += [f'-DPROVIDER_PATH="{SHIM.parent}/"', f"-I{ROOT}/shim", f"-I{BUILD}/generated"]
    return clients.real(LOOPS[0], cudnn_9(), *LOOPS[1:], *flags, link=False)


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
    yield in_events("a setter by uftrace", uftrace[0]["setter"], setter, every["event"], None)


def operation_rows(folder):
    command = [on_idle_device(folder), 0, OPERATIONS, "convolution", "plan"]
    base, ours = least(
        partial(plain, *command), partial(traced, folder, *command, "floor", "event")
    )
    for loop in base:
        yield in_events(f"running a {loop}", ours[loop], base[loop], ours["event"], 5)
    measure = "the floor: three such events and two clock readings, in E"
    yield Row(measure, ours["floor"] / ours["event"], None, f"{ours['floor']:.1f} ns")


def thread_rows(folder):
    for program, calls, loops in (
        (on_real_cudnn, CALLS, ["setter"]),
        (on_idle_device, OPERATIONS, ["convolution", "plan", "event"]),
    ):
        path = program(Path(tempfile.mkdtemp(dir=folder)))
        one, two = least(*(partial(traced, folder, path, n, calls, *loops) for n in (1, 2)))
        for loop in loops:
            detail = f"{two[loop]:.0f} ns against {one[loop]:.0f}"
            most = None if loop == "event" else 1.2
            yield Row(f"each {loop} in two threads, over one", two[loop] / one[loop], most, detail)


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

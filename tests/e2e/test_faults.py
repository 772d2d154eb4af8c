"""When things go wrong: the program runs on, the trace stays readable, and nothing is left."""

import os
import signal

import pytest

from support.build import DNNTRACE, SANITIZE, run, shim_environment
from support.recording import batches, dnntrace, report, words
from support.steering import Steered, children, is_running, wait_until


def caveats(document):
    return " ".join(document["caveats"])


def test_a_crash_inside_cudnn_leaves_its_operation_in_the_trace(steered, record, tmp_path):
    (tmp_path / "script").write_text("x=7,* -> crash\n")
    env = {"DNNSIM_SCRIPT": tmp_path / "script"}
    traced = record(steered, "conv 1 2", "conv 7 1", env=env, check=False)
    assert traced.returncode == -signal.SIGSEGV
    assert batches(traced.report) == {1: 2, 7: 1}
    assert "no sign of an end: conv_forward, fp32 NCHW, x 7x4x8x8" in words(traced.stderr)


def test_leaving_by_underscore_exit_loses_nothing(steered, record):
    traced = record(steered, "conv 1 2", "set 9", "_exit 4", check=False)
    assert (traced.returncode, traced.counts["cudnnSetTensorNdDescriptor"]) == (4, 9)
    assert traced.report["caveats"] == []


@pytest.mark.parametrize("victim", ["program", "record", "lttng-sessiond", "lttng-consumerd"])
def test_a_process_is_killed(victim, stranger):
    """As an ordinary user with no home, so that the daemons are this test's own."""
    command = [stranger.dnntrace, "record", "-o", "t", "--calls", "all", stranger.client]
    with Steered(*command, env=stranger.env, **stranger.options) as program:
        program.tell("conv 1 5")
        streams = stranger.work / "t"
        wait_until(
            lambda: "conv_forward" in dnntrace("report", streams, check=False).stdout, "a flush"
        )
        family = children(program.process.pid)
        pids = {"program": program.pid, "record": program.process.pid}
        os.kill(pids.get(victim) or family[victim][0], signal.SIGKILL)
        if victim != "program":
            program.tell("conv 2 3", "set 300000")  # more than the buffers hold
        status, errors = program.finish()
    assert status == (-signal.SIGKILL if victim in pids else 0)
    everyone = [pid for group in family.values() for pid in group]
    wait_until(lambda: not any(map(is_running, everyone)), "every process to end")
    assert list(stranger.tmp.iterdir()) == []

    document = report(streams)
    assert batches(document)[1] == 5
    if victim == "record":
        assert (batches(document)[2], document["caveats"]) == (3, [])
    else:
        assert "call counts may be too low" in caveats(document)
        assert victim != "lttng-sessiond" or "may be incomplete" in caveats(document)
        assert victim != "lttng-consumerd" or "LTTng has stopped taking events" in errors


def in_own_mounts(script, *arguments):
    """With a /run of its own, so that root's daemon in there is the test's alone."""
    if run("unshare", "-m", "true", check=False).returncode != 0:
        pytest.skip("needs the right to mount file systems")
    script = f"set -e; mount -t tmpfs none /run; {script}"
    return run("unshare", "-m", "sh", "-c", script, "sh", *arguments, env=shim_environment())


def test_the_disk_fills(steered, tmp_path):
    (tmp_path / "disk").mkdir()
    script = """mount -t tmpfs -o size=12m none "$1/disk"
        "$2" record -o "$1/disk/t" "$3" "conv 1 5" "sleep 1500" "conv 2 100000"
        cp -r "$1/disk/t" "$1/t" """
    in_own_mounts(script, tmp_path, DNNTRACE, steered)
    document = report(tmp_path / "t")
    assert batches(document)[1] == 5 and batches(document).get(2, 0) < 100000
    assert "The disk was full" in caveats(document)


def test_a_small_shm_on_a_machine_with_hundreds_of_cpus(steered, tmp_path):
    (tmp_path / "possible").write_text("0-255\n")
    script = """mount -t tmpfs -o size=64m none /dev/shm
        mount --bind "$1/possible" /sys/devices/system/cpu/possible
        "$2" record -o "$1/t" --calls all "$3" "conv 1 2000" """
    in_own_mounts(script, tmp_path, DNNTRACE, steered)
    document = report(tmp_path / "t")
    assert (batches(document), document["lost_events"]) == ({1: 2000}, 0)


def test_a_shm_with_no_room_is_refused_before_the_program_runs(tmp_path):
    script = 'mount -t tmpfs -o size=64k none /dev/shm; "$2" record -o "$1/t" echo ran || echo $?'
    done = in_own_mounts(script, tmp_path, DNNTRACE)
    assert done.stdout == "125\n" and "--shm-size" in done.stderr
    assert not (tmp_path / "t").exists()


def test_root_stops_the_daemon_that_it_started(steered, tmp_path):
    script = """ "$2" record -o "$1/t" cat /run/lttng/lttng-sessiond.pid """
    assert not is_running(int(in_own_mounts(script, tmp_path, DNNTRACE).stdout))


def test_all_calls_loses_none_in_a_tight_loop(steered, record):
    traced = record(steered, "set 500000", options=["--calls", "all"])
    counter = run("babeltrace2", traced.path, "-c", "sink.utils.counter", "-p", "step=+0").stdout
    assert int(counter.split()[0]) > 500000
    assert traced.report["lost_events"] == 0


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer has to own the allocator")
@pytest.mark.parametrize(
    "client",
    [("steered", "conv 2 3", "lstm 2 9"), ("graph_kinds", "kinds")],
    ids=["legacy", "graph"],
)
def test_allocation_fails_inside_the_shim(client, clients, record):
    """From its Nth allocation on, for many N. Shapes may become unknown, and never wrong."""
    starved = clients.compile("starved", "-shared", "-fPIC", name="libstarved.so")
    command = [clients.simulated(client[0]), *client[1:]]
    points = " ".join(map(str, [*range(1, 16), *range(16, 600, 37), 10**9]))
    loop = f'for n in {points}; do STARVE_FROM=$n "$@" || exit; done'
    traced = record("sh", "-c", loop, "sh", *command, env={"LD_PRELOAD": starved})
    assert "out of memory" in traced.stderr

    def shapes(document):
        known = [(op["kind"], op["problem"]) for op in document["ops"] if op["problem"]]
        return {
            (kind, str([p.get(key) for key in ("x", "pad", "hidden", "seq")])) for kind, p in known
        }

    assert shapes(traced.report) == shapes(record(*command).report)

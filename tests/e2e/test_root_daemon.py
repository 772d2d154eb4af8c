"""Root has one LTTng daemon for the whole machine, which `record` has to share and to outlive."""

import os
import signal
from pathlib import Path

import pytest

from support.build import DNNTRACE, run
from support.recording import batches, report
from support.steering import (
    Steered,
    children,
    is_running,
    wait_for_end_of,
    wait_for_flush,
    wait_until,
)

PID_FILE = Path("/run/lttng/lttng-sessiond.pid")
LOCK_FILE = Path("/run/dnntrace.lock")


@pytest.fixture(autouse=True)
def fresh_run_folder(mount):
    mount("-t", "tmpfs", "none", "/run")


@pytest.fixture
def lttng(fresh_run_folder, tmp_path):
    """Starts a daemon as root would, and gives a function that runs an lttng command on it."""
    home = tmp_path / "home"
    home.mkdir()
    env = {"LTTNG_HOME": home}
    run("lttng-sessiond", "--daemonize", "--no-kernel", "--load", home, env=env)
    daemon = int(PID_FILE.read_text())
    yield lambda *arguments: run("lttng", "--no-sessiond", *arguments, env=env).stdout
    assert is_running(daemon) and int(PID_FILE.read_text()) == daemon
    os.kill(daemon, signal.SIGTERM)
    wait_until(lambda: not is_running(daemon), "the daemon to stop")


def assert_a_recording_works_and_stops_its_daemon(record, steered):
    traced = record("sh", "-c", f'cat {PID_FILE}; exec "$0" "conv 3 4"', steered)
    assert (batches(traced.report), traced.report["caveats"]) == ({3: 4}, [])
    assert not is_running(int(traced.stdout))


def test_it_stops_the_daemon_that_it_started(record, steered):
    assert_a_recording_works_and_stops_its_daemon(record, steered)


@pytest.mark.parametrize("stale", [False, True], ids=["first time", "stale lock file"])
def test_roots_own_idle_daemon_runs_on(stale, lttng, record, steered):
    if stale:
        LOCK_FILE.write_text(run("sh", "-c", "echo $$").stdout)
    assert batches(record(steered, "conv 1 2").report) == {1: 2}
    assert "no available recording session" in lttng("list").lower()


def test_roots_own_session_records_on(lttng, record, steered, tmp_path):
    lttng("create", "mine", "--output", tmp_path / "mine")
    lttng("enable-event", "-u", "dnntrace:*")
    lttng("start")
    before = lttng("list"), lttng("status")
    for batch in (1, 2):
        assert batches(record(steered, f"conv {batch} 3").report) == {batch: 3}
        assert (lttng("list"), lttng("status")) == before
    lttng("destroy")
    # It has no filter, and so sees the events of dnntrace's recordings.
    assert batches(report(tmp_path / "mine")) == {1: 3, 2: 3}


@pytest.mark.parametrize("victims", ["daemon", "everyone"])
def test_the_recording_after_a_killed_one_works(victims, record, steered, memory_path):
    """A batch system kills every process of a job at once, and none can clear its files away."""
    trace = memory_path / "t"
    with Steered(DNNTRACE, "record", "-o", trace, steered, env={"TMPDIR": memory_path}) as program:
        program.tell("conv 1 5")
        wait_for_flush(trace, {1: 5})
        family, daemon = children(program.process.pid), int(PID_FILE.read_text())
        assert daemon in family["lttng-sessiond"]
        if victims == "daemon":
            os.kill(daemon, signal.SIGKILL)
            program.tell("conv 2 3")
        else:
            # Those that would clean up go first. The daemon's helpers are in its process group.
            for pid in (*family["dnntrace"], program.process.pid, program.pid):
                os.kill(pid, signal.SIGKILL)
            os.killpg(daemon, signal.SIGKILL)
        assert program.finish()[0] == (0 if victims == "daemon" else -signal.SIGKILL)
    wait_for_end_of(family)
    document = report(trace)
    assert batches(document)[1] == 5 and document["warnings"]
    assert int(LOCK_FILE.read_text()) == int(PID_FILE.read_text()) == daemon

    assert_a_recording_works_and_stops_its_daemon(record, steered)

"""The shim under a bare LD_PRELOAD, with the user's own lttng commands or with no daemon at all."""

import os
import shutil
import signal
import struct
from contextlib import contextmanager

import pytest

from support.build import SHIM, run, shim_environment
from support.recording import batches, counts, report, words
from support.steering import Steered, is_running, wait_until
from support.stranger import UID


def preloaded(stranger, shim=None):
    # After LTTng's own three seconds, a program on a busy machine would go on untraced.
    lttng = {"LTTNG_HOME": stranger.tmp, "LTTNG_UST_REGISTER_TIMEOUT": 20000}
    env = shim_environment({**stranger.env, **lttng})
    shim = shim or stranger.folder / "lib/dnntrace" / SHIM.name
    return {**env, "LD_PRELOAD": f"{env.get('LD_PRELOAD', '')} {shim}"}


@contextmanager
def own_session(stranger, *channel, events="dnntrace:*"):
    """Gives a function that runs an lttng command. The session is not yet started."""
    env = {**stranger.env, "LTTNG_HOME": stranger.tmp}

    def lttng(*arguments):
        return run("lttng", "--no-sessiond", *arguments, env=env, **stranger.options)

    run("lttng-sessiond", "--daemonize", "--no-kernel", env=env, **stranger.options)
    daemon = int((stranger.tmp / ".lttng/lttng-sessiond.pid").read_text())
    try:
        lttng("create", "mine", "--output", stranger.work / "mine")
        lttng("enable-channel", "-u", "channel", *channel)
        lttng("enable-event", "-u", "-c", "channel", events)
        yield lttng
        lttng("destroy")
    finally:
        os.kill(daemon, signal.SIGTERM)
        wait_until(lambda: not is_running(daemon), "the daemon to stop")


def test_with_no_daemon_the_program_just_runs(stranger):
    done = run(stranger.client, "conv 1 5", "set 5", env=preloaded(stranger), **stranger.options)
    assert (done.stdout, done.stderr) == ("", "")


def test_without_its_provider_the_shim_forwards_and_warns_once(stranger):
    alone = shutil.copy(SHIM, stranger.folder)
    done = run(stranger.client, "conv 1 5", env=preloaded(stranger, alone), **stranger.options)
    assert done.stderr.count("\n") == 1 and "the program runs untraced" in done.stderr


@pytest.mark.parametrize("events", ["dnntrace:*", "*"])
def test_the_users_own_commands(events, stranger):
    with own_session(stranger, events=events) as lttng:
        lttng("start")
        run(stranger.client, "conv 2 5", "set 7", env=preloaded(stranger), **stranger.options)
    document = report(stranger.work / "mine")
    assert (batches(document), counts(document)["cudnnSetTensorNdDescriptor"]) == ({2: 5}, 7)
    assert document["ops"][0]["gpu_ns"]["samples"] == 5
    logged = run("babeltrace2", stranger.work / "mine").stdout.count("cudnn:cudnnSetTensorNd")
    assert logged == (7 if events == "*" else 0)


def test_a_recording_that_begins_late_still_knows_the_process(stranger):
    with own_session(stranger) as lttng:
        with Steered(stranger.client, env=preloaded(stranger), **stranger.options) as program:
            program.tell("conv 1 3")
            lttng("start")
            program.tell("sleep 1100", "conv 2 4")  # it says who it is every second
            assert program.finish() == (0, "")
    document = report(stranger.work / "mine")
    assert batches(document) == {2: 4} and "cudnnCreate" not in counts(document)
    assert document["processes"][0]["pid"] == program.pid
    assert document["ops"][0]["gpu"]["name"] == "Simulated GPU"


def test_lost_events_are_counted_and_no_shape_is_wrong(stranger):
    tiny = ["--subbuf-size", "4096", "--num-subbuf", "2", "--read-timer", "200000"]
    with own_session(stranger, *tiny) as lttng:
        lttng("start")
        work = [f"conv {1 + i % 5} 100" for i in range(50)]
        run(stranger.client, *work, env=preloaded(stranger), **stranger.options)
    document = report(stranger.work / "mine")
    assert document["lost_events"] > 0 and "LTTng lost" in words(" ".join(document["caveats"]))
    assert set(batches(document)) <= {1, 2, 3, 4, 5} and sum(batches(document).values()) < 5000


def test_recordings_beside_each_other_and_the_users_own_session(stranger, steered, tmp_path):
    def recording(name, **options):
        command = [stranger.dnntrace, "record", "-o", name, stranger.client]
        return Steered(*command, env=stranger.env, **options)

    with own_session(stranger) as lttng:
        lttng("start")
        # Under root, the first two share root's daemon and the others are an ordinary user's.
        paths = [tmp_path / "a", tmp_path / "b", stranger.work / "c", stranger.work / "d"]
        with recording(paths[0]) as a, recording(paths[1]) as b:
            with recording("c", **stranger.options) as c, recording("d", **stranger.options) as d:
                run(stranger.client, "conv 9 1", env=preloaded(stranger), **stranger.options)
                for batch, program in enumerate((a, b, c, d), 1):
                    program.tell(f"conv {batch} 2")
                for batch, program in enumerate((a, b, c, d), 1):
                    program.tell(f"conv {batch} 1")
                    assert program.finish()[0] == 0
    assert [batches(report(path)) for path in paths] == [{batch: 3} for batch in (1, 2, 3, 4)]
    assert batches(report(stranger.work / "mine")) == {9: 1}
    for path in paths:  # root's daemon has met the ordinary user's programs too
        assert len(list(path.glob("ust/uid/*"))) == 1


def test_a_child_that_becomes_another_user_is_still_recorded(stranger, tmp_path):
    if os.getuid() != 0:
        pytest.skip("needs root")
    become = ["setpriv", "--reuid", UID, "--regid", UID, "--clear-groups"]
    command = [stranger.dnntrace, "record", "-o", tmp_path / "t", *become, stranger.client]
    run(*command, "conv 3 2", env=shim_environment(stranger.env))
    assert batches(report(tmp_path / "t")) == {3: 2}


def test_a_blank_trace_with_unfinished_metadata_is_no_damage(stranger):
    """What LTTng leaves of a user whose only program ended while it was being set up."""
    with own_session(stranger) as lttng:
        lttng("start")
        run(stranger.client, "conv 2 5", env=preloaded(stranger), **stranger.options)
    whole = next(stranger.work.rglob("metadata")).parent
    blank = stranger.work / "mine/ust/uid/7/64-bit"
    blank.mkdir(parents=True)
    text = run("babeltrace2", "--output-format=ctf-metadata", whole).stdout
    (blank / "metadata").write_text(text[: text.index("\nstream {")])
    header = bytearray((whole / "channel_0").read_bytes()[:84])
    struct.pack_into("<QQ", header, 48, len(header) * 8, 4096 * 8)  # content and packet, in bits
    (blank / "channel_0").write_bytes(header.ljust(4096, b"\0"))

    assert "No stream class" in run("babeltrace2", stranger.work / "mine", check=False).stderr
    document = report(stranger.work / "mine")
    assert (batches(document), document["caveats"]) == ({2: 5}, [])

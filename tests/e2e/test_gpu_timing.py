"""GPU times on the simulated device: the right ones, and at no cost to the program's own state."""

import re

import pytest

from support.build import DNNSIM, EXAMPLES
from support.recording import events, words


@pytest.fixture
def timing(clients, record):
    def scenario(*arguments, **options):
        traced = record(clients.simulated("timing"), *arguments, **options)
        traced.said = {name: int(n) for name, n in map(str.split, traced.stdout.splitlines())}
        traced.by_batch = {op["problem"]["x"][0]: op for op in traced.ops("conv_forward")}
        assert traced.said.get("synchronisations", 0) == 0
        assert traced.said.get("misuse", 0) == 0
        return traced

    return scenario


@pytest.mark.threaded
def test_durations_come_back_to_the_right_operations_across_threads_and_streams(timing):
    traced = timing("threads")
    assert sorted(traced.by_batch) == list(range(1, 9))
    for batch, op in traced.by_batch.items():
        ns = batch * 64000
        gpu = op["gpu_ns"]
        assert (op["count"], gpu["median"], gpu["p95"], gpu["total"]) == (50, ns, ns, 50 * ns)
    assert (traced.said["live_events"], traced.said["contexts"]) == (0, 1)
    (gpu,) = traced.report["processes"][0]["gpus"]
    assert gpu == {"name": "Simulated GPU", "cc": "8.0", "sms": 108}


def test_the_first_call_is_set_apart_and_the_last_are_collected_at_exit(timing):
    gpu = timing("spread").by_batch[1]["gpu_ns"]
    assert (gpu["first"], gpu["median"], gpu["p95"]) == (9000000, 404000, 760000)
    assert (gpu["samples"], gpu["total"]) == (101, 9000000 + 5050 * 8000)


@pytest.mark.threaded
def test_a_stream_capture_is_left_untouched(timing):
    traced = timing("capture")
    assert traced.said["nodes"] == 2
    captured = traced.by_batch[2]
    assert (captured["gpu_ns"], captured["untimed"]) == (None, {"captured": 2})
    assert traced.by_batch[1]["gpu_ns"]["total"] == 2000
    assert traced.by_batch[3]["gpu_ns"]["total"] == 6000
    assert "No GPU time for 2 operations: captured into a CUDA graph" in words(traced.text())


def test_what_is_pending_is_bounded(timing):
    traced = timing("backlog")
    assert traced.said["live_events"] == 2 * 4096
    stalled = traced.by_batch[1]
    assert (stalled["gpu_ns"]["samples"], stalled["untimed"]) == (4096, {"backlog": 904})
    assert traced.by_batch[2]["gpu_ns"]["median"] == 2000


def test_a_context_reset_with_timings_pending(timing):
    traced = timing("reset")
    assert traced.by_batch[1]["untimed"] == {"not_collected": 2}
    assert traced.by_batch[2]["gpu_ns"]["total"] == 2000


# How many of its first uses are made to fail, one at a time. Some have no more than one or two.
DRIVER_CALLS = {
    "cuCtxGetCurrent": 3,
    "cuCtxGetId": 3,
    "cuCtxGetDevice": 1,
    "cuDeviceGetAttribute": 3,
    "cuDeviceGetName": 1,
    "cuStreamIsCapturing": 3,
    "cuThreadExchangeStreamCaptureMode": 3,
    "cuEventCreate": 2,
    "cuEventRecord": 3,
    "cuEventElapsedTime_v2": 3,
    "cuEventDestroy_v2": 2,
}


@pytest.mark.parametrize("function", DRIVER_CALLS)
def test_each_driver_call_may_fail(function, clients, record):
    """A process of five operations for each use that fails, and one in which every use does."""
    points = range(1, DRIVER_CALLS[function] + 1)
    loop = f'for nth in {" ".join(map(str, points))} 0; do "$0" fault "$1" $nth || exit; done'
    traced = record("sh", "-c", loop, clients.simulated("timing"), function)
    uses = [int(count) for count in re.findall(r"(?m)^uses (\d+)$", traced.stdout)]
    assert len(uses) == len(points) + 1
    assert all(count >= nth for count, nth in zip(uses, [*points, 1])), "a fault was never reached"
    assert traced.stdout.count("last_error 0\nsynchronisations 0\nmisuse 0\n") == len(uses)
    (op,) = traced.ops("conv_forward")
    timed, calls = op["gpu_ns"]["samples"], 5 * len(uses)
    assert (op["count"], op["failed"], timed + sum(op["untimed"].values())) == (calls, 0, calls)
    assert op["gpu_ns"]["total"] == timed * 4000 and timed >= 4 * len(points)


def test_a_forked_child_makes_no_cuda_call(timing):
    traced = timing("forked")
    assert traced.said["child_misuse"] == 0
    assert traced.by_batch[1]["gpu_ns"]["total"] == 1000


def test_two_gpus(timing):
    traced = timing("devices", env={"DNNSIM_DEVICES": 2})
    assert [traced.by_batch[batch]["gpu_ns"]["total"] for batch in (1, 2)] == [1000, 2000]
    assert [fields["device"] for _, fields in events(traced.path, "dnntrace:conv")] == [0, 1]


@pytest.mark.threaded
def test_many_threads_share_descriptors_and_reuse_addresses(timing):
    traced = timing("crowd")
    assert traced.report["lost_events"] == 0
    expected = {batch: (50, 50 * batch * 1000) for batch in range(1, 65)}
    expected[100] = (3200, 3200 * 1000000)
    assert {
        b: (op["count"], op["gpu_ns"]["total"]) for b, op in traced.by_batch.items()
    } == expected
    assert traced.counts["cudnnSetTensor4dDescriptor"] == 2 * 3201


def test_find_results_are_kept_with_their_problem(record, tmp_path):
    script = tmp_path / "script"
    script.write_text(
        "kind=conv_forward algo=FFT -> ns=7000\nkind=conv_forward -> order=FFT,GEMM\n"
    )
    traced = record(DNNSIM, EXAMPLES / "conv", env={"DNNSIM_SCRIPT": script})
    (op,) = traced.ops("conv_forward")
    (find,) = [row for row in traced.report["selections"] if row["kind"] == "conv_forward"]
    assert find["problem"] == op["problem"] and op["algo"] == "FFT"
    assert [row["algo"] for row in find["candidates"][:2]] == ["FFT", "GEMM"]
    assert find["candidates"][0]["time_ns"] == 7000
    assert find["candidates"][-1]["failure"] == "CUDNN_STATUS_NOT_SUPPORTED"

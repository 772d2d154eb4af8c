"""Real cuDNN's opinion of the descriptors that `dnntrace replay` builds. No GPU is needed."""

import json

import pytest

from support.build import BUILD, run
from support.outside import outside_data
from support.releases import each_release
from support.replaying import CONV_KINDS, CONV_VARIETY, RNN_VARIETY, conv_op, rnn_ops, write_report


def ask(tmp_path, release, ops, *device):
    """(job, choice, verdict) rows. No search path is set: replay must find sub-libraries itself."""
    source = write_report(tmp_path / "run.json", ops)
    command = [BUILD / "tests/tools/replay_descriptors", release.library, source, *device]
    done = run(*command, check=False)
    if "cannot open shared object file" in done.stdout + done.stderr and release.major == 8:
        pytest.skip(f"cuDNN {release.version} needs a library that this machine lacks")
    assert done.returncode == 0, done.stderr
    return [line.split("\t") for line in done.stdout.splitlines()]


@pytest.mark.parametrize("release", each_release())
def test_real_cudnn_accepts_the_rnn_descriptors(tmp_path, release):
    ops = RNN_VARIETY + rnn_ops(layers=2, dropout=0.5)
    if release.major == 7:  # these two setters need a handle there
        ops = [op for op in ops if not (op["problem"]["proj"] or op["problem"]["clip"])]
    rows = ask(tmp_path, release, ops)
    standard = [verdict for _, choice, verdict in rows if choice.startswith("STANDARD")]
    assert standard == ["accepted"] * sum(op["kind"] == "rnn_forward" for op in ops)
    if release.major >= 8:
        refusal = "cudnnSetRNNDescriptor_v8: CUDNN_STATUS_NOT_SUPPORTED"
        assert {verdict for _, _, verdict in rows} == {"accepted", refusal}
        assert {verdict for _, _, verdict in ask(tmp_path, release, rnn_ops())} == {"accepted"}


@pytest.mark.parametrize("release", each_release())
def test_real_cudnn_accepts_the_convolution_descriptors(tmp_path, release):
    ops = [conv_op(kind, **shape) for kind in CONV_KINDS for shape in CONV_VARIETY]
    assert [verdict for _, _, verdict in ask(tmp_path, release, ops)] == ["accepted"] * len(ops)


@pytest.mark.parametrize("release", each_release(9))
def test_real_cudnn_builds_plans_from_the_engines_and_knobs_that_it_offers(tmp_path, release):
    device = outside_data("device-properties/a100.json")
    if int(release.version.split(".")[1]) < 19:
        pytest.skip("the deviceless mode is known to work from cuDNN 9.19 on")
    ops = [conv_op(kind, "engine 0", dtype="fp16", layout="NHWC") for kind in CONV_KINDS]
    # Later releases want the width of the memory bus too.
    properties = tmp_path / "device.json"
    properties.write_text(json.dumps({**json.loads(device.read_text()), "memoryBusWidth": 5120}))
    rows = ask(tmp_path, release, ops, properties)
    accepted = [(job, choice) for job, choice, verdict in rows if verdict == "accepted"]
    assert sum(choice == "heuristics" for _, choice in accepted) == len(ops)
    assert len({job for job, choice in accepted if "=" in choice}) == len(ops)
    assert not [row for row in rows if "BAD_PARAM" in row[2]]

"""`dnntrace advise`, as a user types it."""

import itertools
import json
import sys

import pytest

from support.build import ROOT, run
from support.outside import outside_data
from support.recording import dnntrace, words
from support.releases import each_release

STATIC, DYNAMIC, SMALL_H = "PERSIST_STATIC", "PERSIST_DYNAMIC", "PERSIST_STATIC_SMALL_H"
USUAL = {"cell": "lstm", "dtype": "fp32", "hidden": 96, "input": 40, "batch": 8, "seq": 2000}
FOR_STATIC = {"dtype": "fp16", "hidden": 512, "input": 512, "batch": 32, "seq": 50}


def options(**changes):
    gpu = {} if "cc" in changes else {"gpu": "A100"}
    for name, value in {**gpu, **USUAL, **changes}.items():
        if value is not None:
            yield "--" + name.replace("_", "-")
            yield from [] if value is True else [value]


def advise(**changes):
    return json.loads(dnntrace("advise", "--format", "json", *options(**changes)).stdout)


def forward(**changes):
    return advise(**changes)["ops"][0]["advice"]


def backward(**changes):
    return advise(**changes)["ops"][1]["advice"]


def test_has_a_row_for_each_pass_with_its_published_range():
    rows = advise()["ops"]
    assert [(row["kind"], row["algo"]) for row in rows] == [
        (kind, "STANDARD") for kind in ("rnn_forward", "rnn_backward_data", "rnn_backward_weights")
    ]
    advice = [row["advice"] for row in rows]
    assert {(one["verdict"], one["algo"]) for one in advice} == {("likely_faster", SMALL_H)}
    assert advice[0]["speedup"] == {"low": 3.03, "high": 9.17}
    assert advice[1]["speedup"] == advice[2]["speedup"] == {"low": 2.84, "high": 7.6}
    assert all(advice[0]["algorithms"][algo]["speedup"] is None for algo in (STATIC, DYNAMIC))


@pytest.mark.parametrize(
    "change, verdict, gap",
    [
        ({"cell": "gru"}, "worth_measuring", "a GRU"),
        ({"bidirectional": True}, "worth_measuring", "bidirectional"),
        ({"seq": 1108}, "worth_measuring", "shorter than 1,109"),
        ({"batch": 63}, "worth_measuring", "batches above 62"),
        ({"dtype": "bf16"}, "worth_measuring", "bf16"),
        ({"seq": 9000}, "likely_faster", "longer than 5,895"),
        ({"hidden": 160, "seq": 50}, "may_be_slower", "shorter than"),
    ],
)
def test_quotes_no_range_outside_the_published_shapes(change, verdict, gap):
    advice = forward(**change)
    assert (advice["verdict"], advice["algo"], advice["speedup"]) == (verdict, SMALL_H, None)
    assert gap in " ".join(advice["reasons"])


def test_gives_every_reason_that_rules_an_algorithm_out():
    obstacles = {"variable_lengths": True, "proj": 32, "bias": "none", "dtype": "fp64"}
    advice = forward(cc="5.2", sms=24, cudnn="7.6.5", hidden=400, **obstacles)
    assert (advice["verdict"], advice["algo"], advice["near_misses"]) == ("ruled_out", None, [])
    counts = {algo: len(grade["reasons"]) for algo, grade in advice["algorithms"].items()}
    assert counts == {STATIC: 5, DYNAMIC: 4, SMALL_H: 7}
    assert all(grade["sources"] for grade in advice["algorithms"].values())


@pytest.mark.parametrize(
    "shape, change, algo, alters_model",
    [
        ({"hidden": 130}, "hidden size 128 instead of 130", SMALL_H, True),
        ({**FOR_STATIC, "batch": 30}, "a batch of 32 instead of 30", STATIC, False),
        ({"variable_lengths": True}, "equal lengths instead of packing", SMALL_H, False),
        ({**FOR_STATIC, "dtype": "fp32"}, "fp16", STATIC, False),
        ({"proj": 32}, "no projection", SMALL_H, True),
        ({"cudnn": "7.6.5"}, "cuDNN 8.1 or later", SMALL_H, False),
        ({"dtype": "fp64", "proj": 32}, "no projection and fp32", SMALL_H, True),
        (
            {**FOR_STATIC, "input": 320, "framework": "pytorch"},
            "input padded with zeros to 384",
            STATIC,
            False,
        ),
    ],
)
def test_names_the_smallest_change_that_would_qualify(shape, change, algo, alters_model):
    for advice in (forward(**shape), backward(**shape)):
        (miss,) = advice["near_misses"]
        assert (miss["change"], miss["algo"], miss["alters_model"]) == (change, algo, alters_model)


@pytest.mark.parametrize("shape", [{}, {"hidden": 200}, FOR_STATIC])
def test_finds_no_near_miss_where_nothing_is_amiss_or_the_change_is_large(shape):
    assert all(miss["algo"] != SMALL_H for miss in forward(**shape)["near_misses"])


def test_rules_out_a_layer_too_large_for_any_algorithm():
    assert forward(hidden=8192)["verdict"] == "ruled_out"


@pytest.mark.parametrize(
    "shape, picks",
    [
        ({}, "----H"),
        ({"variable_lengths": True}, "-----"),
        ({**FOR_STATIC, "gpu": "V100"}, "SSSSS"),
        ({**FOR_STATIC, "gpu": "V100", "seq": 9}, "-----"),
        ({**FOR_STATIC, "gpu": "T4"}, "-----"),
        (FOR_STATIC, "-SSSS"),
        ({**FOR_STATIC, "batch": 30}, "-S---"),
        ({**FOR_STATIC, "gpu": "A40"}, "-S---"),
        ({**FOR_STATIC, "gpu": "A30"}, "-SS--"),
        ({"proj": 32}, "??---"),
    ],
)
def test_tells_what_each_generation_of_pytorch_picks(shape, picks):
    meaning = {"-": "STANDARD", "S": STATIC, "H": SMALL_H, "?": None}
    releases = ["1.0", "1.7", "1.8", "1.10", "1.12"]
    assert forward(**shape)["pytorch"] == dict(zip(releases, map(meaning.get, picks)))


@pytest.mark.parametrize(
    "shape, action",
    [
        ({}, "Pass CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H"),
        ({"framework": "pytorch"}, "PyTorch 1.12 and later pick"),
        ({"framework": "tensorflow"}, "TF_DEBUG_CUDNN_RNN_ALGO=3 ends the process"),
        ({**FOR_STATIC, "framework": "tensorflow"}, "TF_DEBUG_CUDNN_RNN_ALGO=1"),
        ({"framework": "onnxruntime"}, "ONNX Runtime has no setting"),
    ],
)
def test_says_what_a_user_of_each_framework_can_do(shape, action):
    assert action in forward(**shape)["action"]


def test_says_plainly_what_keeps_a_packed_lstm_from_small_h():
    text = dnntrace("advise", *options(variable_lengths=True, framework="pytorch")).stdout
    assert f"Unequal lengths are what keeps this layer from {SMALL_H}." in words(text)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "name, cc, sms",
    [
        ("a100", "8.0", 108),
        ("A10", "8.6", 72),
        ("rtx4090", "8.9", 128),
        ("NVIDIA A100-SXM4-80GB", "8.0", 108),
        ("Tesla T4", "7.5", 40),
        ("h100 sxm", "9.0", 132),
        ("H100 PCIe", "9.0", 114),
    ],
)
def test_knows_gpus_by_name(name, cc, sms):
    gpu = advise(gpu=name)["ops"][0]["gpu"]
    assert (gpu["cc"], gpu["sms"]) == (cc, sms)


@pytest.mark.parametrize(
    "change, complaint",
    [
        ({"gpu": "A1000"}, "unknown GPU 'A1000'"),
        ({"gpu": None}, "name the GPU"),
        ({"cc": "8.0"}, "both --cc and --sms"),
        ({"cc": "80", "sms": 108}, "such as 8.0"),
        ({"seq": None, "cell": None}, "lacks --cell, --seq"),
        ({"hidden": 0}, "--hidden takes a whole number"),
        ({"proj": 97}, "larger than --hidden"),
        ({"cell": "gru", "proj": 8}, "only an LSTM"),
        ({"cudnn": "6.0"}, "cuDNN 7, 8 or 9"),
        ({"math": "fp16"}, "fp32 data cannot"),
    ],
)
def test_refuses_a_mistake(change, complaint):
    done = dnntrace("advise", *options(**change), check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


@pytest.mark.parametrize("release", each_release(8, 9))
def test_rules_out_just_the_descriptors_that_real_cudnn_refuses(release):
    if release.major == 8 and not release.version.startswith("8.9."):
        pytest.skip("of cuDNN 8, the rules were drawn from 8.9")
    algos = {STATIC: 1, DYNAMIC: 2, SMALL_H: 3}
    cells = {"relu": 0, "tanh": 1, "lstm": 2, "gru": 3}
    biases = {"none": 0, "input": 1, "double": 2, "recurrent": 3}
    types = {"fp32": 0, "fp64": 1, "fp16": 2, "bf16": 9}
    precisions = [(name, name) for name in types] + [("fp16", "fp32"), ("bf16", "fp32")]
    forms = [(cell, 0, None) for cell in cells] + [("lstm", 32, None), ("lstm", 96, True)]

    descriptors, ruled_out = [], []
    for (cell, proj, both), (dtype, math), bias in itertools.product(forms, precisions, biases):
        shape = {"cell": cell, "proj": proj, "bidirectional": both, "bias": bias}
        grades = forward(cudnn=release.version, dtype=dtype, math=math, **shape)["algorithms"]
        for algo, value in algos.items():
            modes = [value, cells[cell], biases[bias], int(bool(both)), 0]
            descriptors.append([*modes, types[dtype], types[math], 0, 40, 96, proj or 96, 1])
            ruled_out.append(grades[algo]["verdict"] == "ruled_out")

    command = [sys.executable, ROOT / "tests/tools/ask_cudnn.py", release.library]
    statuses = json.loads(run(*command, input=json.dumps(descriptors), env=release.env).stdout)
    refused = [status != "CUDNN_STATUS_SUCCESS" for status in statuses]
    assert 0 < sum(refused) < len(refused)
    assert [row for row, a, b in zip(descriptors, ruled_out, refused) if a != b] == []


def test_the_bands_and_the_manual_follow_from_the_published_timings():
    timings = outside_data("persistent-rnn/small_h_pairs.csv")
    script = ROOT / "tests/tools/evidence.py"
    summary = json.loads(run(sys.executable, script, "--json", timings).stdout)
    for band, edge in itertools.product(summary["bands"], ("least", "most")):
        judge = backward if band["backward"] else forward
        cell = "lstm" if band["family"] == "lstm" else "tanh"
        speedup = judge(cell=cell, hidden=max(band[edge], 32))["speedup"]
        assert speedup == {"low": band["low"], "high": band["high"]}

    manual = words((ROOT / "docs/advice.md").read_text())
    figures = {**summary["left_out"], "won": summary["pytorch"]["won"]}
    for phrase in (
        "{inside} of {rows}",
        "{median_miss} in the median and {worst_miss} at worst",
        "{advised_and_won} of {advised}",
        "{right} of {rows}",
        "{won} of {rows}",
    ):
        assert phrase.format(**figures) in manual

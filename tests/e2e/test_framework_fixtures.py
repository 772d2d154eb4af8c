"""Traces of real frameworks, recorded by `tests/frameworks/run --record-fixtures`."""

import pytest
from frameworks import shapes

from support.formats import FRAMEWORKS
from support.recording import counts, dnntrace, report, words

SMALL_H = "PERSIST_STATIC_SMALL_H"


def algorithms(document, kind, shape):
    return {
        op["algo"]
        for op in document["ops"]
        if op["kind"] == kind and shapes.shape_of(op) == shape and op["count"] > op["trials"]
    }


@pytest.mark.parametrize(
    "fixture, cudnn, lstm_algo, conv_algo",
    [
        ("torch16-layers", "7.6.5", "STANDARD", "IMPLICIT_PRECOMP_GEMM"),
        ("torch21-layers", "8.9.7", SMALL_H, "engine 12"),
        ("torch210-layers", "9.10.2", SMALL_H, "engine 12"),
        ("torch210-benchmark", "9.10.2", SMALL_H, "engine 12"),
    ],
)
def test_one_pytorch_model_reads_the_same_on_every_cudnn(fixture, cudnn, lstm_algo, conv_algo):
    document = report(FRAMEWORKS / fixture)

    assert [process["cudnn_version"] for process in document["processes"]] == [cudnn]
    assert document["lost_events"] == 0
    assert shapes.counts_by_shape(document) == shapes.TORCH_LAYERS
    assert algorithms(document, "rnn_forward", shapes.LSTM) == {lstm_algo}
    assert algorithms(document, "rnn_forward", shapes.GRU) == {"STANDARD"}
    assert algorithms(document, "conv_forward", shapes.CONV_3X3) == {conv_algo}


def test_onnx_runtime_is_seen_through_dlsym():
    document = report(FRAMEWORKS / "onnxruntime-layers")

    assert shapes.counts_by_shape(document) == shapes.ONNX_LAYERS
    assert counts(document)["cudnnRNNForward"] == shapes.STEPS
    assert counts(document)["cudnnBackendExecute"] == shapes.STEPS


def test_packing_is_named_as_the_obstacle():
    trace = FRAMEWORKS / "torch210-packed"
    document = report(trace)

    assert shapes.counts_by_shape(document) == shapes.training([shapes.PACKED_LSTM], [], steps=5)
    assert {op["advice"]["verdict"] for op in document["ops"]} == {"ruled_out"}
    text = words(dnntrace("report", trace).stdout)
    assert f"Unequal lengths are what keeps this layer from {SMALL_H}" in text

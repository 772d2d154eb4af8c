"""Made-up saved reports for the views to show, and readers for what they write."""

import csv
import io
import json

from support.formats import FRAMEWORKS
from support.recording import dnntrace
from support.replaying import SIMULATED_GPU, conv_op, rnn_ops

PYTORCH = FRAMEWORKS / "torch210-layers"
PYTORCH_AUTOTUNED = FRAMEWORKS / "torch210-benchmark"

# As the names of programs and ranges, these must stay text in every view.
MARKUP = "<script>"
FORMULA = "=1+1"


def timed(op, count, each_ns, **more):
    """The op, with `count` calls that took `each_ns` on the GPU."""
    total = count * each_ns
    times = {"total": total, "median": each_ns, "p95": each_ns, "samples": count}
    times["bins"] = {"steady": [[count, total]], "first": [], "trials": []}
    platform = {"gpu": SIMULATED_GPU, "cudnn_version": "9.19.0"}
    return {**op, "count": count, "gpu_ns": times, **platform, **more}


def conv(batch, count, each_ns, kind="conv_forward", algo=None, **more):
    return timed(conv_op(kind, algo, x=[batch, 8, 12, 12]), count, each_ns, **more)


def lstm(count, each_ns):
    """A layer for which published timings exist."""
    return [timed(op, count, each_ns) for op in rnn_ops(hidden=96, input=40, batch=8, seq=2000)]


def save(path, ops, program="train", **more):
    process = {"program": program, "cudnn_version": "9.19.0", "gpus": [SIMULATED_GPU]}
    path.write_text(json.dumps({"schema": 1, "processes": [process], "ops": ops, **more}))
    return path


def csv_rows(*arguments):
    text = dnntrace("report", "--format", "csv", *arguments).stdout
    return list(csv.DictReader(io.StringIO(text)))

"""Has `dnntrace replay` time every RNN algorithm over a grid, and writes the pairs as CSV."""

import csv
import itertools
import json
import statistics

from machine import expect

BUDGET_S = 330
SPARE_S = 30

CELLS = [("lstm", "fp16"), ("gru", "fp16"), ("tanh", "fp16"), ("lstm", "fp32")]
HIDDEN_SIZES = [64, 128, 192, 512]
BATCHES_AND_LENGTHS = [(8, 1200), (32, 100), (128, 50)]

# The published timings of the backward pass are of both its calls together.
PASSES = {
    "fwd_training": ["rnn_forward"],
    "bwd_data+weights": ["rnn_backward_data", "rnn_backward_weights"],
}
SHAPE = ["cell", "dtype", "hidden", "input", "batch", "seq", "layers", "bidirectional"]
COLUMNS = ["source", "gpu", "cudnn", *SHAPE, "pass"]
COLUMNS += ["before_algo", "before_us", "after_algo", "after_us", "outcome", "detail"]


def grid():
    for (cell, dtype), hidden, (batch, seq) in itertools.product(
        CELLS, HIDDEN_SIZES, BATCHES_AND_LENGTHS
    ):
        shape = dict(zip(SHAPE, (cell, dtype, hidden, 128, batch, seq, 1, False)))
        problem = {**shape, "proj": 0, "dropout": 0, "training": True}
        # As PyTorch sets it.
        math_type = "TENSOR_OP_MATH" if dtype == "fp16" else "DEFAULT_MATH"
        for kind in itertools.chain(*PASSES.values()):
            row = {"kind": kind, "problem": problem, "algo": "STANDARD", "math_type": math_type}
            yield {**row, "count": 1, "failed": 0}


def median_us(halves, key):
    return round(statistics.median(map(sum, zip(*(half[key] for half in halves)))) / 1e3, 1)


def rows_of(measured):
    by_shape = {}
    for row in measured["measurements"]:
        shape = tuple(row["problem"][key] for key in SHAPE)
        by_shape.setdefault(shape, {})[row["kind"]] = row["candidates"]
    for (shape, kinds), name in itertools.product(by_shape.items(), PASSES):
        for halves in zip(*(kinds[kind] for kind in PASSES[name])):
            worst = next((half for half in halves if half["outcome"] != "timed"), halves[0])
            timed = worst["outcome"] == "timed"
            yield {
                "source": "dnntrace tests/gpu",
                "gpu": measured["gpu"]["name"],
                "cudnn": measured["cudnn_version"],
                **dict(zip(SHAPE, shape)),
                "bidirectional": int(shape[-1]),
                "pass": name,
                "before_algo": "STANDARD",
                "before_us": median_us(halves, "baseline_ns") if timed else None,
                "after_algo": worst["algo"],
                "after_us": median_us(halves, "candidate_ns") if timed else None,
                "outcome": worst["outcome"],
                "detail": worst["detail"],
            }


def sweep(machine):
    machine.need_cudnn()
    shapes, results = machine.folder / "grid.json", machine.folder / "measured.json"
    shapes.write_text(json.dumps({"schema": 1, "ops": list(grid())}))
    budget_s = min(BUDGET_S, machine.seconds_left() - SPARE_S)
    expect(budget_s > 0, "no time is left for the sweep")
    options = ["--cudnn", machine.cudnn, "--budget", f"{budget_s:.1f}", "--timeout", "20"]
    command = [machine.dnntrace, "replay", *options, "-o", results, shapes]
    (machine.folder / "measured.txt").write_text(machine.run(command, budget_s + SPARE_S))

    measured = json.loads(results.read_text())
    rows = list(rows_of(measured))
    with open(machine.folder / "sweep.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)
    outcomes = [row["outcome"] for row in rows]
    counts = ", ".join(f"{outcomes.count(word)} {word}" for word in sorted(set(outcomes)))
    expect("timed" in outcomes, f"nothing could be timed ({counts}); see measured.txt")
    return f"sweep.csv has {counts}" + ("" if measured["complete"] else "; the budget ran out")

#!/usr/bin/env python3
"""Works out the bands of analyzer/advise/evidence.c from paired timings, and how well they predict.

The input is CSV with the columns that tests/gpu writes; docs/advice.md lists them.
"""

import argparse
import csv
import json
import statistics
import sys
from collections import namedtuple

SMALL_H = "PERSIST_STATIC_SMALL_H"
SHAPE = ("hidden", "input", "batch", "seq", "layers")
# The largest hidden size of each band, by cell. ReLU and tanh share their bands.
EDGES = {"lstm": (64, 96, 128, 192), "plain": (128, 192, 256, 384)}
FAMILIES = {"lstm": "lstm", "relu": "plain", "tanh": "plain"}

Band = namedtuple("Band", "family backward least most")
Pair = namedtuple("Pair", "band shape speedup")


def band_of(row):
    family = FAMILIES.get(row["cell"])
    least = 1
    for most in EDGES.get(family, ()):
        if int(row["hidden"]) <= most:
            return Band(family, row["pass"].startswith("bwd"), least, most)
        least = most + 1
    return None


def read_pairs(path):
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            if row["gpu"].startswith("Simulated"):
                sys.exit(f"{path}: times from a simulated device are no evidence")
            paired = row["before_algo"] == "STANDARD" and row["after_algo"] == SMALL_H
            if paired and row["after_us"] and row["bidirectional"] == "0" and band_of(row):
                shape = tuple(int(row[key]) for key in SHAPE)
                yield Pair(band_of(row), shape, float(row["before_us"]) / float(row["after_us"]))


def bands_of(pairs):
    order = sorted({pair.band for pair in pairs}, key=lambda b: (b.family != "lstm", b[1:]))
    for band in order:
        members = [pair for pair in pairs if pair.band == band]
        speedups = [pair.speedup for pair in members]
        yield {
            **band._asdict(),
            "low": round(min(speedups), 2),
            "high": round(max(speedups), 2),
            "shapes": len({pair.shape for pair in members}),
        }


def leave_one_shape_out(pairs):
    """Each timing against the range that its band would have had without that shape."""
    misses, wins, right = [], [], 0
    for pair in pairs:
        others = [p.speedup for p in pairs if p.band == pair.band and p.shape != pair.shape]
        if not others:
            continue
        misses.append(max(min(others) / pair.speedup, pair.speedup / max(others), 1))
        advised = min(others) > 1
        right += advised == (pair.speedup > 1)
        if advised:
            wins.append(pair.speedup > 1)
    outside = [miss for miss in misses if miss > 1]
    return {
        "rows": len(misses),
        "inside": len(misses) - len(outside),
        "median_miss": round(statistics.median(outside), 2) if outside else None,
        "worst_miss": round(max(outside), 2) if outside else None,
        "advised": len(wins),
        "advised_and_won": sum(wins),
        "right": right,
    }


def summarise(pairs):
    return {
        "bands": list(bands_of(pairs)),
        "bounds": {
            key: [min(p.shape[i] for p in pairs), max(p.shape[i] for p in pairs)]
            for i, key in enumerate(SHAPE)
        },
        "left_out": leave_one_shape_out(pairs),
        # PyTorch picks SMALL_H wherever cuDNN offers it, and so for every pair.
        "pytorch": {
            "rows": len(pairs),
            "won": sum(pair.speedup > 1 for pair in pairs),
            "worst": round(min(pair.speedup for pair in pairs), 2),
        },
    }


def print_summary(summary):
    for band in summary["bands"]:
        flags = f"{band['family'] == 'lstm'}, {band['backward']}".lower()
        speedup = f"{{{band['low']:.2f}, {band['high']:.2f}}}"
        print(
            f"    {{{flags}, {band['least']}, {band['most']}, {speedup}, {band['shapes']}, ...}},"
        )
    print("Bounds:", ", ".join(f"{k} {a} to {b}" for k, (a, b) in summary["bounds"].items()))
    print(
        "Leaving one shape out: {inside} of {rows} timings fall in the range; the others miss it "
        "by a factor of {median_miss} in the median and {worst_miss} at worst.\n"
        "It advises SMALL_H for {advised}, of which {advised_and_won} won, "
        "and picks the faster algorithm for {right}.".format(**summary["left_out"])
    )
    print(
        "PyTorch's rule picks SMALL_H for all {rows}, of which {won} won; "
        "the worst ran at {worst} times STANDARD's speed.".format(**summary["pytorch"])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("files", nargs="+", metavar="CSV")
    options = parser.parse_args()
    try:
        pairs = [pair for path in options.files for pair in read_pairs(path)]
    except KeyError as column:
        sys.exit(f"a file lacks the column {column}")
    except (OSError, ValueError, ZeroDivisionError) as error:
        sys.exit(str(error))
    if not pairs:
        sys.exit(f"no row pairs STANDARD with {SMALL_H}")
    if options.json:
        print(json.dumps(summarise(pairs)))
    else:
        print_summary(summarise(pairs))


if __name__ == "__main__":
    main()

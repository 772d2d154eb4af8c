"""tests/gpu on the simulated device, so that its first run on hardware finds no typing errors.

For its PyTorch checks, DNNTRACE_REHEARSAL names the command that starts a framework's Python on
its doubles, as "build/frameworks/torch210/dnnsim --local .deps/torch210/bin/python".
"""

import csv
import os
import re
import shlex
import shutil
import sys

import pytest

from support.build import BUILD, DNNSIM, DNNTRACE, ROOT, run, shim_environment
from support.replaying import needs_simulator

RUN = ROOT / "tests/gpu/run"
TORCH_CHECKS = ["pytorch", "pytorch_graph", "overhead"]


def results(done):
    return dict((name, result) for result, name in re.findall(r"(?m)^([A-Z]+) (\w+):", done.stdout))


def test_without_a_gpu_it_skips_and_says_why(tmp_path):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    done = run(sys.executable, RUN, "--dnntrace", DNNTRACE, env=hidden, check=False, cwd=tmp_path)
    assert done.returncode == 77 and done.stdout.startswith("SKIP: no GPU: ")
    assert not list(tmp_path.iterdir())


@needs_simulator
def test_it_runs_through_from_a_moved_installation(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    shutil.copytree(RUN.parent, tmp_path / "first/share/dnntrace/gpu-tests", dirs_exist_ok=True)
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    command = [sys.executable, "-S", moved / "share/dnntrace/gpu-tests/run", "-o", tmp_path / "out"]
    done = run(DNNSIM, *command, env=shim_environment(), check=False, timeout=600)
    skipped = dict.fromkeys(TORCH_CHECKS, "SKIP")
    assert results(done) == {"gpu_times": "PASS", "sweep": "PASS", **skipped}, done.stdout
    assert done.returncode == 0 and "No module named 'torch'" in done.stdout

    sweep = tmp_path / "out/sweep.csv"
    rows = list(csv.DictReader(sweep.read_text().splitlines()))
    assert len({row["after_algo"] for row in rows if row["after_us"]}) == 3
    evidence = [sys.executable, ROOT / "tests/tools/evidence.py", sweep]
    assert "no evidence" in run(*evidence, check=False).stderr
    sweep.write_text(sweep.read_text().replace("Simulated ", ""))
    assert "{true, false, 1, 64, {1.00, 1.00}, 3" in run(*evidence).stdout


@needs_simulator
def test_a_check_that_goes_wrong_fails(tmp_path):
    (tmp_path / "script").write_text("kind=conv_forward -> status=NOT_SUPPORTED")
    command = [sys.executable, "-S", RUN, "--dnntrace", DNNTRACE, "-o", tmp_path / "out"]
    env = shim_environment({"DNNSIM_SCRIPT": tmp_path / "script"})
    done = run(DNNSIM, *command, "gpu_times", env=env, check=False)
    assert (done.returncode, results(done)) == (1, {"gpu_times": "FAIL"})


def test_its_pytorch_checks_run_through(tmp_path):
    python = shlex.split(os.environ.get("DNNTRACE_REHEARSAL", ""))
    if not python:
        pytest.skip("needs a framework's Python in DNNTRACE_REHEARSAL; see the head of this file")
    command = [*python, RUN, "--dnntrace", DNNTRACE, "-o", tmp_path / "out", *TORCH_CHECKS]
    done = run(*command, check=False, timeout=600)
    assert results(done) == dict.fromkeys(TORCH_CHECKS, "PASS"), done.stdout

"""`dnntrace doctor` says no more of a command than it saw."""

import json

from support.build import DNNTRACE, run, shim_environment


def cudnn_checks(*arguments):
    done = run(
        DNNTRACE, "doctor", "--format", "json", *arguments, env=shim_environment(), check=False
    )
    checks = json.loads(done.stdout)["checks"]
    return [f"{c['finding']} {c['remedy']}" for c in checks if c["subject"] == "cudnn"]


def test_a_command_that_was_stopped_may_yet_load_cudnn():
    (check,) = cudnn_checks("--timeout", "0.1", "sleep", "3600")
    assert "as far as it ran" in check and "would be empty" not in check


def test_a_command_that_cannot_start_was_only_inspected(tmp_path):
    script = tmp_path / "train.py"
    script.write_text("import torch\n")
    (check,) = cudnn_checks(script)
    assert "only inspected" in check and "would be empty" not in check


def test_another_missing_library_is_not_blamed_on_cudnn(clients, tmp_path):
    source = tmp_path / "gone.c"
    source.write_text("int gone;\n")
    library = clients.compile(source, "-shared", name="libgone.so")
    program = clients.simulated("steered", "-Wl,--no-as-needed", library)
    library.unlink()
    (check,) = cudnn_checks(program)
    assert "Another library may be missing" in check

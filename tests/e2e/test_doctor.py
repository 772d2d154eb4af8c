"""`dnntrace doctor`, on sound installs and on broken ones."""

import json
import shutil
import signal

import pytest

from support.build import DNNSIM, DNNTRACE, run, shim_environment
from support.recording import words
from support.releases import RELEASES, release
from support.steering import wait_until


def doctor(*arguments, env=None, launcher=()):
    command = [*launcher, DNNTRACE, "doctor", "--format", "json", *arguments]
    done = run(*command, env=shim_environment(env), check=False)
    document = json.loads(done.stdout)
    assert done.returncode == (2 if document["status"] == "problem" else 0)
    document["by_subject"] = {check["subject"]: check for check in document["checks"]}
    return document


def test_a_sound_machine(steered):
    result = doctor("--", steered, "conv 1 1", launcher=[DNNSIM])
    assert result["status"] == "ok"
    assert set(result["by_subject"]) == {"shm", "lttng", "driver", "cudnn"}
    assert "Simulated GPU" in result["by_subject"]["driver"]["finding"]


def test_it_sees_what_a_command_loads_as_it_runs(clients):
    cudnn = release(9)
    result = doctor("--", clients.compile("host"), "look_up", cudnn.library, "handle")
    assert result["by_subject"]["cudnn"]["finding"] == f"It loads cuDNN {cudnn.version}."
    assert str((cudnn.lib / "libcudnn_ops.so.9").resolve()) in result["libraries"]


def test_sub_libraries_from_another_folder(clients, record, tmp_path):
    cudnn = release(9)
    shutil.copy(cudnn.library, tmp_path)
    command = [clients.compile("host"), "look_up", tmp_path / cudnn.library.name, "handle"]
    check = doctor("--", *command, env=cudnn.env)["by_subject"]["mixed_libraries"]
    assert check["status"] == "problem" and str(tmp_path) in check["finding"]
    assert "cuDNN's libraries are mixed" in words(record(*command, env=cudnn.env).text())


def test_sub_libraries_of_another_version_in_one_folder(clients, tmp_path):
    nines = [candidate for candidate in RELEASES if candidate.major == 9]
    if len(nines) < 2:
        pytest.skip("needs two releases of cuDNN 9; name another in DNNTRACE_CUDNN_RELEASES")
    for origin, name in ((nines[1], ""), (nines[1], "_graph"), (nines[0], "_ops")):
        shutil.copy(origin.lib / f"libcudnn{name}.so.9", tmp_path)
    command = [clients.compile("host"), "look_up", tmp_path / "libcudnn.so.9", "handle"]
    result = doctor("--", *command, env={"LD_LIBRARY_PATH": tmp_path})
    assert "another version" in result["by_subject"]["mixed_libraries"]["finding"]


def test_cudnn_inside_another_library_gets_the_variables_for_its_log(tmp_path):
    if not shutil.which("patchelf"):
        pytest.skip("patchelf is not installed")
    inside = tmp_path / "libframework.so"
    graph = release(9).lib / "libcudnn_graph.so.9"
    run("patchelf", "--set-soname", inside.name, "--output", inside, graph)
    for target in (inside, tmp_path):
        result = doctor(target)
        assert result["static_cudnn"] == [str(inside)]
        assert "CUDNN_LOGDEST_DBG" in result["by_subject"]["static_cudnn"]["remedy"]


def test_commands_that_load_none_hang_or_are_missing():
    assert "loaded no cuDNN" in doctor("true")["by_subject"]["cudnn"]["finding"]
    assert (
        "stopped" in doctor("--timeout", "0.1", "sleep", "3600")["by_subject"]["command"]["finding"]
    )
    assert doctor("no-such-command")["by_subject"]["command"]["status"] == "problem"


def test_a_daemon_that_will_not_start(stranger):
    broken = stranger.folder / "lttng-sessiond"
    broken.write_text("#!/bin/sh\necho out of order; exit 1\n")
    broken.chmod(0o755)
    env = shim_environment({**stranger.env, "PATH": stranger.folder})
    done = run(stranger.dnntrace, "doctor", env=env, check=False, **stranger.options)
    assert done.returncode == 2
    assert "cannot start lttng-sessiond: out of order" in words(done.stdout)


def test_killed_during_its_trial_recording_it_leaves_no_folder(stranger):
    daemon = stranger.folder / "lttng-sessiond"
    daemon.write_text(
        "#!/bin/sh\n"
        "read -r _ _ _ doctor _ </proc/$PPID/stat\n"
        'case "$*" in *--sig-parent*) kill -KILL "$doctor" ;; esac\n'
        f'exec {shutil.which(daemon.name)} "$@"\n'
    )
    daemon.chmod(0o755)
    env = shim_environment({**stranger.env, "PATH": stranger.folder})
    done = run(stranger.dnntrace, "doctor", env=env, check=False, **stranger.options)
    assert done.returncode == -signal.SIGKILL
    wait_until(lambda: not any(stranger.tmp.iterdir()), "the temporary folders to go")

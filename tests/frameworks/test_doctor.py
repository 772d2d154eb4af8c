"""`dnntrace doctor` on real installations."""

import json

import pytest
from frameworks.harness import PROGRAMS, command, installation

from support.recording import dnntrace


def doctor(*words):
    done = dnntrace("doctor", "--format", "json", "--", *words, check=False)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("target", [".", "torch/lib/libtorch.so"], ids=["folder", "library"])
def test_pytorch_1_3_holds_a_static_cudnn(target):
    wheel = installation("torch13")

    status, checkup = doctor(wheel / target)

    assert status == 2
    assert checkup["static_cudnn"] == [str(wheel / "torch/lib/libtorch.so")]
    remedies = " ".join(check["remedy"] or "" for check in checkup["checks"])
    assert "CUDNN_LOGINFO_DBG=1" in remedies
    assert "CUDNN_LOGDEST_DBG" in remedies


def test_pytorch_2_loads_a_shared_cudnn():
    _, checkup = doctor(*command("torch210", PROGRAMS / "torch_layers.py"))

    assert checkup["static_cudnn"] == []
    assert [path.rsplit("/", 1)[-1] for path in checkup["libraries"]] == ["libcudnn.so.9"]

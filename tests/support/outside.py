"""Published logs and measurements that the repository does not hold; see tests/README.md."""

import os
from pathlib import Path

import pytest


def outside_data(name):
    """That file or folder in DNNTRACE_TEST_DATA; skips the test if there is none."""
    folder = os.environ.get("DNNTRACE_TEST_DATA")
    if not folder or not Path(folder, name).exists():
        pytest.skip(f"needs {name} in the folder that DNNTRACE_TEST_DATA names")
    return Path(folder, name).resolve()

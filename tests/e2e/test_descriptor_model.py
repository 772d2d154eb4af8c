"""Descriptor state in the shim, against a reference model, over seeded random call sequences."""

import json
import sys

import pytest

from support.clients import CLIENTS
from support.recording import events
from support.releases import release


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_convolution_has_the_shape_that_the_model_has(seed, record):
    traced = record(sys.executable, CLIENTS / "random_calls.py", release(9).library, seed)
    expected = json.loads(traced.stdout)
    seen = [
        [fields[key] for key in ("x", "w", "pad", "groups")] if fields["x"] else None
        for _, fields in events(traced.path, "dnntrace:convolution")
    ]
    assert seen == expected
    assert 200 < expected.count(None) < len(expected) - 200

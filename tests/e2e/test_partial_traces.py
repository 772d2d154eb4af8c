"""Traces that Babeltrace reads without complaint though a part is gone, and the reverse."""

import os
import shutil

import pytest

from support.formats import FORMATS, TRACE
from support.recording import report

LOSSY = FORMATS / "lossy-1"
FIRST_PACKET = 16384  # bytes, of that fixture's first stream


@pytest.mark.parametrize("size", [None, 0, FIRST_PACKET], ids=["missing", "empty", "one packet"])
def test_a_stream_that_is_shorter_than_its_index_is_noticed(tmp_path, size):
    trace = shutil.copytree(LOSSY, tmp_path / "trace")
    assert report(trace)["warnings"] == []
    stream = next(trace.rglob("dnntrace_0"))
    stream.unlink() if size is None else os.truncate(stream, size)
    document = report(trace)
    (warning,) = document["warnings"]
    assert "lacks packets that its index lists" in warning
    assert not any("made none" in caveat for caveat in document["caveats"])


def test_another_user_s_blank_trace_may_have_unfinished_metadata(tmp_path):
    trace = shutil.copytree(TRACE, tmp_path / "trace")
    own, other = trace / "ust/uid/0/64-bit", trace / "ust/uid/1/64-bit"
    other.mkdir(parents=True)
    shutil.copy(own / "dnntrace_1", other)
    (other / "metadata").write_bytes((own / "metadata").read_bytes()[:150])
    assert report(trace) == report(TRACE)

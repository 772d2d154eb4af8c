"""Following a program through fork, exec and the closing of its files."""

import pytest

from support.build import SANITIZE
from support.recording import batches, record_into
from support.releases import release


@pytest.fixture
def family(clients):
    return clients.real("family", release(9))


def test_forked_workers_are_processes_of_their_own(family, record):
    traced = record(family, "workers")
    assert batches(traced.report) == {1: 4, 10: 1, 11: 1, 12: 1}
    assert traced.counts["cudnnSetTensor4dDescriptor"] == 8
    assert len({process["pid"] for process in traced.report["processes"]}) == 4
    assert traced.report["caveats"] == []


def test_exec_loses_no_count(family, record):
    traced = record(family, "replace")
    assert batches(traced.report) == {1: 1, 2: 1, 3: 1}
    assert traced.counts["cudnnDestroyFilterDescriptor"] == 3
    assert traced.report["caveats"] == []


def test_children_of_a_shell(family, record):
    traced = record("sh", "-c", '"$0" once 1 & "$0" once 2; wait', family)
    assert batches(traced.report) == {1: 1, 2: 1}


@pytest.mark.parametrize("way", ["close", "close_range", "closefrom"])
def test_closing_every_file_neither_ends_the_trace_nor_spoils_new_files(
    way, family, memory_path, tmp_path
):
    command = [family, "close_all", way, tmp_path / "own"]
    traced = record_into(memory_path / "t", *command, options=["--calls", "all"])
    assert (tmp_path / "own").read_text() == "x" * 64
    assert batches(traced.report) == {1: 1, 2: 10000}


@pytest.mark.threaded
@pytest.mark.skipif("address" in SANITIZE, reason="ASan's allocator may stay locked in the child")
def test_a_fork_while_other_threads_are_inside_the_shim(family, memory_path):
    env = {"TSAN_OPTIONS": "die_after_fork=0"}  # LTTng starts threads in the child
    traced = record_into(
        memory_path / "t", family, "fork_amid_calls", options=["--calls", "all"], env=env
    )
    assert batches(traced.report)[7] == 20


def test_a_process_that_makes_no_call_gets_no_threads(family, record):
    assert record(family, "idle").stdout == "1\n"


def test_dlsym_from_within_a_walk_of_the_loaded_objects(family, record):
    assert record(family, "walk_and_look_up").stdout == "finished\n"

"""Two ranks under real torchrun, in one recording."""

from frameworks.harness import PROGRAMS, command, installation

from support.recording import batches, record_into, report, words


def test_two_ranks_are_whole_and_apart_and_the_slow_one_is_named(tmp_path):
    for rank, ns in enumerate((1000000, 3000000)):
        (tmp_path / f"{rank}.rules").write_text(f"-> ns={ns}\n")
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node", 2, "--standalone"]
    torchrun += ["--local-addr", "127.0.0.1"]
    python = installation("torch210") / "bin/python"
    scripted = ["--no-python", "sh", "-c", 'DNNSIM_SCRIPT=$RANK.rules exec "$0" "$1"', python]
    job = command("torch210", *torchrun, *scripted, PROGRAMS / "torch_rank.py")
    traced = record_into(tmp_path / "job", *job, cwd=tmp_path)

    assert [process["rank"] for process in traced.report["processes"]] == [0, 1]
    assert batches(traced.report) == {4: 80, 10: 1, 11: 1}
    assert batches(report("--rank", 1, traced.path)) == {4: 40, 11: 1}
    assert "rank 1" in words(str(traced.report["findings"])).lower()

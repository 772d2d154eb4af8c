"""The CSV report: the JSON report's figures, in cells that no spreadsheet runs."""

import io

import pytest

from support.recording import dnntrace, report
from support.replaying import conv_op
from support.views import PYTORCH, PYTORCH_AUTOTUNED, conv, csv_rows, save


@pytest.mark.parametrize("trace", [PYTORCH, PYTORCH_AUTOTUNED], ids=lambda path: path.name)
def test_each_row_is_an_op_of_the_json_report(trace):
    rows, ops = csv_rows(trace), report(trace)["ops"]
    assert len(rows) == len(ops) > 0
    for row, op in zip(rows, ops):
        assert None not in row and None not in row.values()
        assert (row["kind"], int(row["calls"])) == (op["kind"], op["count"])
        assert row["algo"] == (op["algo"] or "")
        assert row["verdict"] == (op["advice"]["verdict"] if op["advice"] else "")
        for clock in ("gpu", "host"):
            for figure in ("total", "median", "p95"):
                assert int(row[f"{clock}_{figure}_ns"]) == op[f"{clock}_ns"][figure]
        for name, value in op["problem"].items():
            cell = "x".join(map(str, value)) if isinstance(value, list) else value
            if isinstance(cell, float):
                assert float(row[name]) == cell
            else:
                assert row[name].lower() == ("" if cell is None else str(cell).lower())


def test_unknown_is_empty(tmp_path):
    (row,) = csv_rows(save(tmp_path / "r.json", [conv_op()]))
    unknown = [name for name in row if name.endswith(("_ns", "_bytes"))] + ["hidden", "verdict"]
    assert {row[name] for name in unknown} == {""}


def test_calls_of_unknown_outcome_are_not_said_to_have_succeeded(tmp_path):
    logged = {**conv_op(), "count": 3, "failed": None, "unknown_status": 3}
    rows = csv_rows(save(tmp_path / "r.json", [conv(1, 1, 100), logged]))
    assert [row["failed"] for row in rows] == ["0", ""]


@pytest.mark.parametrize(
    "name, cell",
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("  =1+1", "'  =1+1"),
        ("＝1+1", "'＝1+1"),
        ("\t=1+1", "\\x09=1+1"),
        ("a;=1+1", "a;'=1+1"),
        ('a",=1+1\r\n=2', 'a",=1+1\\x0d\\x0a=2'),
    ],
)
def test_no_cell_is_a_formula(tmp_path, name, cell):
    op = conv(1, 1, 100, algo=name, gpu={"name": name})
    (row,) = csv_rows(save(tmp_path / "r.json", [op], range=name))
    assert [row["algo"], row["gpu"], row["range"]] == [cell] * 3


def test_pandas_gets_numbers_and_gaps():
    pandas = pytest.importorskip("pandas", reason="needs the package python3-pandas")
    table = pandas.read_csv(io.StringIO(dnntrace("report", "--format", "csv", PYTORCH).stdout))
    ops = report(PYTORCH)["ops"]
    assert table["gpu_total_ns"].sum() == sum(op["gpu_ns"]["total"] for op in ops)
    assert set(table["hidden"].dropna()) == {96, 256}
    assert table["hidden"].isna().equals(~table["kind"].str.startswith("rnn"))

"""Tables that 1.0.0 wrote of the examples, in each format, go through every command that takes one."""

from pathlib import Path

import pytest

import fliperclass
from fliperclass.results.columns import COLUMNS

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("suffix", [".csv", ".ecsv", ".parquet", ".fits"])
def test_it_opens_whole_and_is_evaluated_reported_and_exported(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(ROOT)  # its files are named from here
    path = Path(__file__).parent / "format-1" / f"examples{suffix}"
    table = fliperclass.read_results(path)
    assert set(table) >= set(COLUMNS) and len(table) == 8 and table.fp07.notna().all()
    assert table.dnu.isna().all() and set(table.evolutionary_state) == {""}
    assert fliperclass.evaluate(path, "examples/labels.csv")["accuracy"] == 1
    assert fliperclass.export(path, "pysyd", tmp_path / "run", jobs=1).message.tolist() == [""]
    fliperclass.report(path, tmp_path / "report", plots=int(suffix == ".fits"), jobs=1)
    assert any("sim340_000007" in script.read_text("utf-8") for script in (tmp_path / "report").rglob("*.js"))

"""What users stored with 1.0.0 passes through every command. Never make the stored files again."""

from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

import fliperclass

TESTS = Path(__file__).parents[1]
EXAMPLES = TESTS.parent / "examples"


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "parquet", "fits"])
def test_a_table(suffix, tmp_path):
    """Of the examples, with each file's folder taken off."""
    table = TESTS / "released" / "1.0.0" / f"examples.{suffix}"
    stars = fliperclass.read_results(table)
    assert stars.numax[0] == pd.read_csv(table.with_suffix(".csv")).numax[0] > 0
    assert stars.dnu.isna().all()
    assert fliperclass.evaluate(table, EXAMPLES / "labels.csv")["right"] == 8
    with chdir(EXAMPLES):
        report = fliperclass.report(table, tmp_path / "report", plots=1, jobs=1)
        exported = fliperclass.export(table, "pysyd", tmp_path / "pysyd", jobs=1)
    assert report.page.is_file()
    assert ["survey 1.0.0, came with another release" in problem for problem in report.problems] == [True]
    assert list((tmp_path / "report").rglob("*.webp"))
    assert exported[["star_id", "message"]].to_numpy().tolist() == [["sim340_000000", ""]]


@pytest.mark.parametrize("method", ["models", "survey"])
def test_a_model(method, tmp_path):
    model, table = TESTS / method / "format-1.npz", tmp_path / "stars.parquet"
    stars = fliperclass.classify(EXAMPLES, model=model, output=table, jobs=1)
    assert set(stars.class_name) <= set(fliperclass.load_model(model).description.classes)
    labels = stars[["star_id"]].assign(label=stars.class_name)
    assert fliperclass.evaluate(table, labels)["stars"] == 8
    assert not fliperclass.report(table, tmp_path / "report", plots=1, jobs=1).problems
    assert (
        fliperclass.export(table, "pbjam", tmp_path / "pbjam", catalog=EXAMPLES / "labels.csv", jobs=1).message[0] == ""
    )

"""The benchmarks' own parts. Nothing is timed here."""

from importlib import import_module
from pathlib import Path

import pytest

import fliperclass


@pytest.fixture
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    return import_module("benchmarks.__main__")


def test_each_section_rewrites_its_own_place_only(benchmarks, tmp_path):
    (copy := tmp_path / "page.md").write_bytes(benchmarks.page.PAGE.read_bytes())
    for text in ("old", r"new \1"):
        for name in benchmarks.SECTIONS:
            benchmarks.page.rewrite(name, f"{text} {name}", copy)
    page = copy.read_text(encoding="utf-8")
    assert all(f"<!-- {name} -->\nnew \\1 {name}\n<!-- /{name} -->" in page for name in benchmarks.SECTIONS)
    assert page.count("\n## ") == benchmarks.page.PAGE.read_text(encoding="utf-8").count("\n## ")


def test_the_files_are_read_as_distinct_spoc_stars(benchmarks, tmp_path):
    stars = benchmarks.Stars(tmp_path)
    curves = [fliperclass.read(path) for path in sorted(stars.spoc(120, 2).iterdir())]
    assert [(curve.meta.star_id, curve.meta.product) for curve in curves] == [("TIC 1", "SPOC"), ("TIC 2", "SPOC")]
    table = fliperclass.classify(stars.linked(5, distinct=2))
    assert (table.star_id.nunique(), table.rms_ppm.nunique(), set(table.status)) == (5, 2, {"ok"})


def test_the_tuned_peer_gives_a_power_spectral_density(benchmarks, tmp_path):
    pytest.importorskip("fitsio"), pytest.importorskip("nifty_ls")
    (path,) = benchmarks.Stars(tmp_path).sectors(120, 1).iterdir()
    theirs = benchmarks.comparison.their.with_fitsio_and_nifty(path)
    variance = fliperclass.read(path).flux_ppm.var()
    assert theirs.psd.sum() * theirs.frequency_uhz[0] == pytest.approx(variance, rel=0.2)  # Parseval; gaps lower it

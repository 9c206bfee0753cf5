"""The hard cases of the real sky, from file to row. Those of reading are in inputs/, and the rest beside their code."""

import numpy as np
import pytest

import fliperclass
from fliperclass.classes import PAPER_CLASSES


@pytest.fixture
def row(shared):
    return lambda name: fliperclass.classify(shared / "cases" / name, jobs=1).iloc[0]


@pytest.mark.parametrize("name", ["nova.csv.gz", "tesscut_scattered_light.csv.gz"])
def test_what_has_no_class_is_unknown(row, name):
    assert row(name).class_name == "unknown"


def test_a_faint_supernova_gets_no_variables_class(row):
    """Its rise of 10% is no larger than the drifts of faint uncorrected curves."""
    assert row("supernova.csv.gz").class_name in ("unknown", "quiet")


def test_momentum_dumps_are_no_eclipses(row):
    assert row("momentum_dump_sawtooth.csv.gz").class_name in ("quiet", "unknown")


def test_ab_doradus_is_a_rotator(row):
    star = row("AB_Dor_tessilator.csv.gz")
    assert (star.class_name, star.period) == ("rotation", pytest.approx(0.514, abs=0.005))


@pytest.mark.parametrize("name", ["TIC179305185", "TIC410447919"])
def test_a_hot_supergiant_is_no_pulsator_and_has_no_gravity(row, name):
    star = row(name)
    assert star.class_name not in PAPER_CLASSES
    assert star.oscillations != "detected"
    assert np.isnan(star.logg)


def test_a_dwarf_does_not_get_a_giants_gravity(row):
    assert not row("TIC53724460").logg < 3.5


def test_a_giant_with_narrow_tall_modes_is_solar_like(row):
    star = row("KIC8144907_ps.txt.gz")
    assert (star.class_name, star.oscillations) == ("solar_like", "detected")
    assert (star.numax, star.dnu) == (pytest.approx(208, rel=0.05), pytest.approx(17.5, rel=0.015))


def test_oscillations_in_an_m_dwarfs_aperture_are_a_blend(row):
    star = row("crowded_m_dwarf.fits.gz")
    assert "blend" in star["flags"]
    assert star[["logg", "mass", "radius"]].isna().all()


def test_half_of_a_deep_eclipse_beside_a_gap_is_not_quiet(shared):
    (path,) = (shared / "more_stars" / "tess_binaries").glob("*164457525*")
    assert fliperclass.classify(path).class_name[0] in ("eclipsing", "unknown")

"""An archive's sectors, joined by lightkurve, are read as their files are."""

import lightkurve
import numpy as np
import pytest

import fliperclass
from fliperclass.inputs import as_data


@pytest.fixture
def files(shared):
    return sorted((shared / "cases" / "TIC179305185").iterdir())


def test_each_sector_keeps_its_uncorrected_flux(files):
    stitched = as_data(lightkurve.LightCurveCollection([lightkurve.read(file) for file in files]).stitch())
    for sector in map(fliperclass.read, files):
        shared_times, here, there = np.intersect1d(stitched.time_d, sector.time_d, return_indices=True)
        assert len(shared_times) > 0.99 * len(sector.time_d)
        assert stitched.flux_ppm[here] == pytest.approx(sector.flux_ppm[there], abs=50)
        assert np.ptp(stitched.raw_ppm[here] - sector.raw_ppm[there]) < 0.01 * np.ptp(sector.raw_ppm)
    assert stitched.meta.sector is None


def test_a_flux_that_the_user_changed_has_no_uncorrected_twin(files):
    assert as_data(lightkurve.read(files[0]).flatten(4001)).raw_ppm is None

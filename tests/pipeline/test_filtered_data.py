"""Filtered and unevenly sampled curves, from the file to the row."""

import numpy as np
import pytest
from curves import curve, eclipses, noise, times

import fliperclass
from fliperclass.simulation.instrument.filters import Flattening, Smoothing


def row_of(source):
    return fliperclass.classify(source, jobs=1).iloc[0]


def original(shared, name):
    return next((shared / "stars").glob(f"*/*{name}*"))


@pytest.mark.parametrize("name", ["gauss", "median", "savgol", "mean2", "upsampled_x3"])
def test_smoothed_noise_is_no_star(shared, name):
    row = row_of(shared / "cases" / "smoothed_noise" / f"{name}.csv.gz")
    assert "smoothed" in row["flags"]
    assert row.class_name in ("quiet", "unknown") and row.oscillations != "detected"


def test_a_smoothed_binary_keeps_its_class():
    time_d = times()
    assert row_of(Smoothing("mean", 3)(curve(time_d, eclipses(time_d) + noise(time_d, 1000)))).class_name == "eclipsing"


@pytest.mark.parametrize(("window_d", "expected"), [(0.3, "unknown"), (3.0, "quiet")])
def test_flattened_noise_is_quiet_only_if_the_filter_could_hide_little(window_d, expected):
    time_d = times()
    assert row_of(Flattening("savgol", window_d)(curve(time_d, noise(time_d, 300)))).class_name == expected


@pytest.mark.parametrize(("name", "numax"), [("flattened_1day_giant", 10.3), ("flattened_2min_giant", 208)])
def test_a_flattened_giant_gets_no_wrong_answer(shared, name, numax):
    row = row_of(shared / "cases" / f"{name}.csv.gz")
    assert "high_pass" in row["flags"]
    assert row.class_name in ("solar_like", "unknown")
    assert np.isnan(row.numax) or row.numax == pytest.approx(numax, rel=0.1)


@pytest.mark.parametrize(
    ("name", "star"), [("every_fifth_point_dropped", "147249160"), ("binned_to_20_minutes", "7983299")]
)
def test_uneven_sampling_changes_no_answer(shared, name, star):
    row, before = row_of(shared / "cases" / f"{name}.csv.gz"), row_of(original(shared, star))
    assert (row.class_name, row.oscillations) == (before.class_name, before.oscillations)


@pytest.mark.parametrize("cadence_s", [1765.5, 1800.05])  # barycentric times run a little fast or slow
@pytest.mark.parametrize("minutes", [10, 20])
def test_lightkurves_fine_bins_go_back_on_the_cadence(cadence_s, minutes):
    lightkurve = pytest.importorskip("lightkurve")
    time_d = times(cadence_s)
    flux = 1 + 0.01 * np.sin(2 * np.pi * time_d / 2.3) + 1e-6 * noise(time_d)
    binned = lightkurve.LightCurve(time=time_d, flux=flux).bin(time_bin_size=minutes / 1440)
    spectrum = fliperclass.analyse(binned).spectrum
    assert spectrum.cadence_s == pytest.approx(cadence_s, rel=1e-3)
    fast = spectrum.psd[spectrum.frequency_uhz > 100]
    assert fast.max() < 15 * fast.mean()

import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times
from scipy import ndimage, signal

import fliperclass
from fliperclass.signal import segments
from fliperclass.signal.passband import Passband, find_passband
from fliperclass.simulation.instrument.filters import FLATTENINGS, SMOOTHINGS, Flattening, Smoothing
from fliperclass.spectrum import Spectrum
from fliperclass.training.splits import fold_of

AVERAGES = [kind for kind in SMOOTHINGS if kind not in ("linear", "cubic")]


def band_of(data) -> Passband:
    return segments(data)[0].passband


def white(cadence_s=1800, seed=0):
    time_d = times(cadence_s)
    return curve(time_d, noise(time_d, 300, seed))


def kept_power(before, after, uhz):
    """The share of the power that is left near a frequency."""
    frequency_uhz, powers = signal.welch(np.array([before.flux_ppm, after.flux_ppm]), 1e6 / 1800, nperseg=4096)
    near = abs(frequency_uhz / uhz - 1) < 0.05
    return powers[1, near].mean() / powers[0, near].mean()


@pytest.mark.parametrize("kind", FLATTENINGS)
def test_a_flattening_leaves_half_of_the_power_at_its_edge(kind):
    time_d, flatten = times(days=1000, gap=False), Flattening(kind, 25 / 48)
    before = curve(time_d, noise(time_d))
    assert kept_power(before, flatten(before), flatten.edge_uhz) == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("kind", AVERAGES)
def test_a_smoothing_leaves_half_of_the_power_at_its_edge(kind):
    time_d, smooth = times(days=1000, gap=False), Smoothing(kind, 15)
    before = curve(time_d, noise(time_d))
    assert kept_power(before, smooth(before), smooth.edge_uhz(1800)) == pytest.approx(0.5, abs=0.15)


def test_the_simulated_flatten_is_lightkurves():
    lightkurve = pytest.importorskip("lightkurve")
    time_d = times()
    flux_ppm = 50 * np.cumsum(np.random.default_rng(0).standard_t(3, len(time_d)))
    theirs = 1e6 * (lightkurve.LightCurve(time=time_d, flux=1 + 1e-6 * flux_ppm).flatten(49).flux.value - 1)
    ours = Flattening("savgol", 49 / 48)(curve(time_d, flux_ppm)).flux_ppm
    assert ours == pytest.approx(theirs, abs=0.01 * theirs.std())  # theirs divides by the trend


@pytest.mark.parametrize("cadence_s", [20, 120, 200, 600, 1800])
def test_unfiltered_curves_keep_their_whole_band(cadence_s):
    time_d = times(cadence_s)
    for star in (0, sine(time_d, 3, 1e4), sine(time_d, 20, 1e4) + sine(time_d, 170, 1e3), eclipses(time_d)):
        assert band_of(curve(time_d, star + noise(time_d, 300))) == Passband()


@pytest.mark.parametrize("kind", FLATTENINGS)
@pytest.mark.parametrize(("cadence_s", "window_d"), [(1800, 0.5), (600, 0.7), (120, 0.14)])
def test_the_edge_of_a_flattening_is_found(kind, cadence_s, window_d):
    flatten = Flattening(kind, window_d)
    band = band_of(flatten(white(cadence_s)))
    assert band.high_pass and not band.smoothed
    assert 0.6 < band.low_uhz / flatten.edge_uhz < 1.6


@pytest.mark.parametrize("cadence_s", [120, 1800])
@pytest.mark.parametrize(
    "smooth",
    [Smoothing(kind, points) for kind in AVERAGES if kind != "exponential" for points in (7, 15)]
    + [pytest.param(Smoothing("exponential", 15), marks=pytest.mark.xfail(reason="it makes true red noise"))]
    + [Smoothing("mean", 2), Smoothing("linear", 3), Smoothing("linear", 1.02, True), Smoothing("cubic", 2)],
    ids=str,
)
def test_the_edge_of_a_smoothing_is_found(smooth, cadence_s):
    band = band_of(smooth(white(cadence_s)))
    assert band.smoothed and not band.high_pass
    assert 0.5 < band.high_uhz / smooth.edge_uhz(cadence_s) < 2


def test_filters_that_the_networks_never_saw_are_found():
    before = white()
    time_d, flux_ppm = before.time_d, before.flux_ppm
    for smoothed in (
        ndimage.uniform_filter1d(ndimage.median_filter(flux_ppm, 5), 3),
        np.convolve(flux_ppm, np.bartlett(9) / 4, "same"),
        signal.sosfilt(signal.butter(2, 80, fs=1e6 / 1800, output="sos"), flux_ppm),
    ):
        assert band_of(curve(time_d, smoothed)).smoothed
    for flat in (
        signal.sosfiltfilt(signal.butter(2, 20, "highpass", fs=1e6 / 1800, output="sos"), flux_ppm),
        flux_ppm - ndimage.uniform_filter1d(ndimage.median_filter(flux_ppm, 25), 13),
    ):
        assert band_of(curve(time_d, flat)).high_pass


def test_a_ready_made_spectrum_shows_its_filter():
    uhz = np.arange(30_000) * 0.0094
    psd = (1e3 / (1 + (uhz / 60) ** 4) + 20) * np.random.default_rng(0).exponential(size=len(uhz))

    def found(response):
        return find_passband(Spectrum(psd * response, uhz[1], 1765.5, 1230))

    assert found(1.0) == Passband()
    assert found(uhz**8 / (uhz**8 + 12.0**8)).low_uhz == pytest.approx(12, rel=0.4)


def test_few_real_stars_are_taken_for_filtered(shared):
    paths = [p for group in ("kepler", "tess_30min") for p in sorted((shared / "stars" / group).iterdir())[::3]]
    curves = [
        fliperclass.read(p) for p in paths if fold_of(p.name[:3] + " " + p.name[3:].split(".")[0].split("_")[0]) == 1
    ]
    assert len(curves) > 250
    assert np.mean([band_of(each) != Passband() for each in curves]) < 0.03


@pytest.mark.parametrize("name", ["gauss", "median", "savgol", "mean2", "upsampled_x3"])
def test_smoothed_files_are_known(shared, name):
    assert band_of(fliperclass.read(shared / "cases" / "smoothed_noise" / f"{name}.csv.gz")).smoothed


@pytest.mark.parametrize(("name", "window_d"), [("flattened_1day_giant", 1.0), ("flattened_2min_giant", 101 / 720)])
def test_flattened_giants_are_known(shared, name, window_d):
    band = band_of(fliperclass.read(shared / "cases" / f"{name}.csv.gz"))
    assert band.low_uhz == pytest.approx(Flattening("savgol", window_d).edge_uhz, rel=0.35)

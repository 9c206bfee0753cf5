import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times

from fliperclass.signal import segment

CADENCES = pytest.mark.parametrize("cadence_s", [120, 1800])


def kept(time_d, flux):
    return np.isin(time_d, segment(curve(time_d, flux)).curve.time_d)


@CADENCES
def test_outliers_go(cadence_s):
    time_d = times(cadence_s)
    flux = noise(time_d)
    flux[[50, 400, 900]] += [5000, -4000, 3000]
    keep = kept(time_d, flux)
    assert not keep[[50, 400, 900]].any()
    assert keep.mean() > 0.995


@CADENCES
def test_bad_pointing_goes(cadence_s):
    time_d = times(cadence_s)
    bad = abs(time_d - 1522) < 1
    keep = kept(time_d, noise(time_d) + sine(time_d, 3, 1000) + bad * noise(time_d, 1500, seed=1))
    assert keep[bad].mean() < 0.1
    assert keep[~bad].mean() > 0.97


@CADENCES
def test_scattered_light_beside_a_gap_goes(cadence_s):
    time_d = times(cadence_s)
    ramp = np.where(time_d < 1513.5, 4000 * np.exp((time_d - 1513.1) / 0.3), 0)
    keep = kept(time_d, noise(time_d) + ramp)
    assert not keep[ramp > 300].any()
    assert keep.mean() > 0.92


@CADENCES
@pytest.mark.parametrize("star", ["binary", "cepheid", "mira", "rr_lyrae", "beating"])
def test_stars_stay_whole(cadence_s, star):
    time_d = times(cadence_s)
    flux = {
        "binary": eclipses(time_d),
        "cepheid": sine(time_d, 1.5, 2e5) + sine(time_d, 3, 6e4),
        "mira": sine(time_d, 0.05, 5e5),
        "rr_lyrae": sum(sine(time_d, 21 * k, 3e5 / k**1.5, 0) for k in range(1, 12)),
        "beating": sum(sine(time_d, uhz, 1000, uhz) for uhz in (255, 259, 263, 267, 271)),
    }[star]
    assert kept(time_d, flux + noise(time_d)).mean() > 0.995


@CADENCES
def test_the_masked_spectrum_shows_what_eclipses_and_flares_hide(cadence_s):
    time_d = times(cadence_s)
    flare = np.where(time_d > 1505.5, 2e4 * np.exp(-abs(time_d - 1505.5) / 0.04), 0)
    piece = segment(curve(time_d, eclipses(time_d) + flare + sine(time_d, 100, 200) + noise(time_d)))
    assert piece.masked.psd.argmax() * piece.masked.step_uhz == pytest.approx(100, abs=0.5)
    assert piece.spectrum.psd.sum() > 100 * piece.masked.psd.sum()


@CADENCES
@pytest.mark.parametrize("edge", [0, -1, "gap"])
def test_a_lone_eclipse_that_an_end_or_a_gap_cuts_stays(cadence_s, edge):
    time_d = times(cadence_s)
    middle_d = time_d[np.diff(time_d).argmax() if edge == "gap" else edge]
    dip = -5e4 * np.clip((0.16 - abs(time_d - middle_d)) / 0.06, 0, 1)
    assert kept(time_d, noise(time_d) + dip)[dip < -1e4].mean() > 0.85


@CADENCES
def test_a_slow_dimming_beside_a_gap_goes(cadence_s):
    time_d = times(cadence_s)
    ramp = np.where(time_d < 1513.5, -4000 * np.exp((time_d - 1513.1) / 0.3), 0)
    assert not kept(time_d, noise(time_d) + ramp)[ramp < -300].any()

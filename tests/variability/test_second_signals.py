import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times

import fliperclass
from fliperclass.signal import segments
from fliperclass.variability import flags, period, transits, without_transits

TIME_D = times()


def boxes(period_d, ppm, hours=3.0, phase=0.0):
    """Flat-bottomed dips, with an ingress of one exposure."""
    from_middle = abs((TIME_D - 1501.0 + period_d * (0.5 - phase)) % period_d - period_d / 2)
    return -ppm * np.clip((hours / 48 - from_middle) * 48 + 0.5, 0, 1)


def star(flux):
    return segments(curve(TIME_D, flux + noise(TIME_D, 200)))


def flags_of(flux, class_name):
    pieces = star(flux)
    return flags(pieces, class_name, period(pieces, class_name))


def test_a_hot_jupiter_is_found_and_taken_out():
    pieces = star(boxes(3.47, 7000))
    found = transits(pieces)
    assert (found.period_d, found.depth_ppm) == pytest.approx((3.47, 7000), rel=0.08)
    assert without_transits(pieces, found)[0].curve.flux_ppm.std() == pytest.approx(200, rel=0.1)
    row = fliperclass.classify(pieces[0].curve).iloc[0]
    assert (row["class_name"], "transits" in row["flags"].split(";")) == ("quiet", True)


@pytest.mark.parametrize(
    "flux",
    [
        boxes(3.47, 7000) + boxes(3.47, 1500, phase=0.5),
        boxes(6.94, 7000) + boxes(6.94, 5800, phase=0.5),
        eclipses(TIME_D, 3.47, 7000, hours=5),
        boxes(3.47, 60_000),
        boxes(3.47, 7000) - 900 * np.cos(4 * np.pi * (TIME_D - 1501) / 3.47),
    ],
    ids=["secondary", "odd and even", "V-shaped", "deep", "tides"],
)
def test_a_binary_is_no_planet(flux):
    assert transits(star(flux)) is None


def test_hat_p_7_has_transits(shared):
    found = transits(segments(fliperclass.read(shared / "formats/kplr010666592-2009131110544_slc.fits")))
    assert found.period_d == pytest.approx(2.2047, abs=0.001)


def test_flares_fade_and_their_mirror_images_do_not_count():
    flares = sum(4000 * np.exp(-abs(TIME_D - at) * 30) * (at <= TIME_D) for at in TIME_D[[200, 500, 900]])
    assert flags_of(flares, "quiet") == ["flares"]
    assert flags_of(flares[::-1], "quiet") == []


@pytest.mark.parametrize(
    ("class_name", "flux"),
    [
        ("eclipsing", eclipses(TIME_D, 3.1, 3e5) + sine(TIME_D, 3.4, 5000)),
        ("eclipsing", 2e5 * abs(np.sin(2 * np.pi * TIME_D / 0.4137))),
        ("rotation", sine(TIME_D, 30, 9000) + sine(TIME_D, 60, 3000) + sine(TIME_D, 90, 900)),
    ],
    ids=["detached", "contact", "rotator"],
)
def test_pulsation_is_flagged_and_harmonics_are_not(class_name, flux):
    assert flags_of(flux, class_name) == []
    assert flags_of(flux + sine(TIME_D, 203, 4000), class_name) == ["pulsation"]

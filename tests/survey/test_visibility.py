"""Training labels say what a curve shows, whatever the star is."""

import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times

from fliperclass.simulation import Observed
from fliperclass.training.survey.visibility import what_shows

TIME_D = times()
CHANCE_PPM = 2 * 1000 / np.sqrt(len(TIME_D))  # the amplitude of a peak as high as noise of 1,000 ppm


def shows(label, **parts):
    seen = Observed(curve(TIME_D, sum(parts.values()) + noise(TIME_D, 1000)), parts, 1000.0)
    return {name: chance for name, chance in what_shows(label, seen, seen.curve.time_d).items() if chance}


@pytest.mark.parametrize(("height", "answer"), [(4, "quiet"), (50, "delta_scuti")])
def test_a_drowned_signal_is_quiet(height, answer):
    assert shows("delta_scuti", pulsation=sine(TIME_D, 150, CHANCE_PPM * height**0.5)) == {answer: 1}


def test_a_marginal_signal_is_shared_between_its_class_and_quiet():
    chances = shows("delta_scuti", pulsation=sine(TIME_D, 150, CHANCE_PPM * 19**0.5))
    assert 0.2 < chances["quiet"] < 0.8
    assert chances["delta_scuti"] + chances["quiet"] == pytest.approx(1)


def test_the_next_thing_that_shows_names_the_class():
    spots = sine(TIME_D, 3, 5000)
    assert shows("eclipsing", eclipses=eclipses(TIME_D), spots=spots) == {"eclipsing": 1}
    assert shows("eclipsing", eclipses=eclipses(TIME_D, ppm=100), spots=spots) == {"rotation": 1}
    assert shows("delta_scuti", p_modes=sine(TIME_D, 150, 10), g_modes=sine(TIME_D, 15, 3000)) == {"gamma_dor": 1}


def test_a_real_stars_own_noise_is_no_signal():
    own = noise(TIME_D, 1000)
    seen = Observed(curve(TIME_D, own), {"real": own}, 1000.0)
    assert what_shows("solar_like", seen, seen.curve.time_d)["quiet"] == 1


def test_what_no_class_names_is_left_out():
    assert shows("sdbv", pulsation=sine(TIME_D, 200, 1), reflection=sine(TIME_D, 40, 30_000)) == {}

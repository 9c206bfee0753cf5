"""A running mean turns white noise into something like granulation, so it must not reach a model."""

import numpy as np
import pytest
from curves import noise, sine, times
from scipy.ndimage import uniform_filter1d

import fliperclass
from fliperclass import simulation
from fliperclass.inputs.smoothing import running_mean_width


@pytest.mark.parametrize(("cadence_s", "width"), [(1800, 5), (1800, 8), (120, 15), (120, 101)])
def test_a_smoothed_curve_is_refused_with_its_cause(cadence_s, width):
    time_d = times(cadence_s)
    flux = 1 + 1e-6 * uniform_filter1d(noise(time_d, 1000) + sine(time_d, 2, 1000), width)
    with pytest.raises(fliperclass.InputError, match=f"smoothed over {width} points"):
        fliperclass.LightCurve(time_d, flux)


def test_no_simulated_star_is_taken_for_smoothed():
    rng = np.random.default_rng(0)
    for label in simulation.LABELS * 20:
        star = simulation.draw_star(label, rng)
        seen = simulation.observe(star, simulation.Observation(tmag=star.tmag - 2), rng)
        assert running_mean_width(seen.curve.flux_ppm) == 0, label


def test_nor_is_any_real_one(shared):
    files = sorted((shared / "stars" / "kepler").iterdir())[::4]
    assert not any(running_mean_width(fliperclass.read(path).flux_ppm) for path in files)

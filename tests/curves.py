"""Plain made-up light curves for tests."""

import numpy as np

from fliperclass.lightcurve import LightCurve


def times(cadence_s=1800.0, days=27.4, gap=True):
    time_d = np.arange(0, days, cadence_s / 86400)
    return 1500 + time_d[(abs(time_d - days / 2) > 0.6) | (not gap)]


def noise(time_d, ppm=100.0, seed=0):
    return np.random.default_rng(seed).normal(0, ppm, len(time_d))


def sine(time_d, uhz, ppm, phase=0.3):
    return ppm * np.sin(2 * np.pi * uhz * 0.0864 * time_d + phase)


def eclipses(time_d, period_d=3.1, ppm=50_000.0, hours=4.0):
    from_middle = abs((time_d - time_d[0] - 1.0 + period_d / 2) % period_d - period_d / 2)
    return -ppm * np.clip(1 - from_middle / (hours / 48), 0, None)


def curve(time_d, flux_ppm, **more):
    return LightCurve.from_ppm(np.ascontiguousarray(time_d, float), np.ascontiguousarray(flux_ppm, float), **more)

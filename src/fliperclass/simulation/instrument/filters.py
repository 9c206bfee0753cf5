"""What users do to a curve before they hand it over: flattening, smoothing and interpolation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import fft, interpolate, ndimage

from fliperclass.lightcurve import LightCurve
from fliperclass.signal.sampling import cadence_d
from fliperclass.simulation.chance import choose, log_uniform
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

_BREAK_STEPS = 5  # lightkurve's flatten() starts afresh after a gap of this many cadences
_CLIP_SIGMAS, _CLIP_ROUNDS = 3.0, 3  # its defaults too
_BIWEIGHT_MADS = 5.0
_SIGMAS_PER_WINDOW = 4


def _mean(flux: Floats, points: int) -> Floats:
    return ndimage.uniform_filter1d(flux, points)


def _median(flux: Floats, points: int) -> Floats:
    return ndimage.median_filter(flux, points | 1)


def _gaussian(flux: Floats, points: int) -> Floats:
    return ndimage.gaussian_filter1d(flux, points / _SIGMAS_PER_WINDOW)


def _savgol(flux: Floats, points: int, degree: int = 2) -> Floats:
    """A running polynomial. This equals scipy's `savgol_filter`, which takes ten times as long over short stretches."""
    points = max(points | 1, degree + 3)
    if points > len(flux):
        return np.full(len(flux), np.median(flux))
    basis, half = np.linalg.qr(np.vander(np.linspace(-1, 1, points), degree + 1))[0], points // 2
    first, last = basis[:half] @ (flux[:points] @ basis), basis[-half:] @ (flux[-points:] @ basis)
    return np.concatenate([first, np.correlate(flux, basis @ basis[half]), last])


def _exponential(flux: Floats, points: int) -> Floats:
    """pandas' `ewm(span=points)`."""
    from scipy.signal import lfilter

    share = 2 / (points + 1)
    return flux[0] + lfilter([share], [1, share - 1], flux - flux[0])


def _hann(flux: Floats, points: int) -> Floats:
    weights = np.hanning(points + 2)[1:-1]
    return ndimage.convolve1d(flux, weights / weights.sum())


def _biweight(flux: Floats, points: int) -> Floats:
    """Tukey's biweight, from one step off the median, at twenty places in each window."""
    places = np.unique(np.r_[np.arange(0, len(flux), max(points // 20, 1)), len(flux) - 1])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(flux, points // 2, "symmetric"), points | 1)[places]
    centre = np.median(windows, axis=1)
    offsets = windows - centre[:, None]
    reach = _BIWEIGHT_MADS * np.median(np.abs(offsets), axis=1, keepdims=True) + 1e-9
    weights = np.maximum(1 - (offsets / reach) ** 2, 0) ** 2
    return np.interp(np.arange(len(flux)), places, centre + (weights * offsets).sum(axis=1) / weights.sum(axis=1))


def _spline(flux: Floats, points: int) -> Floats:
    """A least-squares cubic spline with two knots in each window."""
    if len(flux) < 8:
        return np.full(len(flux), np.median(flux))
    places = np.arange(len(flux), dtype=float)
    knots = np.linspace(0, places[-1], int(len(flux) / max(points / 2, 3)) + 2)
    return interpolate.make_lsq_spline(places, flux, np.pad(knots, 3, "edge"))(places)


def _fourier(flux: Floats, points: int) -> Floats:
    """The response of a fourth-order Butterworth filter, run forwards and backwards."""
    cycles_per_window = np.arange(len(flux)) * (0.5 * points / len(flux))
    return fft.idct(fft.dct(flux) / (1 + cycles_per_window**8))


class _Average(NamedTuple):
    of: Callable[[Floats, int], Floats]
    high_edge: float  # in cycles per window: the flux less the average keeps half of the power here
    low_edge: float  # and here the average itself does


# The edges are those of white noise, and a test measures them. The last three are only used to smooth.
_AVERAGES = {
    "savgol": _Average(_savgol, 1.46, 1.07),
    "median": _Average(_median, 0.72, 0.5),
    "biweight": _Average(_biweight, 0.72, 0.49),
    "mean": _Average(_mean, 0.755, 0.443),
    "gaussian": _Average(_gaussian, 1.0, 0.53),
    "spline": _Average(_spline, 1.0, 1.0),
    "fourier": _Average(_fourier, 1.12, 0.9),
    "quartic": _Average(partial(_savgol, degree=4), nan, 1.7),
    "hann": _Average(_hann, nan, 0.68),
    "exponential": _Average(_exponential, nan, 0.32),
}
FLATTENINGS = {
    "savgol": 8.0,
    "median": 3.0,
    "biweight": 3.0,
    "gaussian": 2.0,
    "spline": 2.0,
    "mean": 1.0,
    "fourier": 1.0,
}
SMOOTHINGS = {"mean": 4.0, "gaussian": 3.0, "median": 3.0, "savgol": 3.0, "fourier": 0.5, "linear": 3.0, "cubic": 1.5}
SMOOTHINGS |= {"quartic": 0.8, "hann": 0.8, "exponential": 1.0}


class Flattening(NamedTuple):
    """Taking away a running average, in each stretch between gaps."""

    kind: str  # a key of FLATTENINGS; "savgol" is lightkurve's flatten()
    window_d: float

    @property
    def edge_uhz(self) -> float:
        """Where half of the power is left."""
        return _AVERAGES[self.kind].high_edge * UHZ_PER_CYCLE_A_DAY / self.window_d

    def trend(self, time_d: Floats, flux: Floats) -> Floats:
        """What is taken away. lightkurve's filter and the spline are fitted without outliers, as is usual."""
        step_d = cadence_d(time_d)
        if self.kind not in ("savgol", "spline"):
            return self._average(time_d, flux, step_d, max(self.window_d / 2, _BREAK_STEPS * step_d))
        kept = np.flatnonzero(np.abs(flux - np.median(flux)) <= _CLIP_SIGMAS * flux.std())
        for _ in range(_CLIP_ROUNDS):
            trend = self._average(time_d[kept], flux[kept], step_d, _BREAK_STEPS * step_d)
            near = np.abs(flux[kept] - trend) <= _CLIP_SIGMAS * np.sqrt(np.mean((flux[kept] - trend) ** 2))
            kept, trend = kept[near], trend[near]
        return np.interp(time_d, time_d[kept], trend)

    def _average(self, time_d: Floats, flux: Floats, step_d: float, longest_gap_d: float) -> Floats:
        points = max(round(self.window_d / step_d), 3)
        starts = [0, *(np.flatnonzero(np.diff(time_d) > longest_gap_d) + 1), len(flux)]
        return np.concatenate([_AVERAGES[self.kind].of(flux[start:end], points) for start, end in pairwise(starts)])

    def __call__(self, curve: LightCurve) -> LightCurve:
        flux_ppm = curve.flux_ppm - self.trend(curve.time_d, curve.flux_ppm)
        return LightCurve.from_ppm(curve.time_d, flux_ppm, replace(curve.meta))


class Smoothing(NamedTuple):
    """A running average of `points` points or, for "linear" and "cubic", interpolation to `points` times as many."""

    kind: str  # a key of SMOOTHINGS
    points: float
    fills_gaps: bool = False  # whether an interpolation runs on through the gaps

    def edge_uhz(self, cadence_s: float) -> float:
        """Where about half of the power is left, in a curve that had this cadence."""
        cycles_per_step = _AVERAGES[self.kind].low_edge / self.points if self.kind in _AVERAGES else 0.32
        return min(0.45 if self.kind == "cubic" else cycles_per_step, 0.5) * 1e6 / cadence_s

    def __call__(self, curve: LightCurve) -> LightCurve:
        time_d, flux_ppm = curve.time_d, curve.flux_ppm
        if self.kind in _AVERAGES:
            return LightCurve.from_ppm(
                time_d, _AVERAGES[self.kind].of(flux_ppm, round(self.points)), replace(curve.meta)
            )
        step_d = cadence_d(time_d)
        new_d = np.arange(time_d[0], time_d[-1], step_d / self.points)
        if not self.fills_gaps:
            after = np.searchsorted(time_d, new_d).clip(1, len(time_d) - 1)
            new_d = new_d[time_d[after] - time_d[after - 1] < _BREAK_STEPS * step_d]
        if self.kind == "linear":
            return LightCurve.from_ppm(new_d, np.interp(new_d, time_d, flux_ppm), replace(curve.meta))
        return LightCurve.from_ppm(new_d, interpolate.CubicSpline(time_d, flux_ppm)(new_d), replace(curve.meta))


def draw_flattening(rng: Generator, shortest_d: float = 0.1, longest_d: float = 5.0) -> Flattening:
    """Any kind, at a window between the limits. lightkurve's default is 2.1 d at 30 minutes, and 0.14 d at two."""
    return Flattening(choose(rng, FLATTENINGS), log_uniform(rng, shortest_d, longest_d))


def draw_smoothing(rng: Generator, most_points: int = 30) -> Smoothing:
    """Any kind. An interpolation goes to a finer grid, or to an even one of about the same step."""
    kind = choose(rng, SMOOTHINGS)
    if kind in _AVERAGES:
        fewest = {"savgol": 5, "quartic": 7, "median": 3, "fourier": 3}.get(kind, 2)
        points = int(log_uniform(rng, fewest, max(most_points, fewest) + 1))
        return Smoothing(kind, points | 1 if kind in ("savgol", "quartic", "median") else points)
    finer = choose(
        rng,
        {1 + rng.choice([-1, 1]) * log_uniform(rng, 1e-3, 0.1): 3, 2.0: 2, 3.0: 2, rng.uniform(1.2, 6): 2, 15.0: 0.5},
    )
    return Smoothing(kind, finer, fills_gaps=kind == "linear" and rng.random() < 0.5)

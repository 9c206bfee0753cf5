"""The ways in which one star's data can differ without its being another kind of star."""

from dataclasses import replace
from math import sqrt

import numpy as np
from numpy.random import Generator

from fliperclass.features import FEATURES
from fliperclass.features.fliper import fliper
from fliperclass.features.vector import SurveyFeatures
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import Segment, random_piece, segment, segments
from fliperclass.signal.passband import Passband
from fliperclass.signal.sampling import BIN_D, cadence_d
from fliperclass.signal.segment import UNFILTERED
from fliperclass.simulation import Observed
from fliperclass.simulation.chance import choose, log_normal, log_uniform
from fliperclass.simulation.instrument.filters import draw_flattening, draw_smoothing
from fliperclass.simulation.instrument.real import white_noise_ppm
from fliperclass.training.survey.rows import Chances
from fliperclass.training.survey.visibility import what_shows
from fliperclass.units import SECONDS_PER_DAY, Floats, Mask

SPECTRUM_SHARE = 0.06
_THINNED_SHARE, _FLATTENED_SHARE, _SMOOTHED_SHARE, _ROLLED_SHARE = 0.04, 0.1, 0.04, 0.015
_ROLL_D = 0.2452  # between the firings of K2's thrusters
_MOST_SMOOTHED_POINTS = 20_000
_SLOW_CLASSES = ("lpv", "cepheid", "rotation")


def draw_days(rng: Generator) -> float:
    """The span of a segment: mostly a sector, sometimes a scrap or as much as is ever left uncut."""
    return rng.uniform(
        *choose(rng, {(25.0, 28.0): 70, (18.0, 25.0): 10, (9.0, 18.0): 12, (28.0, 41.0): 4, (4.5, 9.0): 4})
    )


def lookalike(curve: LightCurve, rng: Generator, days: float) -> LightCurve:
    """A piece of a similar star: a little faster or slower, and a little stronger or weaker."""
    piece = random_piece(curve, rng, days)
    size = log_normal(rng, 1, 0.1)
    raw_ppm = None if piece.raw_ppm is None else size * piece.raw_ppm
    time_d = (piece.time_d - piece.time_d[0]) * rng.uniform(0.93, 1.07)
    return LightCurve.from_ppm(time_d, size * piece.flux_ppm, replace(piece.meta), raw_ppm, size * piece.error_ppm)


def noisier(curve: LightCurve, rng: Generator) -> LightCurve:
    """The curve with up to twice its white noise."""
    noise_ppm = white_noise_ppm(curve.flux_ppm) * log_uniform(rng, 0.2, 1.7)
    flux_ppm = curve.flux_ppm + noise_ppm * rng.standard_normal(len(curve.time_d))
    return LightCurve.from_ppm(curve.time_d, flux_ppm, curve.meta, curve.raw_ppm)


def judged(label: str, seen: Observed, rng: Generator) -> tuple[Floats, Chances]:
    """Measure a curve as some user might hand it over, and say what it then shows."""
    if rng.random() < _THINNED_SHARE:
        seen = thinned(seen, rng.random(len(seen.curve.time_d)) > rng.uniform(0.05, 0.5))
    if rng.random() < _ROLLED_SHARE:
        seen = _rolled(seen, rng)
    curve, passband = seen.curve, UNFILTERED
    if rng.random() < _FLATTENED_SHARE:
        flatten = draw_flattening(rng, 0.1, 8)
        curve, passband = flatten(curve), Passband(flatten.edge_uhz)
    elif rng.random() < _SMOOTHED_SHARE and len(curve.time_d) < _MOST_SMOOTHED_POINTS:
        smooth = draw_smoothing(rng)
        curve, passband = smooth(curve), Passband(0.0, smooth.edge_uhz(cadence_d(curve.time_d) * SECONDS_PER_DAY))
    piece = segment(curve)
    assert piece.curve
    kept_time_d = seen.curve.time_d if passband.smoothed else piece.curve.time_d  # interpolation makes new times
    vector, chances = measured(piece, rng), what_shows(label, seen, kept_time_d, passband)
    if vector[FEATURES.column["erased"]] and label in _SLOW_CLASSES:
        chances = {label: 1.0}  # the raw flux shows it
    return vector, chances


def measured(piece: Segment, rng: Generator) -> Floats:
    """The features of a segment or, now and then, of its spectrum alone."""
    alone = rng.random() < SPECTRUM_SHARE
    return vector_of(segments(piece.spectrum)[0] if alone else piece)


def vector_of(piece: Segment) -> Floats:
    return SurveyFeatures(piece, fliper(piece.spectrum)).vector


def thinned(seen: Observed, kept: Mask) -> Observed:
    curve = seen.curve
    thin = LightCurve.from_ppm(curve.time_d[kept], curve.flux_ppm[kept], curve.meta, None, curve.error_ppm)
    return Observed(thin, {name: part[kept] for name, part in seen.parts.items()}, seen.noise_ppm)


def _rolled(seen: Observed, rng: Generator) -> Observed:
    """With what is left of K2's roll: a sawtooth whose teeth wax, wane and change sign during a campaign."""
    time_d = seen.curve.time_d
    firings = np.arange(time_d[0] - rng.uniform(0, _ROLL_D), time_d[-1], _ROLL_D)
    firings = firings[np.r_[True, rng.random(len(firings) - 1) < rng.uniform(0.6, 1)]]
    teeth = ((time_d - firings[np.searchsorted(firings, time_d, "right") - 1]) / _ROLL_D) ** rng.uniform(1, 2)
    noise_ppm = max(seen.noise_ppm * sqrt(cadence_d(time_d) / BIN_D), 10)
    roll = log_uniform(rng, 0.7, 20) * noise_ppm * np.cos(time_d / 13 + rng.uniform(0, 2 * np.pi)) * (teeth - 0.5)
    curve = LightCurve.from_ppm(time_d, seen.curve.flux_ppm + roll, seen.curve.meta)
    return Observed(curve, seen.parts | {"systematics": seen.parts.get("systematics", 0) + roll}, seen.noise_ppm)

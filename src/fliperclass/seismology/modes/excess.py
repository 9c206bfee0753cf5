"""The spectrum around numax over the fitted model, from all of a star's data, on a grid that suits its modes."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from fliperclass import scaling
from fliperclass.compiled import kernel
from fliperclass.seismology.detection import Detection
from fliperclass.seismology.detection.result import aliases
from fliperclass.seismology.modes.pattern import CELLS, HARMONICS
from fliperclass.signal.joining import Stretch, even_curve, seasons, transformed
from fliperclass.signal.transform import grid_size
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY, UHZ_PER_CYCLE_A_DAY, Floats

MOST_OVERSAMPLING = 2
REACH = 1.15  # the modes are used to this many widths (FWHM) from numax
FILTERED_WEIGHT = 1e-3  # of frequencies whose power a filter has taken
NODES = 33  # at which the smooth model is evaluated
_NODE_PLACES = np.linspace(0, 1, NODES)


class Excess(NamedTuple):
    """Arrays run from `first_uhz` in steps of `step_uhz`, past the Nyquist frequency if the envelope does."""

    typical_dnu_uhz: float  # at this numax; it sets the scale
    first_uhz: float
    step_uhz: float
    power: Floats  # over the model of background and envelope
    share: Floats  # the envelope's share of that model
    observed_ms: float  # megaseconds: the number of independent frequencies per µHz
    contrast: Floats  # the share of each harmonic of the mode pattern that the spectral window lets through


def excess_of(found: Detection) -> Excess:
    """The power excess of a star whose oscillations are detected."""
    dnu_uhz = float(scaling.dnu_from_numax(found.numax))
    reach_uhz = max(REACH * found.terms.envelope_width, 2.5 * dnu_uhz)
    step_uhz = dnu_uhz / (2 * CELLS)
    first_uhz = max(found.numax - reach_uhz, 0.2 * found.numax)
    parts = list(_parts(found, dnu_uhz, first_uhz, step_uhz, ceil((found.numax + reach_uhz - first_uhz) / step_uhz)))
    if len(parts) == 1:
        return parts[0]
    observed_ms = np.array([part.observed_ms for part in parts])
    weights = observed_ms * [part.share.max() for part in parts]
    weights /= weights.sum()
    power, share, contrast = (
        weights @ [getattr(part, name) for part in parts] for name in ("power", "share", "contrast")
    )
    return Excess(dnu_uhz, first_uhz, step_uhz, power, share, 1 / (weights**2 / observed_ms).sum(), contrast)


def _parts(found: Detection, dnu_uhz: float, first_uhz: float, step_uhz: float, count: int) -> Iterator[Excess]:
    """One for each season."""
    nodes_uhz = first_uhz + count * step_uhz * _NODE_PLACES
    lowest_uhz = min(found.numax, 0.9 * max(cleaned.spectrum.nyquist_uhz for cleaned in found.cleaned))
    usable = [k for k, cleaned in enumerate(found.cleaned) if cleaned.spectrum.nyquist_uhz > lowest_uhz]
    stretches = [Stretch(*found.cleaned[k][:3]) for k in usable]
    for cadence_s, places in seasons(stretches, nodes_uhz[-1]):
        season = [stretches[place] for place in places]
        models = [_model(found, usable[place], nodes_uhz) for place in places]
        season, (model, envelope) = (season, models[0]) if len(season) == 1 else _weighted(season, np.array(models))
        spectrum, contrast = _transformed(season, cadence_s, dnu_uhz)
        first, step = first_uhz / spectrum.step_uhz, step_uhz / spectrum.step_uhz
        power, share = _over_model(spectrum.psd, first, step, count, model, envelope)
        observed_ms = spectrum.span_d * spectrum.duty / UHZ_PER_CYCLE_A_DAY
        yield Excess(dnu_uhz, first_uhz, step_uhz, power, share, observed_ms, contrast)


def _model(found: Detection, index: int, f_uhz: Floats) -> tuple[Floats, Floats]:
    """The fitted PSD of one stretch, and the part of it that is modes at these frequencies and not their aliases."""
    spectrum, terms = found.cleaned[index].spectrum, found.terms
    shape = np.exp2(-4 / terms.envelope_width**2 * (f_uhz - found.numax) ** 2)
    height = found.noise[index].gain * terms.envelope_height
    envelope = height * shape * aliases(f_uhz, spectrum.cadence_s)[1][0]
    low_uhz, high_uhz = found.cleaned[index].band_uhz
    if f_uhz[-1] > spectrum.nyquist_uhz:
        f_uhz = np.minimum(f_uhz, abs(2 * spectrum.nyquist_uhz - f_uhz))
    if low_uhz > 0 or high_uhz < spectrum.nyquist_uhz:
        envelope[(f_uhz < low_uhz) | (f_uhz > high_uhz)] *= FILTERED_WEIGHT
    model = found.model(f_uhz, index)
    return model, np.minimum(envelope, model)


def _weighted(season: list[Stretch], models: Floats) -> tuple[list[Stretch], Floats]:
    """Scale each stretch by the modes' amplitude over the total power, so that a noisy sector does no harm."""
    peak = models[:, 1].argmax(axis=1)
    model, envelope = models[np.arange(len(season)), :, peak].T
    scales = np.sqrt(envelope) / model
    scales /= scales.max()
    days = np.array([stretch.spectrum.span_d * stretch.spectrum.duty for stretch in season])
    scaled = [
        stretch._replace(flux_ppm=scale * stretch.flux_ppm) for scale, stretch in zip(scales, season, strict=True)
    ]
    return scaled, np.tensordot(days * scales**2 / days.sum(), models, 1)


def _transformed(season: list[Stretch], cadence_s: float, dnu_uhz: float) -> tuple[Spectrum, Floats]:
    """The spectrum, oversampled towards the width of a cell, and the contrast of each harmonic of the pattern."""
    spectrum, lag_d = season[0].spectrum, UHZ_PER_CYCLE_A_DAY / dnu_uhz
    if season[0].time_d is None:
        time_d = np.linspace(0, spectrum.span_d, 1000)
    else:
        cadence_s = cadence_s if len(season) > 1 else spectrum.cadence_s
        curve = even_curve(season, cadence_s)
        time_d, span_d = curve.time_d, curve.time_d[-1] - curve.time_d[0]
        oversampling = min(max(CELLS * lag_d / span_d, 1), MOST_OVERSAMPLING)
        if len(season) > 1 or oversampling > 1:
            size = grid_size(oversampling * (span_d * SECONDS_PER_DAY / cadence_s + 2))
            spectrum = transformed(curve, cadence_s, size)
    return spectrum, _contrast(time_d, lag_d, spectrum.step_uhz / dnu_uhz)


@kernel
def _contrast(time_d: Floats, lag_d: float, step_orders: float) -> Floats:
    """The window's autocorrelation at multiples of the lag 1/Δν, times the blur of one step of the spectrum."""
    counts, contrast = np.zeros(int((time_d[-1] - time_d[0]) / lag_d) + HARMONICS + 1), np.zeros(HARMONICS)
    for time in time_d:
        counts[np.uint64((time - time_d[0]) / lag_d)] += 1
    for m in range(HARMONICS):
        for i in range(len(counts) - HARMONICS):
            contrast[m] += counts[i] * counts[i + m]
    for m in range(HARMONICS - 1, -1, -1):
        x = np.pi * m * step_orders + 1e-9
        contrast[m] *= np.sin(x) / x / contrast[0]
    return contrast


@kernel
def _over_model(
    psd: Floats, first: float, step: float, count: int, model: Floats, envelope: Floats
) -> tuple[Floats, Floats]:
    """The mean power and the envelope over the model, in `count` steps that are given in bins of the spectrum.

    Past the Nyquist frequency, the spectrum is its own reflection.
    """
    power, share, period = np.zeros(count), np.empty(count), 2 * (len(psd) - 1)
    for i in range(count):
        low, high = first + 0.5 + i * step, first + 0.5 + (i + 1) * step
        for k in range(int(low), int(high) + 1):
            image = k if k < len(psd) else min(k % period, period - k % period)
            power[i] += psd[image] * (min(high, k + 1) - max(low, k))
        place = (i + 0.5) * (NODES - 1) / count
        node = int(place)
        smooth = model[node] + (place - node) * (model[node + 1] - model[node])
        power[i] /= step * smooth
        share[i] = (envelope[node] + (place - node) * (envelope[node + 1] - envelope[node])) / smooth
    return power, share

"""The spectrum around numax over the fitted model, from all of a star's data, on a grid that suits its modes."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from fliperclass import scaling
from fliperclass.seismology.detection import Detection
from fliperclass.seismology.modes.pattern import CELLS, HARMONICS
from fliperclass.signal.joining import Stretch, even_curve, seasons, transformed
from fliperclass.signal.transform import grid_size
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

_HARMONICS = np.arange(HARMONICS)
MOST_OVERSAMPLING = 3
REACH = 1.15  # the modes are used to this many widths (FWHM) from numax
NODES = 33  # at which the smooth model is evaluated


class Excess(NamedTuple):
    """Arrays run from `first_uhz` in steps of `step_uhz`, past the Nyquist frequency if the envelope does."""

    first_uhz: float
    step_uhz: float
    power: Floats  # over the model of background and envelope
    share: Floats  # the envelope's share of that model
    observed_ms: float  # megaseconds: the number of independent frequencies per µHz
    contrast: Floats  # the share of each harmonic of the mode pattern that the spectral window lets through


def excess_of(found: Detection) -> Excess:
    """The power excess of a star whose oscillations are detected."""
    dnu_uhz = float(scaling.dnu_from_numax(found.numax))  # only sets the scale
    reach_uhz = max(REACH * found.terms.envelope_width, 2.5 * dnu_uhz)
    step_uhz = dnu_uhz / (2 * CELLS)
    first_uhz = max(found.numax - reach_uhz, 0.2 * found.numax)
    edges_uhz = first_uhz + step_uhz * np.arange(ceil((found.numax + reach_uhz - first_uhz) / step_uhz) + 1)
    parts = list(_parts(found, dnu_uhz, edges_uhz))
    if len(parts) == 1:
        return parts[0]
    observed_ms = np.array([part.observed_ms for part in parts])
    weights = observed_ms * [part.share.max() for part in parts]
    weights /= weights.sum()
    power, share, contrast = (
        weights @ [getattr(part, name) for part in parts] for name in ("power", "share", "contrast")
    )
    return Excess(first_uhz, step_uhz, power, share, 1 / (weights**2 / observed_ms).sum(), contrast)


def _parts(found: Detection, dnu_uhz: float, edges_uhz: Floats) -> Iterator[Excess]:
    """One for each season."""
    nodes_uhz = np.linspace(edges_uhz[0], edges_uhz[-1], NODES)
    middles_uhz = (edges_uhz[1:] + edges_uhz[:-1]) / 2
    fastest_uhz = max(cleaned.spectrum.nyquist_uhz for cleaned in found.cleaned)
    usable = [k for k, c in enumerate(found.cleaned) if c.spectrum.nyquist_uhz > min(found.numax, 0.9 * fastest_uhz)]
    stretches = [Stretch(*found.cleaned[k][:3]) for k in usable]
    for cadence_s, places in seasons(stretches, edges_uhz[-1]):
        season = [stretches[place] for place in places]
        models = np.array([_model(found, usable[place], nodes_uhz) for place in places])
        model, envelope = models[0]
        if len(season) > 1:
            season, (model, envelope) = _weighted(season, models)
        spectrum, contrast = _transformed(season, cadence_s, dnu_uhz)
        power = _means(spectrum, edges_uhz) / np.interp(middles_uhz, nodes_uhz, model)
        share = np.interp(middles_uhz, nodes_uhz, envelope / model)
        observed_ms = spectrum.span_d * spectrum.duty / UHZ_PER_CYCLE_A_DAY
        yield Excess(edges_uhz[0], edges_uhz[1] - edges_uhz[0], power, share, observed_ms, contrast)


def _model(found: Detection, index: int, f_uhz: Floats) -> tuple[Floats, Floats]:
    """The fitted PSD of one stretch, and the part of it that is modes at these frequencies and not their aliases."""
    spectrum, terms = found.cleaned[index].spectrum, found.terms
    shape = np.exp2(-4 * ((f_uhz - found.numax) / terms.envelope_width) ** 2)
    envelope = (
        found.noise[index].gain * terms.envelope_height * shape * scaling.smearing(f_uhz, spectrum.cadence_s) ** 2
    )
    model = found.model(np.minimum(f_uhz, abs(2 * spectrum.nyquist_uhz - f_uhz)), index)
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
    """The spectrum, oversampled towards the width of a cell, and the window's autocorrelation at multiples of 1/Δν."""
    spectrum, lag_d = season[0].spectrum, UHZ_PER_CYCLE_A_DAY / dnu_uhz
    if season[0].time_d is None:
        window = np.maximum(1 - _HARMONICS * lag_d / spectrum.span_d, 0)
    else:
        curve = even_curve(season, cadence_s)
        span_d = curve.time_d[-1] - curve.time_d[0]
        oversampling = min(max(CELLS * lag_d / span_d, 1), MOST_OVERSAMPLING)
        if len(season) > 1 or oversampling > 1:
            spectrum = transformed(curve, cadence_s, grid_size(oversampling * (span_d * 86400 / cadence_s + 2)))
        counts = np.diff(np.searchsorted(curve.time_d, np.arange(curve.time_d[0], curve.time_d[-1] + lag_d, lag_d)))
        window = np.correlate(np.concatenate([counts, 0 * _HARMONICS[1:]]), counts) / (counts @ counts)
    return spectrum, window * np.sinc(_HARMONICS * (spectrum.step_uhz / dnu_uhz))


def _means(spectrum: Spectrum, edges_uhz: Floats) -> Floats:
    """The mean power between edges. Past the Nyquist frequency, the spectrum is its own reflection."""
    places, psd = edges_uhz / spectrum.step_uhz + 0.5, spectrum.psd
    if places[-1] >= len(psd):
        psd = np.resize(np.concatenate([psd, psd[-2:0:-1]]), int(places[-1]) + 1)
    first = int(places[0])
    sums = np.concatenate([[0.0], np.cumsum(psd[first : int(places[-1]) + 1])])
    return np.diff(np.interp(places - first, np.arange(len(sums)), sums)) / (places[1] - places[0])

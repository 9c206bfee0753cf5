"""Where a star was observed twice at once, which of the two to use."""

import math
from collections.abc import Sequence

import numpy as np

from fliperclass.inputs.ids import file_name
from fliperclass.inputs.products import PRODUCTS, RANKS
from fliperclass.lightcurve import LightCurve
from fliperclass.lightcurve.statistics import typical_step, white_noise
from fliperclass.robust import median, quantile
from fliperclass.signal.cutting import FEWEST_POINTS
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY

FEWEST_NEW_DAYS = 10
LARGE_RANGE_PPM = 1e5  # from the 5th to the 95th percentile
_DAMPING = {product.name for product in PRODUCTS if product.uncorrected}
_SAME_CADENCE = 1.1
_LATEST_START_D = 100.0  # of times that count from an origin of the user's own
_COMPARED_POINTS = 400

Data = LightCurve | Spectrum


def best_products(data: Sequence[Data], notes: list[str] | None = None) -> list[Data]:
    """One product for each stretch of time, in time order. `notes` gains a line for each that is left out."""
    if len(data) < 2:
        return list(data)
    curves = [item for item in data if isinstance(item, LightCurve)]
    spectra = [item for item in data if isinstance(item, Spectrum)]
    left_out: list[tuple[Data, str]] = []
    if spectra and all(len(curve.time_d) < FEWEST_POINTS for curve in curves):
        left_out += [(curve, "it is too short") for curve in curves]
        kept = _distinct_spectra(spectra, left_out)
    else:
        left_out += [(spectrum, "the star has a light curve") for spectrum in spectra]
        kept = _distinct_curves(curves, left_out)
    if notes is not None:
        notes += [f"{_name(item)}: left out, as {cause}" for item, cause in left_out]
    return kept


def has_large_amplitude(curve: LightCurve) -> bool:
    """As RR Lyrae stars have. EVEREST and K2SFF are known to damp and distort those."""
    return quantile(curve.flux_ppm, 0.95) - quantile(curve.flux_ppm, 0.05) > LARGE_RANGE_PPM


def _name(data: Data) -> str:
    return file_name(data.meta.file) or f"a {'spectrum' if isinstance(data, Spectrum) else 'curve'} in memory"


def _distinct_spectra(spectra: list[Spectrum], left_out: list[tuple[Data, str]]) -> list[Data]:
    kept: list[Spectrum] = []
    for spectrum in sorted(spectra, key=lambda spectrum: (spectrum.step_uhz, spectrum.meta.file)):
        if twin := next((other for other in kept if _is_same_spectrum(spectrum, other)), None):
            left_out.append((spectrum, f"it is a copy of {_name(twin)}"))
        else:
            kept.append(spectrum)
    return [*kept]


def _is_same_spectrum(first: Spectrum, second: Spectrum) -> bool:
    """But for a factor, and for rounding."""
    ours, theirs = (each.psd[: min(len(first.psd), len(second.psd), _COMPARED_POINTS)] for each in (first, second))
    return np.allclose(ours * theirs.sum(), theirs * ours.sum(), rtol=0.02, atol=0)


def _distinct_curves(curves: list[LightCurve], left_out: list[tuple[Data, str]]) -> list[Data]:
    kept: list[LightCurve] = []
    for curve in _best_first(curves):
        undated = _is_undated(curve)
        rivals = [other for other in kept if not (undated or _is_undated(other)) and overlap(curve, other)]
        if twin := next((other for other in kept if (undated or _is_undated(other)) and _is_copy(curve, other)), None):
            left_out.append((curve, f"it is a copy of {_name(twin)}"))
        elif (new := _new_part(curve, rivals)) is not None:
            kept.append(new)
        else:
            left_out.append((curve, f"{_name(rivals[0])} covers the same days"))
    return [*sorted(kept, key=lambda curve: curve.time_d[0])]


def _best_first(curves: list[LightCurve]) -> list[LightCurve]:
    """A curve long enough to classify, then the faster cadence, then the better pipeline."""
    cadences_s = [np.nan_to_num(typical_step(curve.time_d)) * SECONDS_PER_DAY for curve in curves]
    large = any(curve.meta.product in _DAMPING for curve in curves) and any(map(has_large_amplitude, curves))

    def order(at: int) -> tuple[object, ...]:
        curve, product = curves[at], curves[at].meta.product
        cadence_s = min(other for other in cadences_s if other * _SAME_CADENCE >= cadences_s[at])
        rank = large and product in _DAMPING, RANKS.get(product, len(PRODUCTS))
        return len(curve.time_d) < FEWEST_POINTS, cadence_s, rank, -len(curve.time_d), curve.meta.file

    return [curves[at] for at in sorted(range(len(curves)), key=order)]


def _is_undated(curve: LightCurve) -> bool:
    """Times that start near zero, or are centred on it, say nothing of when the star was observed."""
    may_be_true = curve.meta.mission == "K2" and curve.meta.product in RANKS  # its campaign 3 spans the TESS epoch
    return not may_be_true and curve.time_d[0] < _LATEST_START_D and curve.time_d[-1] > 0


def overlap(first: LightCurve, second: LightCurve) -> bool:
    """Whether their spans have any time in common."""
    return bool(first.time_d[0] < second.time_d[-1] and second.time_d[0] < first.time_d[-1])


def _is_copy(curve: LightCurve, other: LightCurve) -> bool:
    """Whether two curves have the same noise, though one was rescaled, flattened, clipped or moved in time."""
    time_d, flux = curve.time_d[:_COMPARED_POINTS], curve.flux_ppm[:_COMPARED_POINTS]
    within_d = 0.1 * typical_step(time_d)
    for shift_d in (other.time_d[0] - time_d[0], other.time_d[-1] - curve.time_d[-1], 0.0):
        at = other.time_d.searchsorted(time_d + shift_d - within_d).clip(max=len(other.time_d) - 1)
        shared = abs(other.time_d[at] - time_d - shift_d) < within_d
        if np.count_nonzero(shared) > max(len(time_d) / 2, 10):
            ours, theirs = np.diff(flux[shared], 2), np.diff(other.flux_ppm[at[shared]], 2)
            size = median(abs(ours)) / (median(abs(theirs)) or 1.0)
            rest = min(median(abs(ours - sign * size * theirs)) for sign in (1, -1))
            # Independent noise would leave a rest of 2.3 times the noise per point, however alike the signals are.
            if rest <= 0.3 * median(abs(ours)) and rest <= 0.7 * (white_noise(flux) or math.inf):
                return True
    return False


def _new_part(curve: LightCurve, rivals: list[LightCurve]) -> LightCurve | None:
    if not rivals:
        return curve
    days = np.floor(curve.time_d)
    new = ~np.isin(days, np.concatenate([np.unique(np.floor(other.time_d)) for other in rivals]))
    if new.mean() > 0.9:
        return curve
    same_sector = curve.meta.mission == "TESS" and curve.meta.sector in {other.meta.sector or -1 for other in rivals}
    if same_sector or len(np.unique(days[new])) < FEWEST_NEW_DAYS or new.sum() < FEWEST_POINTS:
        return None
    raw_ppm = None if curve.raw_ppm is None else curve.raw_ppm[new]
    return LightCurve.from_ppm(curve.time_d[new], curve.flux_ppm[new], curve.meta, raw_ppm, curve.error_ppm)

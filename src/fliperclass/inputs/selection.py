"""Where a star was observed twice at once, which of the two to use."""

from collections.abc import Sequence

import numpy as np

from fliperclass.inputs.products import PRODUCTS
from fliperclass.inputs.scales import typical_step
from fliperclass.lightcurve import LightCurve
from fliperclass.signal.cutting import FEWEST_POINTS
from fliperclass.spectrum import Spectrum
from fliperclass.units import SECONDS_PER_DAY

_RANKS = {product.name: rank for rank, product in enumerate(PRODUCTS)}
_RANKS |= dict.fromkeys(("TESS-SPOC", "Kepler", "K2"), _RANKS["SPOC"])
FEWEST_NEW_DAYS = 10


def best_products(data: Sequence[LightCurve | Spectrum]) -> list[LightCurve | Spectrum]:
    """One product for each stretch of time, in time order. Spectra count only where there is no light curve."""
    if len(data) < 2:
        return list(data)
    curves = [item for item in data if isinstance(item, LightCurve)]
    spectra = {item.psd.tobytes(): item for item in data if isinstance(item, Spectrum)}
    if spectra and all(len(curve.time_d) < FEWEST_POINTS for curve in curves):
        return [*sorted(spectra.values(), key=lambda spectrum: (spectrum.step_uhz, spectrum.meta.file))]
    kept: list[LightCurve] = []
    for curve in sorted(curves, key=_order):
        if (new := _new_part(curve, kept)) is not None:
            kept.append(new)
    return [*sorted(kept, key=lambda curve: curve.time_d[0])]


def _order(curve: LightCurve) -> tuple[object, ...]:
    """Lowest first: a curve long enough to classify, the better pipeline, then the shorter cadence."""
    points, cadence_s = len(curve.time_d), np.nan_to_num(typical_step(curve.time_d)) * SECONDS_PER_DAY
    fast = cadence_s < 40  # 20 s costs six times what 120 s does
    rank = _RANKS.get(curve.meta.product, len(PRODUCTS))
    return points < FEWEST_POINTS, rank, fast, round(np.log(max(cadence_s, 1)) * 10), -points, curve.meta.file


def _starts_at_zero(curve: LightCurve) -> bool:
    """Such times say nothing of when the star was observed."""
    return bool(0 <= curve.time_d[0] < 1)


def _new_part(curve: LightCurve, kept: list[LightCurve]) -> LightCurve | None:
    if _starts_at_zero(curve):
        return None if any(np.array_equal(curve.flux_ppm, other.flux_ppm) for other in kept) else curve
    rivals = [
        other
        for other in kept
        if other.time_d[0] < curve.time_d[-1] and curve.time_d[0] < other.time_d[-1] and not _starts_at_zero(other)
    ]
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

"""Power in narrow bands: the shape of the background, and what short cadence shows above 277 µHz."""

from itertools import pairwise

import numpy as np

from fliperclass.compiled import inner
from fliperclass.features.layout import Group, Record, family, log_ratio, scalars, soft
from fliperclass.robust import highest, mean
from fliperclass.units import Floats

LOW_EDGES_UHZ = np.array([0.3, 1, 2, 3.5, 5.5, 8, 11, 15, 20, 27, 36, 48, 64, 85, 113, 150, 200, 240, 277])
HIGH_EDGES_UHZ = np.array([277.0, 360, 470, 620, 830, 1080, 1400, 1750, 2100, 2500, 3000, 3550, 4166, 6000, 12000])
ROOT_MEAN = 0.9064  # Γ(5/4): the mean fourth root of noise of unit power


def _words(low_uhz: float) -> str:
    ranges = ((5.5, "below 5 µHz"), (27, "from 5 to 27 µHz"), (85, "from 27 to 85 µHz"), (277, "from 85 to 277 µHz"))
    return "power " + next((words for end, words in ranges if low_uhz < end), "above 277 µHz")


def _by_band(field: str, kind: str, edges_uhz: Floats) -> Group:
    return family(field, {f"{kind}_{low:g}_{high:g}": _words(low) for low, high in pairwise(edges_uhz)})


LOW_POWER = _by_band("power", "power", LOW_EDGES_UHZ) + _by_band("band_peak", "peak", LOW_EDGES_UHZ)
LOW_BACKGROUND = _by_band("background", "background", LOW_EDGES_UHZ)
HIGH_BANDS = (
    _by_band("excess", "excess", HIGH_EDGES_UHZ)
    + _by_band("fast_peak", "peak", HIGH_EDGES_UHZ)
    + scalars(_words(277), "fast_amplitude", "fast_background", "fast_hump")
)


@inner
def band(psd: Floats, step_uhz: float, low_uhz: float, high_uhz: float) -> Floats:
    return psd[int(low_uhz / step_uhz) + 1 : int(high_uhz / step_uhz) + 1]


@inner
def levels(power: Floats) -> tuple[float, float, float]:
    """The mean, a mean that peaks hardly move (equal to it for noise), and the highest value."""
    roots = np.float32(0)
    for k in range(len(power)):
        roots += np.sqrt(np.sqrt(np.float32(power[k])))
    return mean(power), (np.float64(roots) / max(len(power), 1) / ROOT_MEAN) ** 4, highest(power)


@inner
def low_power(psd: Floats, step_uhz: float, floor: float, out: Record) -> None:
    """The mean and the highest peak of each band. A band that the data do not reach holds zeros."""
    for b in range(len(LOW_EDGES_UHZ) - 1):
        power = band(psd, step_uhz, LOW_EDGES_UHZ[b], LOW_EDGES_UHZ[b + 1])
        if len(power):
            level = mean(power)
            out.power[b], out.band_peak[b] = log_ratio(level + 0.2 * floor, floor), log_ratio(highest(power), level)


@inner
def low_background(rest: Floats, step_uhz: float, floor: float, out: Record) -> None:
    """The mean of each band in a spectrum without its strongest sinusoids."""
    for b in range(len(LOW_EDGES_UHZ) - 1):
        power = band(rest, step_uhz, LOW_EDGES_UHZ[b], LOW_EDGES_UHZ[b + 1])
        if len(power):
            out.background[b] = log_ratio(mean(power) + 0.2 * floor, floor)


@inner
def high_bands(psd: Floats, step_uhz: float, floor: float, out: Record) -> None:
    strongest = background = envelope = previous = 0.0
    for b in range(len(HIGH_EDGES_UHZ) - 1):
        power = band(psd, step_uhz, HIGH_EDGES_UHZ[b], HIGH_EDGES_UHZ[b + 1])
        if len(power) < 30:
            continue
        level, robust, peak = levels(power)
        chance = np.log(len(power)) + 3  # noise seldom gives a higher peak, in units of its level
        sigmas = (level / floor - 1) * np.sqrt(len(power))
        out.excess[b] = soft(sigmas / 2)
        out.fast_peak[b] = max(log_ratio(peak, chance * robust), 0.0)
        if peak > (chance + 5) * robust:
            strongest = max(strongest, peak)
        if b < 4:
            background += 0.25 * log_ratio(robust, floor)
        elif previous > 0:
            envelope = max(envelope, (robust / previous - 1) * np.sqrt(len(power) / 2))
        previous = robust
    out.fast_amplitude = np.log10(1 + np.sqrt(2 * strongest * step_uhz))
    out.fast_background = background
    out.fast_hump = soft(envelope)

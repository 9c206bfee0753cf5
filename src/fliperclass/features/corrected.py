"""The features of the curve less its systematics, and of what was taken out.

Unlike a star's slow variation, a spacecraft's drifts jump at gaps and reset at momentum dumps.
"""

import numpy as np

from fliperclass.compiled import inner
from fliperclass.features.bands import LOW_POWER, ROOT_MEAN, levels, low_power
from fliperclass.features.layout import Record, log_ratio, scalars, soft
from fliperclass.features.main_peak import MAIN_PEAK, remove_main_peak
from fliperclass.features.prewhitened import spectrum_of
from fliperclass.robust import MAD_TO_SIGMA, mean_square, quantile, sample, singles
from fliperclass.signal.systematics import OFFSET_GAP_D, less_spline, splines_through, without_transients
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats, Singles

# Cutoffs of the spline that is taken out of each orbit: a parabola, about a cubic, and all that lasts over three days.
_PARABOLA_UHZ, _CORRECTED_UHZ, _FAST_UHZ = 0.05, 0.8, 3.2
_STEP_BINS = 5  # on each side of a step

CORRECTED = (
    scalars("the variation within each orbit", "within_orbits", "left_by_drifts", "left_by_days", "left_by_transients")
    + scalars("the jumps across gaps", "jump_over_rest", "jump_over_range")
    + scalars("sudden steps in the flux", "step_up", "step_down", "steps_at_gaps", "lean_at_gaps")
    + MAIN_PEAK.within("corrected", "corrected_")
    + LOW_POWER.within("fast", "fast_")
    + scalars("the noise level", "fast_noise")
    + scalars("the peak that stands out most", "clearest_frequency", "clearest_amplitude", "clearest_contrast")
    + scalars("the peak that stands out most", "contrast_at_half", "contrast_at_double", "contrast_at_main")
)


@inner
def describe_corrected(time_d: Floats, flux: Floats, width_d: float, size: int, out: Record) -> None:
    """`flux` is that of the half-hour bins outside eclipses and flares, with its trends."""
    corrected, fast = _correct(time_d, flux, width_d, out)
    psd, step_uhz = spectrum_of(time_d, fast, width_d, size)
    floor = max(levels(psd[3 * len(psd) // 4 :])[1], 1e-6)
    out.fast_noise = np.log10(floor)
    low_power(psd, step_uhz, floor, out.fast)
    slow_psd = spectrum_of(time_d, corrected, width_d, size)[0]
    per_day = remove_main_peak(time_d, corrected, width_d, slow_psd, step_uhz, floor, out.corrected)[0]
    _describe_clearest_peak(psd, step_uhz, floor, int(per_day * UHZ_PER_CYCLE_A_DAY / step_uhz), out)


@inner
def _describe_clearest_peak(psd: Floats, step_uhz: float, floor: float, main: int, out: Record) -> None:
    """Under red noise, a star's peak need not be the highest. Powers are summed in pairs, as it may fall between."""
    pairs, running = np.zeros(len(psd)), np.zeros(len(psd) + 1)
    for k in range(len(psd) - 1):
        pairs[k] = psd[k] + psd[k + 1]
        running[k + 1] = running[k] + np.sqrt(np.sqrt(np.float32(psd[k])))
    best, highest = 1, 0.0
    contrast = np.zeros(len(psd))
    for k in range(int(_FAST_UHZ / step_uhz) + 1, len(psd) - 1):
        reach = 8 + k // 4
        low, high = max(k - reach, k // 2), min(k + reach, len(psd) - 1)
        level = ((running[high] - running[low]) / (high - low) / ROOT_MEAN) ** 2
        contrast[k] = pairs[k] / max(level * level, floor)
        if contrast[k] > highest:
            best, highest = k, contrast[k]
    out.clearest_frequency = np.log10((best + 0.5) * step_uhz)
    out.clearest_amplitude = 0.5 * np.log10(2 * pairs[best] * step_uhz + 1)
    out.clearest_contrast, out.contrast_at_half = np.log10(highest + 1), np.log10(contrast[best // 2] + 1)
    out.contrast_at_double = np.log10(
        max(contrast[min(2 * best, len(psd) - 1)], contrast[min(2 * best + 1, len(psd) - 1)]) + 1
    )
    out.contrast_at_main = np.log10(contrast[min(main, len(psd) - 1)] + 1)


@inner
def _correct(time_d: Floats, flux: Floats, width_d: float, out: Record) -> tuple[Singles, Singles]:
    """Returns the flux less each orbit's drift, and its fast part without what is brief."""
    splines = splines_through(time_d, flux)
    within = np.sqrt(mean_square(less_spline(splines, _PARABOLA_UHZ, _PARABOLA_UHZ)[0]))
    corrected = less_spline(splines, _CORRECTED_UHZ, _CORRECTED_UHZ)[0]
    quick = less_spline(splines, _FAST_UHZ, _FAST_UHZ)[0]
    fast = without_transients(quick, width_d)
    out.within_orbits = np.log10(within + 0.1)
    out.left_by_drifts = soft(3 * log_ratio(mean_square(corrected), within**2))
    out.left_by_days = soft(3 * log_ratio(mean_square(quick), mean_square(corrected)))
    out.left_by_transients = soft(10 * log_ratio(mean_square(fast), mean_square(quick)))
    jump, lowest, highest = 0.0, np.inf, -np.inf
    for i in range(len(flux)):
        slow = flux[i] - quick[i]
        lowest, highest = min(lowest, slow), max(highest, slow)
        if i > 0 and time_d[i] - time_d[i - 1] > OFFSET_GAP_D:
            jump = max(jump, abs(slow - flux[i - 1] + quick[i - 1]))
    out.jump_over_rest = log_ratio(jump + 0.1 * within, within)
    out.jump_over_range = jump / (highest - lowest + 1e-9)
    _describe_steps(time_d, quick, width_d, out)
    return singles(corrected, 0.0), singles(fast, 0.0)


@inner
def _describe_steps(time_d: Floats, flux: Floats, width_d: float, out: Record) -> None:
    """The largest steps, and those at the brief gaps that a momentum dump leaves, in units of the usual one."""
    sizes, count = np.empty(len(flux)), 0
    up = down = at_gaps = squares_at_gaps = gaps = 0.0
    for i in range(_STEP_BINS, len(flux) - _STEP_BINS + 1):
        if time_d[i + _STEP_BINS - 1] - time_d[i - _STEP_BINS] < (2 * _STEP_BINS + 12) * width_d:
            step = 0.0
            for k in range(_STEP_BINS):
                step += flux[np.uint64(i + k)] - flux[np.uint64(i - 1 - k)]
            sizes[count], count = abs(step), count + 1
            up, down = max(up, step), max(down, -step)
            if time_d[i] - time_d[i - 1] > 1.5 * width_d:
                at_gaps, squares_at_gaps, gaps = at_gaps + step, squares_at_gaps + step * step, gaps + 1
    if count >= 4 * _STEP_BINS:
        usual = MAD_TO_SIGMA * quantile(sample(sizes[:count], 127), 0.5) + 1e-3 * max(up, down) + 1e-9
        out.step_up, out.step_down = log_ratio(up + 0.1 * usual, usual), log_ratio(down + 0.1 * usual, usual)
        out.steps_at_gaps = np.log10((squares_at_gaps / usual**2 + 2) / (gaps + 2))
        out.lean_at_gaps = soft(at_gaps / usual / np.sqrt(gaps + 1))

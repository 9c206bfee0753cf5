"""Gaps that recur at a strict period, as on a low orbit, and the aliases that they give to every signal."""

import numpy as np
from scipy import fft

from fliperclass.compiled import kernel
from fliperclass.signal.sampling import LONG_GAP_D
from fliperclass.units import Floats

_BRIEF_D = 0.045  # longer gaps that recur are mostly eclipses that we masked ourselves
_GAPS_COMPARED, _LONGEST_DISTANCE = 4, 512
_COHERENCE = 20.0  # the power of a line of the window, over that from gaps at random times
_NEIGHBOURS = 9  # bins that are judged together, so that the highs of a broad signal do not pass for those of its alias
_SIGNIFICANT = 2.5  # times the median power; noise gets there in one bin of 2,000
_MOST_ROUNDS = 60


@kernel
def may_have_regular_gaps(places: Floats, step_d: float) -> bool:
    """A quick look, which ordinary curves fail: one distance between brief gaps is far commoner than by chance."""
    later, longest, gaps = places[1:], _BRIEF_D / step_d + 1, 0
    for i in range(len(later)):
        gaps += (later[i] - places[i] > 1) & (later[i] - places[i] <= longest)
    if gaps < _COHERENCE:
        return False
    latest, counts = np.full(_GAPS_COMPARED, -_LONGEST_DISTANCE), np.zeros(_LONGEST_DISTANCE + 1, np.int32)
    seen = most = 0
    for i in range(len(later)):
        if 1 < later[i] - places[i] <= longest:
            for before in latest:
                counts[np.uint64(min(int(places[i]) - before, _LONGEST_DISTANCE))] += 1
            latest[seen % _GAPS_COMPARED] = places[i]
            seen += 1
    for distance in range(_LONGEST_DISTANCE):
        most = max(most, counts[distance])
    return most > 6 + gaps * (0.1 + 1.5 * gaps / (places[-1] + 1))


def has_regular_gaps(places: Floats, step_d: float, size: int) -> bool:
    """Whether the brief gaps keep in step with some period shorter than a day."""
    steps = np.diff(places)
    starts = places[:-1][(steps > 1) & (steps <= _BRIEF_D / step_d + 1)].astype(np.int64)
    marks = np.zeros(size, np.float32)
    marks[starts] = 1
    power = np.abs(fft.rfft(marks)) ** 2
    # A spell of bad data holds many gaps, and its power falls from zero frequency. A line stands above what lies below.
    line = int(np.argmax(power[int(size * step_d) :])) + int(size * step_d)
    return bool(power[line] > _COHERENCE * max(len(starts), float(np.median(power[line // 3 : line]))))


def without_aliases(places: Floats, flux: Floats, step_d: float, size: int) -> tuple[Floats, Floats]:
    """Split the flux into noise at the points, and a signal on the whole grid that runs on through the short gaps.

    The gaps are filled from the strongest frequencies, and then from ever weaker ones, so that each signal is taken
    before its aliases can be. The signal is scaled so that it keeps the power that it has without gaps.
    """
    index = places.astype(np.int64)
    series, signal = np.zeros(size), np.zeros(size)
    threshold = np.inf
    box = np.full(_NEIGHBOURS, 1 / _NEIGHBOURS)
    last_rounds = 4
    for _ in range(_MOST_ROUNDS):
        series[:] = signal
        series[index] = flux
        sums = fft.rfft(series)
        power = np.convolve(sums.real**2 + sums.imag**2, box, "same") + 1e-300
        floor = _SIGNIFICANT * np.median(power[::3])
        threshold = max(min(threshold, power.max()) / 2, floor)
        signal = fft.irfft(sums * np.maximum(1 - (threshold / power) ** 2, 0), size)
        last_rounds -= threshold == floor
        if not last_rounds:
            break
    spans = np.diff(index, append=index[-1] + 1)
    covered = np.zeros(size, bool)
    covered[: index[-1] + 1] = np.repeat(spans * step_d < LONG_GAP_D, spans)
    covered[index] = True
    return flux - signal[index], signal * covered * np.sqrt(len(flux) / covered.sum())


def unaliased_series(places: Floats, flux: Floats, step_d: float) -> Floats:
    """The flux on its grid, in whose FFT each signal is as high as the points make it, and has no aliases."""
    length = int(places[-1]) + 1
    residual, filled = without_aliases(places, flux, step_d, fft.next_fast_len(length + 1, real=True))
    series = filled[:length] * np.sqrt(len(flux) / max(int(np.count_nonzero(filled)), 1))
    series[places.astype(np.int64)] += residual
    return series

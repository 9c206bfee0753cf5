"""The Lomb-Scargle periodogram, from an FFT on the cadence grid or a non-uniform FFT off it."""

from bisect import bisect_left
from functools import lru_cache
from threading import get_ident
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.signal.aliases import has_regular_gaps, may_have_regular_gaps, without_aliases
from fliperclass.signal.sampling import grid_places
from fliperclass.signal.sinusoid import cos_sin
from fliperclass.units import Floats, Singles

Sums = NDArray[np.complex64]

# Multiples of four with small factors, for which FFTs are quick.
_QUICK_SIZES = sorted(4 * 2**a * 3**b * 5**c for a in range(24) for b in range(4) for c in range(3))


def grid_size(places: float) -> int:
    return _QUICK_SIZES[bisect_left(_QUICK_SIZES, places)]


def periodogram(time_d: Floats, flux: Floats, step_d: float, size: int) -> Floats:
    """The PSD in flux²/µHz at 0 to size/2 cycles in `size` steps. The flux must have a mean of zero.

    Gaps that recur at a strict period would copy every signal to other frequencies. Those aliases are left out.
    """
    scale = 2 * step_d * 0.0864 / len(flux)
    psd, is_even, gappy = _on_grid(time_d, flux, step_d, size, scale**0.5)
    if gappy and has_regular_gaps(places := grid_places(time_d, step_d)[0], step_d, size):
        residual, filled = without_aliases(places, flux, step_d, size)
        psd = scale * np.abs(_sums(time_d, residual, step_d, size) + np.fft.rfft(filled)) ** 2
        psd[0] = 0.0
    elif not is_even:
        window = _sums(2 * time_d - time_d[0], np.full(len(flux), 1 / len(flux)), step_d, size)
        psd = _lomb_scargle(_sums(time_d, scale**0.5 * flux, step_d, size), window)
    return psd


@inner
def grid_power(series: Singles, scale: float) -> Floats:
    """The squared modulus of the FFT of a series of even length, times `scale`.

    Its points are transformed in pairs, as complex numbers, which takes half as long as the FFT for real ones.
    """
    pairs = np.fft.fft(series.view(np.complex64))
    half, power = len(pairs), np.empty(len(pairs) + 1)
    for k in range(np.uint64(1), np.uint64(half)):
        here, mirrored = pairs[k], np.conj(pairs[np.uint64(half) - k])
        cos, sin = cos_sin(np.float32(np.int32(k)) * np.float32(-0.5 / half))
        twice = here + mirrored + (here - mirrored) * np.complex64(complex(sin, -cos))
        power[k] = 0.25 * scale * (np.float64(twice.real) ** 2 + np.float64(twice.imag) ** 2)
    even, odd = np.float64(pairs[0].real), np.float64(pairs[0].imag)
    power[0], power[half] = scale * (even + odd) ** 2, scale * (even - odd) ** 2
    return power


@inner
def on_grid(time_d: Floats, flux: Singles, step_d: float, size: int) -> Singles:
    """An even series with each flux at the place nearest to its time, and zero in the gaps."""
    series, first_d, per_day = np.zeros(size, np.float32), time_d[0], 1 / step_d
    places = np.empty(len(flux), np.uint32)
    for i in range(len(flux)):
        places[i] = np.int32((time_d[i] - first_d) * per_day + 0.5)
    for i in range(len(flux)):
        series[places[i]] = flux[i]
    return series


def _sums(time_d: Floats, weights: Floats, step_d: float, size: int) -> Sums:
    """Σ weight exp(-iωt) at any times, which count from the first."""
    plan = _plan(size, get_ident())
    plan.setpts(2 * np.pi / (size * step_d) * (time_d - time_d[0]) - 2 * np.pi)  # finufft likes them about zero
    return plan.execute(weights.astype(complex))[size // 2 :].astype(np.complex64)


@lru_cache(maxsize=4)
def _plan(size: int, thread: int) -> Any:
    """Planning costs more than transforming. A plan holds its points, so threads must not share one."""
    import finufft

    return finufft.Plan(1, (size + 1,), eps=1e-6, isign=-1, nthreads=1, upsampfac=1.25, spread_sort=0)


@kernel
def _on_grid(time_d: Floats, flux: Floats, step_d: float, size: int, factor: float) -> tuple[Floats, bool, bool]:
    """The periodogram if the times are even enough for an FFT, whether they are, and whether gaps may be regular."""
    places, strays = grid_places(time_d, step_d)
    is_even = strays == 0 and size % 4 == 0
    psd = _from_rows(np.fft.rfft(_in_rows(places, flux, size, factor)), size) if is_even else np.empty(0)
    return psd, is_even, may_have_regular_gaps(places, step_d)


@inner
def _in_rows(places: Floats, flux: Floats, size: int, factor: float) -> Singles:
    """The flux dealt into four rows, and the window, folded in two, dealt into two.

    Eight rows are transformed at once, several times as fast as one long row, so two empty rows cost less than none.
    The transform of the folded window is that of the window at twice each frequency.
    """
    half, quarter = np.int32(size // 2), np.int32(size // 4)
    factor32, share = np.float32(factor), np.float32(1 / len(flux))
    cells, at = np.zeros(2 * size, np.float32), np.empty((2, len(flux)), np.uint32)
    for i in range(len(flux)):
        place = np.int32(places[i])
        folded = np.int32(place - half) if place >= half else place
        at[0, i], at[1, i] = (place & 3) * quarter + (place >> 2), (4 + (folded & 1)) * quarter + (folded >> 1)
    for i in range(len(flux)):
        cells[at[0, i]] += factor32 * np.float32(flux[i])
        cells[at[1, i]] += share
    return cells.reshape(8, -1)


@inner
def _from_rows(rows: NDArray[np.complexfloating], size: int) -> Floats:
    """The periodogram from the transforms of the rows, by the last step of a Cooley-Tukey FFT."""
    count, quarter = rows.shape[1], size // 4
    power = np.empty(4 * count, np.float32)
    for k in range(count):
        cos, sin = cos_sin(np.float32(np.int32(k)) * np.float32(-1 / size))
        once = np.complex64(complex(cos, sin))
        twice = once * once
        a, b, c, d = rows[0, k], once * rows[1, k], twice * rows[2, k], once * twice * rows[3, k]
        turned = np.complex64(complex((b - d).imag, -(b - d).real))
        outer, middle = rows[4, k] + twice * rows[5, k], rows[4, k] - twice * rows[5, k]
        power[4 * k], power[4 * k + 1] = _power(a + c + b + d, outer), _power(a - c - turned, middle)
        power[4 * k + 2], power[4 * k + 3] = _power(a - c + turned, middle), _power(a + c - b - d, outer)
    psd = np.empty(2 * quarter + 1)
    for k in range(count):
        psd[k], psd[np.uint64(quarter - k)] = power[4 * k], power[4 * k + 1]
        psd[np.uint64(quarter + k)], psd[np.uint64(2 * quarter - k)] = power[4 * k + 2], power[4 * k + 3]
    psd[0] = 0.0
    return psd


@kernel
def _lomb_scargle(sums: Sums, window: Sums) -> Floats:
    psd = np.empty(len(sums))
    for k in range(len(sums)):
        psd[k] = _power(sums[k], window[k])
    psd[0] = 0.0
    return psd


@inner
def _power(total: np.complex64, window: np.complex64) -> np.float32:
    """The power of the best sinusoid, from Σ y exp(-iωt) and the mean of exp(-2iωt)."""
    x, y = total.real, total.imag
    independent = np.float32(1) - window.real**2 - window.imag**2  # zero where sine and cosine coincide
    plain = x * x + y * y
    corrected = (plain - (x * x - y * y) * window.real - (x + x) * y * window.imag) / independent
    return max(corrected, np.float32(0)) if independent > np.float32(1e-2) else plain

"""The Lomb-Scargle periodogram, from an FFT on the cadence grid or a non-uniform FFT off it."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from fliperclass.compiled import kernel
from fliperclass.signal.sampling import grid_places
from fliperclass.units import Floats

# Multiples of four with small factors, for which FFTs are quick.
_QUICK_SIZES = sorted(4 * 2**a * 3**b * 5**c for a in range(24) for b in range(4) for c in range(3))


def grid_size(places: float) -> int:
    return _QUICK_SIZES[bisect_left(_QUICK_SIZES, places)]


def periodogram(time_d: Floats, flux: Floats, step_d: float, size: int) -> Floats:
    """The PSD in flux²/µHz at 0 to size/2 cycles in `size` steps. The flux must have a mean of zero."""
    places, strays = grid_places(time_d, step_d)
    if strays:
        sums, window = _sums_off_grid(time_d, flux, step_d, size)
    else:
        series, folded = _on_grid(places, flux, size)
        sums, window = fft.rfft(series), fft.rfft(folded)
    return _lomb_scargle(sums, window, len(flux), 2 * step_d * 0.0864)


def _sums_off_grid(time_d: Floats, flux: Floats, step_d: float, size: int) -> tuple[NDArray, NDArray]:
    import finufft

    angle = 2 * np.pi / (size * step_d) * (time_d - time_d[0])
    middle = size // 4  # finufft centres its frequencies on zero, so shift ours there

    def sums(angle: Floats, weights: Floats | float) -> NDArray[np.complex64]:
        shifted = weights * np.exp(-1j * middle * angle)
        return finufft.nufft1d1(angle, shifted, size // 2 + 1, eps=1e-6, isign=-1, nthreads=1).astype(np.complex64)

    return sums(angle, flux), sums(2 * angle % (2 * np.pi), 1.0)


@kernel
def _on_grid(places: Floats, flux: Floats, size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The flux on the grid, and the window folded in two: its transform is then at twice each frequency."""
    half = size // 2
    series, folded = np.zeros(size, np.float32), np.zeros(half, np.float32)
    for i in range(len(flux)):
        place = np.uint64(places[i])
        series[place] += flux[i]
        folded[place - np.uint64(half * (place >= half))] += 1
    return series, folded


@kernel
def _lomb_scargle(sums: NDArray[np.complex64], window: NDArray[np.complex64], count: int, scale: float) -> Floats:
    """Power of the best sinusoid, from Σ y exp(-iωt) and Σ exp(-2iωt). A real FFT holds half of the latter."""
    psd = np.zeros(len(sums))
    for k in range(len(window)):
        psd[k] = scale * _power(sums[k], window[k].real / count, window[k].imag / count) / count
    for k in range(len(window), len(sums)):
        mirror = window[np.uint64(len(sums) - 1 - k)]
        psd[k] = scale * _power(sums[k], mirror.real / count, -mirror.imag / count) / count
    psd[0] = 0.0
    return psd


@kernel
def _power(total: complex, window_cos: float, window_sin: float) -> float:
    x, y = np.float64(total.real), np.float64(total.imag)
    independent = 1 - window_cos * window_cos - window_sin * window_sin  # zero where sine and cosine coincide
    corrected = (x * x + y * y - (x * x - y * y) * window_cos - 2 * x * y * window_sin) / independent
    return max(corrected, 0.0) if independent > 1e-2 else x * x + y * y

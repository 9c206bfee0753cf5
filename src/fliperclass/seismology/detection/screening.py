"""A quick look at whether spectra hold any broad excess over their white noise. Most stars' do not."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from fliperclass import scaling
from fliperclass.compiled import kernel
from fliperclass.seismology.detection import elementary
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats

FIRST_UHZ, BANDS = 1.5, 24  # half an octave each
CEILING = 5.0  # times the white noise or the least excess, so that a few coherent peaks make no excess
GIANT_SIGMAS, DWARF_SIGMAS, DWARF_UHZ = 4.0, 3.0, 300.0  # a dwarf's modes may show where its excess barely does
# The least share of a typical giant's power that counts. Slow power that is so weak is commonly the instrument's.
FAINTEST_UHZ, FAINTEST = (10.0, 40.0), (0.1, 1e-3)

_EDGES_UHZ = FIRST_UHZ * 2 ** (np.arange(BANDS + 1) / 2)
_SHARES = np.exp(np.interp(np.log(_EDGES_UHZ[1:]), np.log(FAINTEST_UHZ), np.log(FAINTEST)))
_LEAST_EXCESS = _SHARES * scaling.envelope_height(_EDGES_UHZ[1:])
_SIGMAS = np.where(_EDGES_UHZ[1:] < DWARF_UHZ, GIANT_SIGMAS, DWARF_SIGMAS)


def band_sums(spectra: Iterable[Spectrum]) -> Floats:
    """For each band: its number of frequencies, its excess in units of the white noise, and the least that counts."""
    sums = np.zeros((3, BANDS))
    for spectrum in spectra:
        _add_bands(spectrum.psd, spectrum.step_uhz, sums)
    return sums


def shows_excess(sums: Floats, above_uhz: float = 0.0) -> bool:
    """Whether any run of two to six bands stands above the white noise, by as much as a diluted giant would."""
    return _is_significant(sums, bisect_left(_EDGES_UHZ, above_uhz) if above_uhz else 0)


@kernel
def _add_bands(psd: Floats, step_uhz: float, sums: Floats) -> None:
    top, logs, total = psd[len(psd) // 2 :], np.float32(0), 0.0
    for k in range(len(top)):
        logs += elementary.log(np.float32(top[k] + 1e-30))
    white = np.exp(logs / len(top) + np.euler_gamma)  # a geometric mean hardly notices peaks
    for k in range(len(top)):
        total += min(top[k], CEILING * white)
    white = min(total / len(top), 1.1 * white) + 1e-30
    for band in range(BANDS):
        values = psd[int(_EDGES_UHZ[band] / step_uhz) + 1 : int(_EDGES_UHZ[band + 1] / step_uhz) + 1]
        total, ceiling = 0.0, CEILING * max(white, _LEAST_EXCESS[band])
        for k in range(len(values)):
            total += min(values[k], ceiling)
        sums[0, band] += len(values)
        sums[1, band] += total / white - len(values)
        sums[2, band] += len(values) * _LEAST_EXCESS[band] / white


@kernel
def _is_significant(sums: Floats, lowest: int) -> bool:
    for first in range(lowest, BANDS):
        count = excess = least = 0.0
        for band in range(first, min(first + 6, BANDS)):
            count, excess, least = count + sums[0, band], excess + sums[1, band], least + sums[2, band]
            if band > first and excess > max(_SIGMAS[band] * np.sqrt(count), least):
                return True
    return False

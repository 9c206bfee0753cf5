"""A quick look at whether spectra hold any broad excess over their white noise. Most stars' do not."""

from collections.abc import Iterable

import numpy as np

from fliperclass import scaling
from fliperclass.compiled import kernel
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats

FIRST_UHZ, BANDS = 1.5, 24  # half an octave each
CEILING = 5.0  # times the white noise, so that a few coherent peaks make no excess
SIGMAS = 3.0
FAINTEST = 1e-3  # of a typical giant's power: a neighbour that gives 3% of the light

_EDGES_UHZ = FIRST_UHZ * 2 ** (np.arange(BANDS + 1) / 2)
_LEAST_EXCESS = FAINTEST * scaling.envelope_height(_EDGES_UHZ[1:])


def shows_excess(spectra: Iterable[Spectrum]) -> bool:
    """Whether any run of two to six bands stands above the white noise, by as much as a diluted giant would."""
    sums = np.zeros((3, BANDS))
    for spectrum in spectra:
        _add_bands(spectrum.psd, spectrum.step_uhz, sums)
    return _is_significant(sums)


@kernel
def _add_bands(psd: Floats, step_uhz: float, sums: Floats) -> None:
    """Add each band's number of frequencies, its excess in units of the white noise, and the least that counts."""
    top, white = psd[len(psd) // 2 :], np.inf
    for _ in range(3):
        total = 0.0
        for k in range(len(top)):
            total += min(top[k], CEILING * white)
        white = total / len(top) + 1e-30
    for band in range(BANDS):
        values = psd[int(_EDGES_UHZ[band] / step_uhz) + 1 : int(_EDGES_UHZ[band + 1] / step_uhz) + 1]
        total = 0.0
        for k in range(len(values)):
            total += min(values[k], CEILING * white)
        sums[0, band] += len(values)
        sums[1, band] += total / white - len(values)
        sums[2, band] += len(values) * min(_LEAST_EXCESS[band] / white, 0.6 * CEILING)


@kernel
def _is_significant(sums: Floats) -> bool:
    for first in range(BANDS):
        count = excess = least = 0.0
        for band in range(first, min(first + 6, BANDS)):
            count, excess, least = count + sums[0, band], excess + sums[1, band], least + sums[2, band]
            if band > first and excess > max(SIGMAS * np.sqrt(count), least):
                return True
    return False

"""The lines that a spacecraft puts in every star's spectrum."""

from dataclasses import replace

import numpy as np

from fliperclass.missions import KEPLER_LONG_CADENCE_S, KEPLER_SHORT_CADENCE_S
from fliperclass.spectrum import Spectrum

K2_ROLL_UHZ = 47.2  # the thrusters corrected the roll every 12 long cadences (Van Cleve et al. 2016)
_ROLL_REACH_UHZ = 2.0  # not every firing took place, which widens the lines
_READOUT_REACH_UHZ = 1.0
_EXCESS = 1.5  # over the flanks


def is_kepler_short_cadence(spectrum: Spectrum) -> bool:
    return abs(spectrum.cadence_s / KEPLER_SHORT_CADENCE_S - 1) < 0.016  # ready-made spectra end near Nyquist only


def without_lines(spectrum: Spectrum) -> Spectrum:
    """Bring the harmonics of K2's roll, and in short cadence those of the long cadence, down to their flanks' level."""
    lines = []
    if spectrum.meta.mission == "K2":
        lines += [(n * K2_ROLL_UHZ, _ROLL_REACH_UHZ) for n in range(1, 7)]
    if is_kepler_short_cadence(spectrum):
        lines += [(n * 1e6 / KEPLER_LONG_CADENCE_S, _READOUT_REACH_UHZ) for n in range(1, 15)]
    if not lines:
        return spectrum
    psd = spectrum.psd.copy()
    for line_uhz, reach_uhz in lines:
        middle, reach = round(line_uhz / spectrum.step_uhz), max(round(reach_uhz / spectrum.step_uhz), 1)
        line = psd[max(middle - reach, 0) : middle + reach + 1]
        around = psd[max(middle - 4 * reach, 0) : middle + 4 * reach + 1]
        if 0 < len(line) < len(around):
            flanks = (around.sum() - line.sum()) / (len(around) - len(line))
            if line.mean() > _EXCESS * flanks > 0:
                np.multiply(line, flanks / line.mean(), out=line)
    return replace(spectrum, psd=psd)

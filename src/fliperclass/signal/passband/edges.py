"""Two small networks that place the edges of the surviving band. tools/fit_passband.py fits them."""

from functools import cache
from pathlib import Path

import numpy as np

from fliperclass.compiled import inner, kernel
from fliperclass.signal.passband.band import Passband
from fliperclass.signal.passband.features import filter_features
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats, Singles

NETWORKS = Path(__file__).with_name("networks.npz")
HIDDEN = (48, 32)
# Output 0 is "no filter". The others are edges, half an octave apart: up from LOWEST_UHZ, or down from Nyquist.
OUTPUTS = 22
LOWEST_UHZ = 2.0  # corrections by the archives reach about this far, and take little from a sector
_SURE_OF_HIGH_PASS, _SURE_OF_SMOOTHING = 0.9, 0.8  # smoothing that is missed turns noise into a star

_NO_CURVE = np.empty(0)


def find_passband(spectrum: Spectrum, flux_ppm: Floats | None = None) -> Passband:
    """Find the band that survived, from the data alone.

    Parameters
    ----------
    spectrum
        The power spectrum of a segment, best without its eclipses, or a ready-made spectrum.
    flux_ppm
        The segment's flux, if there is any. Running medians and narrow running means hardly show without it.

    Examples
    --------
    >>> find_passband(segment.masked, segment.curve.flux_ppm)  # doctest: +SKIP
    Passband(low_uhz=8.2, high_uhz=inf)
    """
    flux = _NO_CURVE if flux_ppm is None else flux_ppm
    return Passband(*_edges(spectrum.psd, spectrum.step_uhz, spectrum.cadence_s, spectrum.duty, flux, *_networks()))


@cache
def _networks() -> tuple[Singles, Singles]:
    with np.load(NETWORKS) as stored:
        return stored["slow"], stored["fast"]


@kernel
def _edges(
    psd: Floats, step_uhz: float, cadence_s: float, duty: float, flux: Floats, for_slow: Singles, for_fast: Singles
) -> tuple[float, float]:
    slow, fast = filter_features(psd, step_uhz, cadence_s, duty, flux)
    up, down = _octaves(slow, for_slow, _SURE_OF_HIGH_PASS), _octaves(fast, for_fast, _SURE_OF_SMOOTHING)
    return LOWEST_UHZ * 2**up if up >= 0 else 0.0, 0.5e6 / cadence_s / 2**down if down >= 0 else np.inf


@inner
def _octaves(values: Singles, weights: Singles, sure: float) -> float:
    """The mean place of the edge, or -1 unless it is `sure` enough. Each neuron's weights end with its bias."""
    for neurons in (HIDDEN[0], HIDDEN[1], OUTPUTS):
        inputs, values = values, np.empty(neurons, np.float32)
        for neuron in range(neurons):
            own = weights[neuron * (len(inputs) + 1) :]
            total = own[len(inputs)]
            for i in range(len(inputs)):
                total += own[i] * inputs[i]
            values[neuron] = total if neurons == OUTPUTS else max(total, np.float32(0))
        weights = weights[neurons * (len(inputs) + 1) :]
    odds = moment = 0.0
    for output in range(1, OUTPUTS):
        ratio = np.exp(min(np.float64(values[output] - values[0]), 600.0))
        odds += ratio
        moment += ratio * (output - 1)
    return 0.5 * moment / odds if odds > sure / (1 - sure) else -1.0

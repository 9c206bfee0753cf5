"""A star's data as the seismic fit sees them, for those who go on from there."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fliperclass import signal
from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.seismology.detection import Detection
from fliperclass.seismology.detection.cleaning import cleaned
from fliperclass.signal import Segment

BELOW_ENVELOPE = (0.2, 0.6)  # of numax
SPOILT = 1.3  # power there over what cleaning leaves; it takes under 10% from 95% of Kepler's giants


def fitted_segments(segments: Sequence[Segment], found: Detection) -> list[Segment]:
    """The segments without their systematics, eclipses, flares and coherent signals."""
    made: list[Segment] = []
    for spectrum, time_d, flux_ppm, *_ in found.cleaned or map(cleaned, segments):
        data = spectrum if time_d is None or flux_ppm is None else LightCurve.from_ppm(time_d, flux_ppm, spectrum.meta)
        with suppress(InputError):  # masking may leave too few points
            made += signal.segments(data)
    return made or list(segments)


def sound_segments(segments: Sequence[Segment], found: Detection) -> list[Segment]:
    """For fits of single modes: cleaned only if they need it, since a very tall mode can pass for a coherent signal."""
    if not found.numax > 0:
        return list(segments)
    fitted = fitted_segments(segments, found)
    return (
        fitted if _power_below(segments, found.numax) > SPOILT * _power_below(fitted, found.numax) else list(segments)
    )


def _power_below(segments: Sequence[Segment], numax_uhz: float) -> float:
    """The mean power density below the envelope."""
    bands = []
    for spectrum in (segment.masked for segment in segments):
        first, last = (int(share * numax_uhz / spectrum.step_uhz) for share in BELOW_ENVELOPE)
        bands.append(spectrum.psd[first + 1 : last + 2])
    psd = np.concatenate(bands)
    return float(psd.sum()) / max(len(psd), 1)

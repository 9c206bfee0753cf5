"""A power spectral density on an even grid."""

from dataclasses import dataclass, field

import numpy as np

from fliperclass.metadata import Metadata
from fliperclass.units import Floats


@dataclass(slots=True)
class Spectrum:
    """One-sided PSD in ppm²/µHz: white noise of σ ppm at a cadence of Δt Ms has the level 2σ²Δt.

    Bin k lies at k * step_uhz, from zero to the Nyquist frequency. Bin 0 holds no power.

    Attributes
    ----------
    psd, frequency_uhz : ndarray
        The power density in ppm²/µHz, and its frequencies in µHz.
    cadence_s, span_d, duty : float
        The cadence in seconds, the span in days, and the share of that span that was observed.

    Examples
    --------
    >>> spectrum = fliperclass.power_spectrum("star_lc.fits")  # doctest: +SKIP
    >>> plt.loglog(spectrum.frequency_uhz[1:], spectrum.psd[1:])  # doctest: +SKIP
    """

    psd: Floats
    step_uhz: float
    cadence_s: float
    span_d: float  # first point to last: the true resolution is 1 / span, and the step may be a little finer
    duty: float = 1.0  # the share of the span that was observed
    meta: Metadata = field(default_factory=Metadata)
    error_ppm: float = np.nan  # the typical stated error of one point of the light curve

    @property
    def frequency_uhz(self) -> Floats:
        return np.arange(len(self.psd), dtype=float) * self.step_uhz

    @property
    def nyquist_uhz(self) -> float:
        return 0.5e6 / self.cadence_s

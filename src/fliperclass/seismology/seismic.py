"""The seismic part of a star's row."""

from math import nan
from typing import NamedTuple

from numpy.typing import ArrayLike

from fliperclass.seismology.detection import Detection
from fliperclass.units import Floats


class Seismic(NamedTuple):
    """A star's solar-like oscillations and what follows from them. Fields are named as the result columns.

    Errors are 1σ. What the data cannot tell is NaN or an empty string.

    Examples
    --------
    >>> star = fliperclass.analyse("giant.fits", teff=4800)  # doctest: +SKIP
    >>> star.seismic.dnu, star.seismic.mass  # doctest: +SKIP
    >>> fitted = star.seismic_spectrum  # doctest: +SKIP
    >>> signal_to_noise = fitted.psd / star.seismic.background(fitted.frequency_uhz)  # doctest: +SKIP
    """

    oscillations: str  # "detected", "not_detected" or "out_of_range"
    refusal: str = ""  # why a fit was refused
    detection_snr: float = nan
    false_alarm: float = nan
    numax: float = nan  # µHz
    numax_err: float = nan
    numax_source: str = ""  # "oscillations" or "granulation"
    logg: float = nan  # cgs
    logg_err: float = nan
    dnu: float = nan  # µHz
    dnu_err: float = nan
    evolutionary_state: str = ""  # "rgb" or "heb"
    p_heb: float = nan
    radius: float = nan  # solar radii
    radius_err: float = nan
    mass: float = nan  # solar masses
    mass_err: float = nan
    mass_source: str = ""  # "dnu" or "catalog_radius"
    envelope_height: float = nan  # ppm²/µHz
    envelope_height_err: float = nan
    envelope_width: float = nan  # the full width at half maximum, µHz
    envelope_width_err: float = nan
    envelope_amplitude: float = nan  # the rms of a radial mode at numax, ppm
    envelope_amplitude_err: float = nan
    granulation_amplitude_1: float = nan  # the rms of the slow term, ppm
    granulation_amplitude_1_err: float = nan
    granulation_frequency_1: float = nan  # its knee, µHz
    granulation_frequency_1_err: float = nan
    granulation_amplitude_2: float = nan
    granulation_amplitude_2_err: float = nan
    granulation_frequency_2: float = nan
    granulation_frequency_2_err: float = nan
    blend: bool = False  # the oscillations cannot be this star's, or those of two stars show
    epsilon: float = nan  # near numax, radial modes lie at dnu * (n + epsilon)
    detection: Detection = Detection("not_detected")  # the fit, and the cleaned data that it was made to

    def __repr__(self) -> str:
        known = {name: value for name, value in zip(self._fields[:-1], self, strict=False) if value and value == value}
        shown = (
            f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value!r}" for name, value in known.items()
        )
        return f"Seismic({', '.join(shown)})"

    def model(self, frequency_uhz: ArrayLike) -> Floats:
        """The fitted power density in ppm²/µHz: noise, granulation and envelope. It is NaN without a numax."""
        return self.detection.model(frequency_uhz)

    def background(self, frequency_uhz: ArrayLike) -> Floats:
        """The same without the envelope."""
        return self.detection.background(frequency_uhz)

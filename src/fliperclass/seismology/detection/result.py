"""What the detector returns."""

from collections.abc import Sequence
from math import inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fliperclass import scaling
from fliperclass.seismology.detection.model import FWHM_PER_SIGMA
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats


class Sinusoid(NamedTuple):
    frequency_uhz: float
    amplitude_ppm: float


class Removed(NamedTuple):
    """What cleaning took out of a curve, and the shape of what it left."""

    sinusoids: Sequence[Sinusoid] = ()
    masked_share: float = 0.0  # of the points, in eclipses and flares
    transient_share: float = 0.0  # of the variance
    skewness: float = 0.0
    kurtosis: float = 0.0  # less that of a Gaussian


class Cleaned(NamedTuple):
    """One stretch of a star's data as it was fitted: without systematics, eclipses, flares and coherent signals."""

    spectrum: Spectrum
    time_d: Floats | None = None  # None where a spectrum was given
    flux_ppm: Floats | None = None  # about zero
    band_uhz: tuple[float, float] = (0.0, inf)  # what was fitted; filters have taken the power outside
    removed: Removed = Removed()
    fast_ppm: Floats | None = None  # `flux_ppm` without the variation below 13 µHz, if that is strong enough to leak


class Terms(NamedTuple):
    """The fitted terms of the star, as observed: in the instrument's band, and before exposure smearing."""

    envelope_height: float = nan  # ppm²/µHz
    envelope_height_err: float = nan
    envelope_width: float = nan  # the full width at half maximum, µHz
    envelope_width_err: float = nan
    granulation_amplitude_1: float = nan  # rms of the slow term, ppm
    granulation_amplitude_1_err: float = nan
    granulation_frequency_1: float = nan  # its knee, µHz
    granulation_frequency_1_err: float = nan
    granulation_amplitude_2: float = nan
    granulation_amplitude_2_err: float = nan
    granulation_frequency_2: float = nan
    granulation_frequency_2_err: float = nan


class Noise(NamedTuple):
    """What one spectrum holds besides the star."""

    cadence_s: float
    gain: float  # the star's power in this spectrum, over that in `Terms`
    frequency_uhz: Floats
    psd: Floats  # white and red noise at those frequencies


class Detection(NamedTuple):
    """The verdict on a star and the fit behind it. What the data cannot tell is NaN or empty."""

    oscillations: str  # "detected", "not_detected" or "out_of_range"
    refusal: str = ""  # why a fit was refused; empty if it was not, or if there was nothing to fit
    detection_snr: float = nan  # the envelope's power over the background's beneath it
    false_alarm: float = 1.0  # the share of stars without oscillations that would show as much
    numax: float = nan  # µHz
    numax_err: float = nan
    numax_source: str = ""  # "oscillations" or "granulation"
    second_numax: float = nan  # of a second envelope, where one shows
    terms: Terms = Terms()  # the envelope's only if detected, and the granulation's only with a numax
    cleaned: Sequence[Cleaned] = ()  # what was fitted; never empty if there is a numax
    noise: Sequence[Noise] = ()  # one for each of `cleaned`

    @property
    def has_second_envelope(self) -> bool:
        return self.second_numax > 0

    def background(self, f_uhz: ArrayLike, index: int | None = None) -> Floats:
        """The fitted PSD without the envelope, in ppm²/µHz: noise, and granulation smeared and aliased.

        It is that of `cleaned[index]`, or else the mean of all. It is NaN where there is no numax.
        """
        return self._psd(np.asarray(f_uhz, float), index, with_envelope=False)

    def model(self, f_uhz: ArrayLike, index: int | None = None) -> Floats:
        """The same with the envelope, if oscillations are detected."""
        return self._psd(np.asarray(f_uhz, float), index, self.oscillations == "detected")

    def _psd(self, f_uhz: Floats, index: int | None, with_envelope: bool) -> Floats:
        if not self.numax > 0:
            return np.full_like(f_uhz, nan)
        terms, chosen = self.terms, self.noise if index is None else [self.noise[index]]
        total = np.zeros_like(f_uhz)
        for noise in chosen:
            images, response = aliases(f_uhz, noise.cadence_s)
            star = scaling.harvey_psd(images, terms.granulation_amplitude_1, terms.granulation_frequency_1)
            star += scaling.harvey_psd(images, terms.granulation_amplitude_2, terms.granulation_frequency_2)
            if with_envelope:
                z = (images - self.numax) * (FWHM_PER_SIGMA / terms.envelope_width)
                star += terms.envelope_height * np.exp(-z * z / 2)
            log_noise = np.interp(np.log(np.maximum(f_uhz, 1e-9)), np.log(noise.frequency_uhz), np.log(noise.psd))
            total += noise.gain * (star * response).sum(axis=0) + np.exp(log_noise)
        return total / len(chosen)


def aliases(f_uhz: Floats, cadence_s: float) -> tuple[Floats, Floats]:
    """Each frequency with the two nearest that alias onto it, and the share of their power that an exposure passes."""
    sampling = 1e6 / cadence_s
    images = np.array([f_uhz, sampling - f_uhz, sampling + f_uhz])
    response = scaling.smearing(images, cadence_s) ** 2
    response[2] = np.maximum(1 - response[0] - response[1], 0)  # the last image stands for all further ones
    return images, response

"""What the detector returns."""

from collections.abc import Sequence
from math import inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fliperclass import scaling
from fliperclass.compiled import inner, kernel
from fliperclass.seismology.detection.model import FWHM_PER_SIGMA
from fliperclass.spectrum import Spectrum
from fliperclass.units import Floats, Singles

_harvey_psd, _smearing = inner(scaling.harvey_psd), inner(scaling.smearing)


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
    frequency_uhz: Singles
    psd: Singles  # white and red noise at those frequencies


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
        envelope = (terms.envelope_height, self.numax, terms.envelope_width) if with_envelope else (0.0, 0.0, 1.0)
        total = np.zeros(f_uhz.size)
        for noise in chosen:
            _add_model(f_uhz.flatten(), *noise, *envelope, *terms[4::2], total)
        return total.reshape(f_uhz.shape) / len(chosen)


@kernel
def aliases(f_uhz: Floats, cadence_s: float) -> tuple[Floats, Floats]:
    """Each frequency with the two nearest that alias onto it, and the share of their power that an exposure passes."""
    images, response, sampling = np.empty((3, len(f_uhz))), np.empty((3, len(f_uhz))), 1e6 / cadence_s
    for i, f in enumerate(f_uhz):
        images[0, i], images[1, i], images[2, i] = f, sampling - f, sampling + f
        response[0, i], response[1, i] = _smearing(f, cadence_s) ** 2, _smearing(sampling - f, cadence_s) ** 2
        response[2, i] = max(1 - response[0, i] - response[1, i], 0.0)  # the last image stands for all further ones
    return images, response


@kernel
def _add_model(
    f_uhz: Floats,
    cadence_s: float,
    gain: float,
    noise_uhz: Singles,
    noise_psd: Singles,
    height: float,
    numax: float,
    width: float,
    amplitude_1: float,
    knee_1: float,
    amplitude_2: float,
    knee_2: float,
    total: Floats,
) -> None:
    images, response = aliases(f_uhz, cadence_s)
    for i in range(len(f_uhz)):
        for k in range(len(images)):
            f = images[k, i]
            star = _harvey_psd(f, amplitude_1, knee_1) + _harvey_psd(f, amplitude_2, knee_2)
            star += height * np.exp(-0.5 * ((f - numax) * FWHM_PER_SIGMA / width) ** 2)
            total[i] += gain * response[k, i] * star
        after = 0  # the noise is a power law between its frequencies, and level beyond them
        while after < len(noise_uhz) - 1 and noise_uhz[after] < f_uhz[i]:
            after += 1
        before, part = max(after - 1, 0), 1.0
        if noise_uhz[before] < f_uhz[i] < noise_uhz[after]:
            part = np.log(f_uhz[i] / noise_uhz[before]) / np.log(np.float64(noise_uhz[after]) / noise_uhz[before])
        total[i] += noise_psd[before] * (np.float64(noise_psd[after]) / noise_psd[before]) ** part

"""Joined curves and spectra, against astropy and the closed form for white noise."""

import numpy as np
import pytest
from astropy.timeseries import LombScargle

from fliperclass import signal
from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.signal.joining import joined_curve, joined_spectrum

LEVEL = 36.0  # ppm²/µHz: 100 ppm at 30 minutes


def sector(start_d, cadence_s=1800.0, sines_uhz=()):
    time_d = start_d + np.arange(0, 27, cadence_s / 86400)
    flux = np.random.default_rng(int(start_d + cadence_s)).normal(0, (LEVEL / 2e-6 / cadence_s) ** 0.5, len(time_d))
    flux += sum(60 * np.sin(2 * np.pi * f * 0.0864 * time_d) for f in sines_uhz)
    return signal.segments(LightCurve.from_ppm(time_d, flux))[0]


def test_consecutive_sectors_match_one_periodogram_and_resolve_close_peaks():
    segments = [sector(28.003 * n, sines_uhz=(50.0, 50.2)) for n in (2, 0, 1, 3, 5)]
    spectrum, curve = joined_spectrum(segments), joined_curve(segments)
    near = abs(spectrum.frequency_uhz - 50.1) < 1
    exact = LombScargle(curve.time_d, curve.flux_ppm, normalization="psd").power(0.0864 * spectrum.frequency_uhz[near])
    assert spectrum.step_uhz < 11.574 / 167
    assert spectrum.psd[near] == pytest.approx(2 * 1800e-6 * exact, abs=0.02 * spectrum.psd.max())


def test_years_without_data_cost_nothing():
    spectrum = joined_spectrum([sector(0), sector(28), sector(2000)])
    assert len(spectrum.psd) < 1.2 * 55 * 24
    assert spectrum.psd[20:].mean() == pytest.approx(LEVEL, rel=0.1)


def test_each_cadence_and_ready_made_spectrum_counts_up_to_its_nyquist_frequency():
    ready = signal.segments(sector(100, 600.0).spectrum)
    spectrum = joined_spectrum([sector(0), sector(28, 120.0, sines_uhz=(3000.0,)), *ready])
    frequency = spectrum.frequency_uhz
    assert frequency[spectrum.psd.argmax()] == pytest.approx(3000, abs=0.5)
    for low, high in ((10, 270), (290, 830), (850, 2900)):
        assert spectrum.psd[(frequency > low) & (frequency < high)].mean() == pytest.approx(LEVEL, rel=0.1)


def test_a_fast_cadence_joins_a_slow_one_where_low_frequencies_suffice():
    spectrum = joined_spectrum([sector(0), sector(28, 120.0)], highest_uhz=100)
    assert (spectrum.span_d, spectrum.cadence_s) == pytest.approx((55, 1800), rel=0.01)
    assert spectrum.psd[20:].mean() == pytest.approx(LEVEL, rel=0.1)


def test_undated_curves_are_all_kept_but_not_transformed_together():
    one, other = sector(0), sector(0.5, 600.0)
    joined = joined_curve([one, other])
    assert np.array_equal(joined.flux_ppm, np.r_[one.curve.flux_ppm, other.curve.flux_ppm])
    assert np.diff(joined.time_d).min() > 0
    assert joined_spectrum([one, other], highest_uhz=100).span_d < 28


def test_a_spectrum_has_no_curve():
    with pytest.raises(InputError, match="only a spectrum"):
        joined_curve(signal.segments(sector(0).spectrum))

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

from fliperclass import scaling


def test_the_sun_has_its_own_values():
    assert scaling.numax_uhz(1, 1, 5777) == pytest.approx(3090)
    assert scaling.dnu_uhz(1, 1) == pytest.approx(135.1)
    assert scaling.logg_from_numax(3090, 5777) == pytest.approx(np.log10(27_420), abs=1e-3)
    assert scaling.dnu_from_numax(3090) == pytest.approx(135.1, rel=0.03)


def test_radius_inverts_numax():
    assert scaling.radius_rsun(scaling.numax_uhz(1.3, 11, 4700), 1.3, 4700) == pytest.approx(11)


def test_a_granulation_term_has_the_variance_of_its_amplitude():
    assert integrate.quad(scaling.harvey_psd, 0, np.inf, args=(300, 12))[0] == pytest.approx(300**2)


def test_smearing_leaves_two_fifths_of_the_power_at_nyquist():
    assert scaling.smearing(1e6 / 3600, 1800) ** 2 == pytest.approx(4 / np.pi**2)


def test_modes_fade_out_in_the_instability_strip():
    assert scaling.radial_amplitude_ppm(1, 5777) == pytest.approx(2.5 * (1 - np.exp(-3130 / 1550)))
    assert scaling.radial_amplitude_ppm(2, 7600) == 0


def test_relations_agree_with_the_catalogue_of_giants(shared):
    stars = pd.read_csv(shared / "catalogs/yu2018_red_giants.csv.gz").dropna(subset=["numax_uhz", "dnu_uhz"])
    assert np.median(np.abs(scaling.logg_from_numax(stars.numax_uhz, stars.teff_k) - stars.logg_cgs)) < 0.002
    miss = np.log10(scaling.dnu_from_numax(stars.numax_uhz) / stars.dnu_uhz)
    assert abs(miss.median()) < 0.01
    assert miss.std() == pytest.approx(scaling.DNU_SCATTER_DEX, rel=0.15)

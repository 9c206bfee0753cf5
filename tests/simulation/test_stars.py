"""The stars against the published relations, which are written out here, and against real stars."""

import zlib

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, signal

from fliperclass import UsageError
from fliperclass.classes import CLASSES
from fliperclass.simulation import (
    LABELS,
    FourierTerms,
    draw_star,
    star_from_fourier_terms,
    star_from_numax,
)
from fliperclass.simulation.signals import Grid
from fliperclass.simulation.stars import RECIPES

SECTOR = Grid(1315, 1800)

# The parts that give a class its name. A hybrid has g_modes and p_modes where other stars have pulsation.
DEFINING_PARTS = {
    "solar_like": ("oscillations", "granulation"),
    "delta_scuti": ("pulsation", "p_modes"),
    "gamma_dor": ("pulsation", "g_modes"),
    "beta_cephei": ("pulsation", "p_modes"),
    "spb": ("pulsation", "g_modes"),
    "roap": ("pulsation",),
    "sdbv": ("pulsation", "p_modes", "g_modes"),
    "rr_lyrae": ("pulsation",),
    "cepheid": ("pulsation",),
    "lpv": ("pulsation", "oscillations", "granulation"),
    "eclipsing": ("eclipses",),
    "rotation": ("spots",),
    "quiet": (),
}


def stars(label, subtype=None, count=200):
    rng = np.random.default_rng(1)
    return [draw_star(label, rng, subtype) for _ in range(count)]


def spectrum(part, grid, rng):
    return signal.periodogram(part.render(grid, rng), 1e6 / grid.cadence_s, window="hann")


def grid_for(numax):
    """Long and fine enough to resolve the orders, with no smearing to speak of."""
    return Grid(2**15, 1e6 / (12 * numax))


def test_every_class_is_simulated():
    assert set(LABELS) == set(DEFINING_PARTS) == set(CLASSES) - {"unknown"}
    assert all(sum(recipe[0] for recipe in recipes.values()) == 100 for recipes in RECIPES.values())


@pytest.mark.parametrize(("label", "subtype"), [(label, subtype) for label in RECIPES for subtype in RECIPES[label]])
def test_every_subtype_has_its_defining_part_and_a_positive_flux(label, subtype):
    rng = np.random.default_rng(0)
    for star in stars(label, subtype, 25):
        assert (star.label, star.subtype) == (label, subtype)
        assert label == "quiet" or set(star.parts) & set(DEFINING_PARTS[label])
        assert 1500 < star.catalog_teff < 70_000
        flux = sum(part.render(SECTOR, rng) for part in star.parts.values())
        assert -1e6 < flux.min() < flux.max() < np.inf


def test_an_unknown_class_or_subtype_is_refused():
    with pytest.raises(UsageError, match="choose from solar_like"):
        stars("nova")
    with pytest.raises(UsageError, match="rr_lyrae has no subtype 'rre'"):
        stars("rr_lyrae", "rre")


@pytest.mark.parametrize("numax", [5, 35, 150, 900, 3000])
def test_the_hump_lies_at_numax_and_its_orders_are_dnu_apart(numax):
    rng = np.random.default_rng(numax)
    centres, spacings = [], []
    for _ in range(15):
        star = star_from_numax(numax, rng)
        frequency, psd = spectrum(star.parts["oscillations"], grid_for(numax), rng)
        centres.append(np.average(frequency, weights=psd) / numax)
        smooth = ndimage.gaussian_filter1d(psd, 0.03 * star.dnu / frequency[1])
        lags = np.arange(int(0.75 * star.dnu / frequency[1]), int(1.25 * star.dnu / frequency[1]))
        spacings.append(frequency[lags[np.argmax([smooth[lag:] @ smooth[:-lag] for lag in lags])]] / star.dnu)
    assert np.median(centres) == pytest.approx(1, abs=0.02)
    assert np.median(spacings) == pytest.approx(1, abs=0.02)


def test_numax_dnu_and_logg_give_the_masses_of_real_stars():
    sample = stars("solar_like", count=600)
    numax, dnu, teff, logg = np.array([(star.numax, star.dnu, star.teff, star.logg) for star in sample]).T
    radius = numax / 3090 * (dnu / 135.1) ** -2 * (teff / 5777) ** 0.5
    mass = radius**3 * (dnu / 135.1) ** 2
    assert np.allclose(logg, 4.438 + np.log10(mass / radius**2))
    low, middle, high = np.percentile(mass, [2, 50, 98])
    assert 0.6 < low < 1.1 < middle < 1.5 < high < 3.2
    assert numax.min() < 2 and numax.max() > 3500


@pytest.mark.parametrize("numax", [5, 35, 150, 900, 3000])
def test_granulation_follows_kallinger_in_the_tess_band(numax):
    rng = np.random.default_rng(numax)
    ratios = []
    for _ in range(40):
        frequency, psd = spectrum(star_from_numax(numax, rng).parts["granulation"], grid_for(numax), rng)
        knees = np.array([[0.317 * numax**0.970], [0.948 * numax**0.992]])
        relation = (0.9003 * (0.85 * 3382 * numax**-0.609) ** 2 / knees / (1 + (frequency / knees) ** 4)).sum(axis=0)
        ratio = psd / relation
        ratios.append([ratio[(frequency > low * numax) & (frequency < 2 * low * numax)].mean() for low in (0.15, 0.7)])
    assert np.median(ratios, axis=0) == pytest.approx(
        1.05, abs=0.25
    )  # stars scatter by 45%, and slow cells add a little


def test_giants_have_the_power_of_real_ones(shared):
    labels = pd.read_csv(shared / "stars/labels.csv").query("group == 'kepler' and 10 < numax < 150")
    labels = labels[[zlib.crc32(star.encode()) % 5 != 0 for star in labels.star_id]][::4]
    rng, ratios = np.random.default_rng(0), []
    for row in labels.itertuples():
        time_d, flux = np.loadtxt(
            shared / f"stars/kepler/{row.star_id.replace(' ', '')}.csv.gz", delimiter=",", skiprows=1
        ).T
        grid = Grid(1330, 1765.5)
        real = np.interp(grid.time_d, time_d - time_d[0], flux)
        made = sum(part.render(grid, rng) for part in star_from_numax(row.numax, rng).parts.values()) / 0.85
        frequency, psd = signal.periodogram([real, made], 1e6 / grid.cadence_s, window="hann")
        bands = [
            psd[:, (frequency > low * row.numax) & (frequency < high * row.numax)]
            for low, high in ((0.2, 0.6), (0.8, 1.2))
        ]
        ratios.append([band[0].mean() / band[1].mean() for band in bands])
    assert len(ratios) > 100
    assert np.median(ratios, axis=0) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    ("label", "subtype", "low_uhz", "high_uhz"),
    [
        ("delta_scuti", None, 58, 1160),
        ("gamma_dor", None, 4, 40),
        ("spb", None, 3, 30),
        ("beta_cephei", None, 19, 116),
        ("roap", None, 690, 3550),
        ("sdbv", "p_mode", 1700, 12_000),
        ("sdbv", "g_mode", 70, 500),
        ("rr_lyrae", "rrab", 12, 35),
        ("rr_lyrae", "rrc", 23, 58),
        ("cepheid", "fundamental", 0.1, 13),
        ("lpv", "mira", 0.01, 1),
    ],
)
def test_pulsators_lie_in_the_published_range_of_frequency(label, subtype, low_uhz, high_uhz):
    frequency = np.array([1e6 / 86_400 / star.period_d for star in stars(label, subtype)])
    assert np.mean((frequency > low_uhz) & (frequency < high_uhz)) > 0.9


def test_fourier_terms_come_back_out_of_the_curve():
    rng = np.random.default_rng(0)
    star = star_from_fourier_terms("rr_lyrae", 6500, FourierTerms(0.5, 0.6, 0.48, 4.3, 0.33, 2.5), rng)
    magnitude = -2.5 * np.log10(1 + 1e-6 * star.parts["pulsation"].render(Grid(2160, 20), rng))  # one cycle
    terms = np.fft.rfft(magnitude)
    assert np.ptp(magnitude) == pytest.approx(0.6, rel=0.01)
    assert np.abs(terms[2:4] / terms[1]) == pytest.approx([0.48, 0.33], rel=0.01)
    assert np.angle(terms[2:4] / terms[1] ** np.array([2, 3])) % (2 * np.pi) == pytest.approx([4.3, 2.5], abs=0.01)


def test_rrab_stars_rise_quickly():
    rng = np.random.default_rng(0)
    cycles = [star.parts["pulsation"].render(Grid(200, star.period_d * 432), rng) for star in stars("rr_lyrae", "rrab")]
    assert 0.1 < np.median([(flux.argmax() - flux.argmin()) % 200 / 200 for flux in cycles]) < 0.22


def test_contact_binaries_peak_at_twice_the_orbit():
    rng = np.random.default_rng(0)
    orbits = [
        star.parts["eclipses"].render(Grid(200, star.period_d * 432), rng) for star in stars("eclipsing", "contact")
    ]
    assert np.mean(np.abs(np.fft.rfft(orbits))[:, 1:].argmax(axis=1) + 1 == 2) > 0.97


def test_catalogue_temperatures_are_off_by_a_few_per_cent():
    error = np.array([star.catalog_teff / star.teff - 1 for star in stars("solar_like", count=400)])
    assert np.percentile(error, [16, 84]) == pytest.approx([-0.025, 0.025], abs=0.006)

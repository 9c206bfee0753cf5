"""Δν, state, radius, mass and blends, on simulated stars and on real ones outside the held-out fold."""

from math import isnan, nan

import numpy as np
import pandas as pd
import pytest

import fliperclass
from fliperclass import seismology, signal, simulation
from fliperclass.lightcurve import LightCurve
from fliperclass.seismology import stellar
from fliperclass.seismology.analysis import interpret
from fliperclass.seismology.modes import shipped
from fliperclass.seismology.stellar import Measured
from fliperclass.simulation.signals import DampedModes
from fliperclass.training.splits import fold_of


def seismic_of(segments, teff_k=np.nan, **known):
    return seismology.interpret(seismology.detect(segments, teff_k), teff_k, **known)


def observed(numax, seed=0, **how):
    rng = np.random.default_rng(seed)
    star = simulation.star_from_numax(numax, rng)
    return star, simulation.observe(star, simulation.Observation(**{"tmag": 5.0} | how), rng).curve


@pytest.fixture(scope="module")
def giant():
    return signal.segments(observed(120.0)[1])


@pytest.mark.parametrize(
    ("numax", "how"),
    [
        (6.0, {"days": 350.0}),
        (32.0, {"days": 350.0}),
        (120.0, {}),
        (120.0, {"cadence_s": 120.0}),
        (255.0, {"days": 80.0}),  # the upper modes are reflected at the Nyquist frequency
        (2000.0, {"cadence_s": 120.0, "tmag": 3.0}),
    ],
)
def test_dnu_is_the_simulated_one(numax, how):
    star, curve = observed(numax, **how)
    found = seismic_of(signal.segments(curve))
    assert found.dnu == pytest.approx(star.dnu, rel=0.02)
    assert 0.002 <= found.dnu_err / found.dnu < 0.02
    assert isnan(found.p_heb) == (numax > 300)
    assert isnan(found.mass)


def test_epsilon_places_the_radial_modes():
    star, curve = observed(120.0, days=110.0)
    found, modes = seismic_of(signal.segments(curve)), star.parts["oscillations"]
    strongest = modes.frequency_uhz[modes.rms_ppm.argmax()]
    assert (strongest / found.dnu - found.epsilon + 0.5) % 1 == pytest.approx(0.5, abs=0.04)


def test_a_ready_made_spectrum_gives_the_same_dnu(giant):
    from_spectrum = seismic_of(signal.segments(giant[0].spectrum))
    assert from_spectrum.dnu == pytest.approx(seismic_of(giant).dnu, rel=0.005)


def test_sectors_of_any_cadence_noise_and_year_count_together():
    rng = np.random.default_rng(4)
    star, segments = simulation.star_from_numax(70.0, rng), []
    for start_d, cadence_s, tmag in ((0, 1800.0, 8), (28, 1800.0, 15), (56, 600.0, 8), (1500, 200.0, 8)):
        curve = simulation.observe(star, simulation.Observation(cadence_s, tmag=tmag), rng).curve
        segments += signal.segments(LightCurve.from_ppm(curve.time_d + start_d, curve.flux_ppm, curve.meta))
    assert seismic_of(segments).dnu == pytest.approx(star.dnu, rel=0.01)


def test_an_envelope_without_regular_modes_rarely_gets_a_dnu():
    found = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        star = simulation.star_from_numax(120.0, rng)
        modes = star.parts["oscillations"]
        star.parts["oscillations"] = DampedModes(modes.frequency_uhz, modes.rms_ppm, 0 * modes.rms_ppm + 15.0)
        curve = simulation.observe(star, simulation.Observation(tmag=5.0), rng).curve
        found.append(seismic_of(signal.segments(curve)))
    assert sum(each.oscillations == "detected" for each in found) > 15
    assert sum(each.dnu > 0 for each in found) <= 2


def test_the_scaling_relations_give_a_published_star():
    """KIC 757137 on the red-giant branch, from Yu et al. 2018."""
    numax, teff = Measured(29.99, 0.02), Measured(4751, 0.03)
    dnu = stellar.corrected_dnu(Measured(3.399, 0.003), numax.value, 0.0, shipped())
    radius, mass = stellar.radius_and_mass(numax, dnu, teff)
    assert (radius.value, mass.value) == pytest.approx((13.26, 1.55), rel=0.04)
    assert stellar.gravity(numax, teff)[0] == pytest.approx(2.383, abs=0.002)
    assert stellar.mass_from_radius(numax, 13.26, teff).value == pytest.approx(1.55, rel=0.005)

    draws = np.random.default_rng(0).lognormal(0, [0.02, dnu.relative_error, 0.03], (20_000, 3))
    assert mass.relative_error == pytest.approx(np.log(draws ** [3, -4, 1.5]).sum(axis=1).std(), rel=0.03)


def test_a_doubtful_state_widens_the_error():
    rgb, either, heb = (stellar.corrected_dnu(Measured(4.0, 0.0), 33.0, p, shipped()) for p in (0.0, 0.5, 1.0))
    assert rgb.value > either.value > heb.value
    assert either.error > max(rgb.error, heb.error, (rgb.value - heb.value) / 2)


@pytest.mark.parametrize("known", [{"radius_rsun": 1.0}, {"radius_rsun": 60.0}, {"logg": 4.5}, {"teff_k": 3300.0}])
def test_a_blend_keeps_its_frequencies_and_loses_its_stellar_parameters(giant, known):
    alone, blend = seismic_of(giant, 4900.0), seismic_of(giant, **{"teff_k": 4900.0} | known)
    assert (alone.blend, blend.blend) == (False, True)
    assert (blend.numax, blend.dnu) == (alone.numax, alone.dnu)
    assert np.isnan([blend.logg, blend.radius, blend.mass]).all()


def test_a_true_radius_overrides_a_wrong_gravity_and_changes_nothing(giant):
    alone = seismic_of(giant, 4900.0)
    known = seismic_of(giant, 4900.0, radius_rsun=1.2 * alone.radius, logg=4.5)
    assert (known.blend, known.mass, known.mass_source) == (False, alone.mass, "dnu")


def test_without_dnu_a_known_radius_gives_the_mass(giant):
    found = seismic_of(giant).detection
    unsure = shipped()._replace(giants=shipped().giants._replace(trust=1e-6))  # leaves the prior alone
    star = interpret(found, 4900.0, nan, 6.0, population=unsure)
    assert np.isnan([star.dnu, star.radius]).all()
    assert star.mass_source == "catalog_radius"
    assert star.mass == pytest.approx(10 ** (star.logg - 4.438) * 36)


def test_real_giants(shared):
    stars = pd.read_csv(shared / "catalogs/published_values.csv.gz").merge(pd.read_csv(shared / "stars/labels.csv"))
    stars = stars[(stars.group == "kepler") & stars.numax.between(10, 250) & (stars.star_id.map(fold_of) == 1)][:100]
    files = [shared / "stars/kepler" / f"{star_id.replace(' ', '')}.csv.gz" for star_id in stars.star_id]
    found = fliperclass.classify(files, catalog=shared / "stars/labels.csv", jobs=1).set_index("star_id")
    stars = stars.set_index("star_id")
    miss = (found.dnu / stars.dnu - 1).dropna().abs()
    assert len(miss) > 75
    assert (miss < 0.03).mean() > 0.93
    stated = found.evolutionary_state[found.evolutionary_state != ""]
    assert len(stated) > 70
    assert (stated == stars.state[stated.index]).mean() > 0.87
    assert (found.radius / stars.radius - 1).abs().median() < 0.05


@pytest.mark.parametrize(("name", "dnu", "state"), [("KIC9332840", 4.422, "heb"), ("KIC3457618", 3.629, "rgb")])
def test_four_years_of_kepler(shared, name, dnu, state):
    found = fliperclass.analyse(shared / f"more_stars/kepler_long/{name}.csv.gz").seismic
    assert (found.dnu, found.evolutionary_state) == (pytest.approx(dnu, rel=0.007), state)


def test_a_metal_poor_giant_keeps_its_unusual_dnu(shared):
    assert fliperclass.analyse(shared / "cases/KIC8144907_ps.txt.gz").seismic.dnu == pytest.approx(17.5, rel=0.01)


def test_a_known_dwarf_gets_no_giants_gravity(shared):
    crowded = fliperclass.classify(shared / "cases/crowded_m_dwarf.fits.gz").iloc[0]
    assert "blend" in crowded["flags"]
    assert np.isnan([crowded.logg, crowded.radius, crowded.mass]).all()
    assert not fliperclass.analyse(shared / "cases/TIC53724460").seismic.logg < 3.5

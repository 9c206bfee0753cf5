"""The shipped survey model, on curves whose class is beyond doubt."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from curves import curve, eclipses, noise, sine, times

import fliperclass
from fliperclass import simulation
from fliperclass.classes import PAPER_CLASSES
from fliperclass.features import FEATURES
from fliperclass.metadata import Metadata
from fliperclass.models.evidence import combined
from fliperclass.models.rules import Grouping
from fliperclass.simulation.instrument.filters import Flattening
from fliperclass.training.splits import fold_of


def star(flux_of, cadence_s=1800.0, teff=np.nan, seed=0, **more):
    time_d = times(cadence_s)
    return curve(time_d, flux_of(time_d) + noise(time_d, 200, seed), meta=Metadata(teff=teff), **more)


def rows(curves, **options):
    return fliperclass.classify(curves, jobs=1, **options)


def modes(*uhz):
    return lambda t: sum(sine(t, f, 3000 / k, phase=k) for k, f in enumerate(uhz, 1))


def giant(seed, teff=4800.0, cadence_s=1800.0, days=27.4):
    rng = np.random.default_rng(seed)
    how = simulation.Observation(cadence_s, days, tmag=8.5, level="sysnoisy")
    observed = simulation.observe(simulation.star_from_numax(45, rng), how, rng).curve
    observed.meta.teff = teff
    return observed


def sectors(curves):
    """One star's curve from those of its sectors."""
    time_d = np.concatenate([c.time_d - c.time_d[0] + 60 * k for k, c in enumerate(curves)])
    return curve(time_d, np.concatenate([c.flux_ppm for c in curves]))


def test_white_noise_is_quiet_at_any_cadence_level_and_teff():
    rng, curves = np.random.default_rng(5), []
    for seed in range(120):
        time_d = times(rng.choice([120, 200, 600, 1800]), gap=seed % 2)
        teff = rng.choice([np.nan, 3300, 4800, 5800, 7300, 25_000])
        curves.append(curve(time_d, noise(time_d, 10 ** rng.uniform(1, 5), seed), meta=Metadata(teff=teff)))
    answers = rows(curves).class_name
    assert (answers == "quiet").sum() >= 118
    assert "solar_like" not in set(answers)


@pytest.mark.parametrize(
    "shape",
    [
        lambda t: 1.0 * (t > 1509),
        lambda t: np.floor(t / 4) % 2,
        lambda t: np.sign(sine(t, 20, 1)),
        lambda t: np.sign(sine(t, 4, 1)),
        lambda t: t % 1.7,
        lambda t: 20.0 * (abs(t - 1505) < 0.011),
    ],
)
def test_curves_unlike_any_star_get_no_pulsators_class(shape):
    table = rows([star(lambda t: size * shape(t), teff=teff) for size in (3e3, 1e5) for teff in (np.nan, 4800, 7000)])  # noqa: B023
    assert table[[f"p_{name}" for name in PAPER_CLASSES]].max(axis=None) < 0.5
    assert table["flags"][table.class_name == "unknown"].str.contains("unfamiliar|high_pass|smoothed").all()


def test_a_wave_that_takes_the_flux_below_zero_is_unknown():
    assert rows(star(lambda t: sine(t, 5.5, 6e6) + noise(t, 1e6), teff=5800)).class_name[0] == "unknown"


@pytest.mark.parametrize(("days", "answer"), [(0.4, "unknown"), (1, "unknown"), (3, "quiet")])
def test_a_scrap_of_a_curve_is_unknown(days, answer):
    time_d = times(120, days, gap=False)
    assert rows(curve(time_d, noise(time_d))).class_name[0] == answer


def test_a_clear_curve_outweighs_a_wrong_or_missing_teff():
    table = rows([giant(seed, teff) for seed in range(4) for teff in (3800, 4800, 5800, np.nan)])
    assert set(table.class_name) == {"solar_like"}
    assert ["no_teff" in flags for flags in table["flags"]] == [False, False, False, True] * 4


def test_magnitude_is_no_input():
    bright, faint = giant(1), giant(1)
    bright.meta.mag, faint.meta.mag = 3.0, 16.0
    first, second = rows([bright, faint]).filter(like="p_").drop(columns="bp_rp").to_numpy()
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_flares_and_a_planet_do_not_change_the_class():
    def flares(t):
        return sum(8000 * np.exp(-np.abs(t - start) / 0.03) * (t >= start) for start in (1504.01, 1510.3, 1521.7))

    def planet(t):
        return np.maximum(eclipses(t, 5.3, 12_000, 3.5), -2500)

    for extra in (flares, planet):
        host = giant(2, cadence_s=120)
        host.flux_ppm += extra(host.time_d - host.time_d[0] + 1500)
        table = rows([host, star(extra, 120, 5600), star(lambda t: extra(t) + modes(150, 171, 233, 190)(t), 120, 7500)])  # noqa: B023
        assert table.class_name.tolist() == ["solar_like", "quiet", "delta_scuti"]


def test_teff_tells_hot_pulsators_from_their_cool_twins():
    pressure, gravity = modes(66, 71, 74.5, 81), modes(11, 12.6, 9.8, 13.9, 10.3)
    curves = [
        star(shape, teff=teff)
        for shape in (pressure, gravity)
        for teff in (7100, 22_000 if shape is pressure else 14_000)
    ]
    assert rows(curves).class_name.tolist() == ["delta_scuti", "beta_cephei", "gamma_dor", "spb"]


def test_short_cadence_shows_modes_above_277_microhertz():
    curves = [star(modes(520, 605, 561), 120, 8300), star(modes(2300), 120, 7400), star(modes(3300, 2900), 120, 31_000)]
    assert rows(curves).class_name.tolist() == ["delta_scuti", "roap", "sdbv"]


def test_a_star_with_both_kinds_of_mode_is_a_hybrid():
    table = rows([star(modes(150, 15, 171, 17.3, 233), teff=7300), star(modes(150, 171, 233), teff=7300)])
    assert ["hybrid" in flags for flags in table["flags"]] == [True, False]


def test_a_variation_that_only_the_raw_flux_shows_is_not_quiet():
    row = rows(star(np.zeros_like, raw_ppm=sine(times(), 0.3, 60_000) + noise(times(), 200))).iloc[0]
    assert row.class_name not in ("quiet", "solar_like")
    assert "signal_erased" in row["flags"]


def test_a_ruined_sector_does_not_spoil_the_good_ones():
    ruined = star(lambda t: 3e4 * (np.floor(t / 3.3) % 2))
    row = rows(sectors([giant(0), ruined, giant(1)])).iloc[0]
    assert (row.class_name, row.n_segments) == ("solar_like", 3)
    assert row.probability > 0.95
    assert "segments_disagree" in row["flags"]


@pytest.mark.parametrize("hours", [3, 8, 20])
def test_a_lone_deep_eclipse_is_a_binary(hours):
    assert rows(star(lambda t: np.roll(eclipses(t, 40, 200_000, hours), 250))).class_name[0] == "eclipsing"


def test_a_wide_binary_need_not_eclipse_in_every_sector():
    eclipsing = star(lambda t: np.roll(eclipses(t, 40, 200_000, 12), 250))
    between = [star(np.zeros_like, seed=seed) for seed in range(1, 11)]
    assert rows(sectors([eclipsing, *between, eclipsing])).class_name[0] == "eclipsing"


def test_many_doubtful_sectors_do_not_make_a_certainty():
    by_segment, classes = np.tile([0.5, 0.45, 0.05], (50, 1)), ["quiet", "rotation", "unknown"]
    grouping = Grouping(np.zeros(50, int), np.array([0]), np.full(50, 0.02))
    assert combined(by_segment, np.zeros((50, len(FEATURES.column))), grouping, classes).max() < 0.7


def test_draws_keep_a_clear_class():
    assert rows(giant(3), draws=50).stability[0] == 1


def test_draws_are_of_the_class_that_a_detection_settles():
    """A flattened giant is solar-like only by its detection, and only in the 61% of draws within the limits of Teff."""
    flattened = Flattening("savgol", 1.0)(giant(3))
    flattened.meta.star_id = "TIC 1"
    row = rows(flattened, catalog={"star_id": ["TIC 1"], "teff": [4800], "teff_err": [3200]}, draws=400).iloc[0]
    assert (row.class_name, row.oscillations) == ("solar_like", "detected")
    assert row.stability == pytest.approx(0.61, abs=0.1)


def test_a_spectrum_alone_is_classified():
    spectra = [fliperclass.power_spectrum(c) for c in (giant(4), star(modes(150, 171, 233, 190), teff=7500))]
    spectra.append(replace(spectra[0], psd=np.random.default_rng(0).exponential(300, len(spectra[0].psd))))
    assert rows(spectra).class_name.tolist() == ["solar_like", "delta_scuti", "quiet"]


def test_real_stars_keep_their_classes(shared):
    """A guard against faults between file and answer. The model has seen these stars, so it is no accuracy."""
    labels = pd.read_csv(shared / "stars" / "labels.csv").set_index("star_id")
    files = [*(shared / "stars" / "tess_2min").iterdir(), *sorted((shared / "stars" / "kepler").iterdir())[::20]]
    answers = rows(files, catalog=shared / "stars" / "labels.csv").set_index("star_id").class_name
    clear = labels.loc[answers.index].query("clear")
    clear = clear[clear.index.map(fold_of) > 0]
    assert (answers[clear.index] == clear.label).mean() > 0.96
    assert set(answers[["TIC 261136679", "TIC 425935521", "TIC 265488188"]]) == {"solar_like"}  # π Men, ζ Tuc, γ Pav

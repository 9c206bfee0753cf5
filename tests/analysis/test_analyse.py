"""`fliperclass.analyse`: one star's results, which must be those of its row."""

import subprocess
import sys
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
from curves import curve, eclipses, noise, sine, times

import fliperclass
from fliperclass import simulation
from fliperclass.known import KnownParameters
from fliperclass.metadata import Metadata
from fliperclass.results.columns import SEISMIC_COLUMNS

EXAMPLES = Path(__file__).parents[2] / "examples"


def giant(days=27.4, numax=60):
    rng = np.random.default_rng(3)
    truth = simulation.star_from_numax(numax, rng)
    return truth, simulation.observe(truth, simulation.Observation(days=days, tmag=7), rng).curve


def test_the_analysis_and_the_row_agree():
    truth, seen = giant()
    star, row = fliperclass.analyse(seen, teff=4700), fliperclass.classify(seen, teff=4700).iloc[0]
    assert (row.teff, row.teff_source, row.class_name) == (4700, "given", star.class_name)
    assert star.seismic.numax == pytest.approx(truth.numax, rel=0.08)
    for column in SEISMIC_COLUMNS:
        value = getattr(star.seismic, column.name)
        assert row[column.name] == (value if column.kind is str else pytest.approx(value, rel=1e-6, nan_ok=True))


def test_the_fitted_model_follows_the_spectrum_and_stands_above_its_background():
    truth, seen = giant(days=80)
    star = fliperclass.analyse(seen)
    frequency, psd = star.spectrum.frequency_uhz, star.spectrum.psd
    assert star.spectrum.step_uhz < 1e6 / 86400 / 75  # the resolution of all three sectors
    assert len(star.curve.time_d) > 0.98 * len(seen.time_d)
    near = abs(frequency / truth.numax - 1) < 0.3
    assert np.mean(psd[near] / star.seismic.model(frequency[near])) == pytest.approx(1, abs=0.15)
    assert star.seismic.model([truth.numax]) > 2 * star.seismic.background([truth.numax])


def test_an_uncorrected_giant_is_fitted_and_exported_without_its_drifts(tmp_path):
    truth, seen = giant()
    drifts_ppm = 3000 * ((seen.time_d - seen.time_d[0] + 0.2) % 13.7)
    path = tmp_path / "TIC1.csv"
    np.savetxt(path, np.c_[seen.time_d, seen.flux_ppm + drifts_ppm], delimiter=",", header="time,flux_ppm", comments="")
    fliperclass.export(fliperclass.classify(path, teff=4700), "pbjam", tmp_path / "out", jobs=1)
    star, plain = fliperclass.analyse(path), fliperclass.analyse(seen).spectrum

    def power(frequency_uhz, psd):
        return psd[(frequency_uhz > 0.2 * truth.numax) & (frequency_uhz < 1.3 * truth.numax)].mean()

    true_power, fitted = power(plain.frequency_uhz, plain.psd), star.seismic_spectrum
    assert power(star.spectrum.frequency_uhz, star.spectrum.psd) > 2 * true_power
    assert power(fitted.frequency_uhz, fitted.psd) == pytest.approx(true_power, rel=0.1)
    assert power(*np.load(tmp_path / "out" / "spectra" / "TIC1.npy")) == pytest.approx(true_power, rel=0.1)


def test_a_clean_giant_is_exported_with_its_tallest_modes(shared, tmp_path):
    path = shared / "stars" / "kepler" / "KIC4667909.csv.gz"
    fliperclass.export(fliperclass.classify(path, teff=4900), "pbjam", tmp_path / "out", jobs=1)
    frequency_uhz, psd = np.load(tmp_path / "out" / "spectra" / "KIC4667909.npy")
    plain = fliperclass.power_spectrum(path)
    true_power = plain.psd[abs(plain.frequency_uhz - 136) < 20].mean()
    assert psd[abs(frequency_uhz - 136) < 20].mean() == pytest.approx(true_power, rel=0.05)


def test_a_range_of_numax_limits_the_search():
    _, seen = giant()
    assert fliperclass.analyse(seen, numax_range=(40, 90) * u.uHz).seismic.oscillations == "detected"
    assert not fliperclass.analyse(seen, numax_range=(150, 250)).seismic.numax < 100


def test_the_period_is_the_tables_unless_another_class_is_named():
    time_d = times(gap=False)
    binary = curve(time_d, eclipses(time_d) + np.roll(eclipses(time_d, ppm=20_000), 74) + noise(time_d))
    assert fliperclass.analyse(binary).period == pytest.approx(3.1, rel=0.002)
    assert fliperclass.analyse(binary).period == pytest.approx(fliperclass.classify(binary).period[0])
    assert np.isnan(fliperclass.analyse(binary, class_name="quiet").period)


def test_peaks_are_a_table():
    time_d = times()
    peaks = fliperclass.analyse(curve(time_d, sine(time_d, 150, 3000) + sine(time_d, 201, 900) + noise(time_d))).peaks
    np.testing.assert_allclose(peaks[["frequency", "amplitude"]], [[150, 3000], [201, 900]], rtol=0.02)


def test_the_curve_and_the_fit_need_no_model():
    code = (
        "import fliperclass, fliperclass.models.files as files; files._read = None\n"
        "star = fliperclass.analyse('sim340_000000.fits'); star.curve, star.spectrum, star.peaks\n"
        "print(star.seismic.oscillations)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=EXAMPLES, text=True).strip() == "detected"


def test_the_callers_curve_is_left_as_it_was():
    seen = curve(times(), noise(times()), meta=Metadata(star_id="TIC 1", teff=5000))
    fliperclass.classify(seen, catalog={"star_id": ["TIC 1"], "teff": [7000], "mag": [8]})
    assert seen.meta.teff == 5000
    assert np.isnan(seen.meta.mag)


@pytest.mark.parametrize(
    "options",
    [
        {"teff": 3.7},
        {"teff": [4800, 5000]},
        {"numax_range": (60, 20)},
        {"numax_range": (0, 60)},
        {"numax_range": 40},
        {"numax_range": (10, np.nan)},
        {"numax_range": (5,)},
        {"class_name": "giant"},
    ],
)
def test_wrong_options_are_named(options):
    with pytest.raises(fliperclass.UsageError, match=next(iter(options))):
        fliperclass.analyse(curve(times(), noise(times())), **options)


def test_it_takes_one_usable_star():
    with pytest.raises(fliperclass.UsageError, match="one star"):
        fliperclass.analyse(EXAMPLES)
    with pytest.raises(fliperclass.InputError, match="too short"):
        fliperclass.analyse(curve(times()[:50], noise(times())[:50]))


def test_sectors_need_no_id_unless_their_times_overlap(tmp_path):
    truth, seen = giant(days=82)
    paths = [tmp_path / f"sector{number}.csv" for number in (14, 15, 16)]
    for path, part in zip(paths, np.array_split(np.column_stack([seen.time_d, seen.flux_ppm]), 3), strict=True):
        np.savetxt(path, part, delimiter=",", header="time,flux_ppm", comments="")
    curves = [curve(data.time_d, data.flux_ppm) for data in map(fliperclass.read, paths)]
    for sectors in (paths[::-1], curves):
        star = fliperclass.analyse(sectors)
        assert np.ptp(star.curve.time_d) == pytest.approx(np.ptp(seen.time_d), abs=0.1)
        assert star.seismic.numax == pytest.approx(truth.numax, rel=0.05)
    with pytest.raises(fliperclass.UsageError, match="one star"):
        fliperclass.analyse([seen, curve(seen.time_d, noise(seen.time_d))])


def test_every_undated_sector_of_a_star_is_kept():
    time_d = times() - 1500
    sectors = [curve(time_d, noise(time_d, seed=seed), meta=Metadata(star_id="TIC 1")) for seed in range(3)]
    joined = fliperclass.analyse(sectors).curve
    assert len(joined.time_d) == pytest.approx(3 * len(time_d), rel=0.01)
    assert (np.diff(joined.time_d) > 0).all()


@pytest.mark.parametrize("call", ["analyse", "plot", "power_spectrum"])
def test_a_folder_without_curves_is_explained(call, tmp_path):
    (tmp_path / "README.txt").write_text("Downloaded on Monday")
    with pytest.raises(fliperclass.UsageError, match="none was given"):
        getattr(fliperclass, call)(tmp_path)


def test_the_caller_wins_over_the_catalogue_and_that_over_the_earliest_header():
    headers = [Metadata(mag=9), Metadata(teff=5000, mag=10, radius=2), Metadata(teff=5100)]
    from_headers = KnownParameters.of(headers, {"teff": np.nan, "teff_err": 50})
    assert (from_headers.teff, from_headers.teff_source, from_headers.mag) == (5000, "header", 9)
    assert np.isnan(from_headers.teff_err)
    listed = KnownParameters.of(headers, {"teff": 4900, "teff_err": 50, "radius": 11})
    assert (listed.teff, listed.teff_err, listed.teff_source, listed.radius) == (4900, 50, "catalog", 11)
    assert KnownParameters.of(headers, {"teff": 4900}, 4700).teff == 4700


def test_the_period_follows_a_class_that_is_set_later():
    star = fliperclass.analyse(curve(times(), noise(times()) + sine(times(), 25, 5000)), class_name="quiet")
    assert np.isnan(star.period)
    star.class_name = "gamma_dor"
    assert star.period == pytest.approx(1e6 / 25 / 86400, rel=1e-3)

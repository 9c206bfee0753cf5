import json
import os
import runpy
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from astropy.timeseries import LombScargle
from click.testing import CliRunner
from curves import curve, eclipses, noise, sine, times

import fliperclass
from fliperclass import signal, simulation
from fliperclass.cli import main
from fliperclass.errors import InputError, UsageError
from fliperclass.outputs.exports import pbjam, pysyd
from fliperclass.outputs.exports.series import whole_series
from fliperclass.outputs.exports.target import Target

GIANTS = {"TIC 11": 40.0, "TIC 22": 110.0}
UNKNOWN = dict.fromkeys(("numax", "numax_err", "dnu", "logg", "logg_err", "teff", "teff_err", "bp_rp"), np.nan)


def write_curve(path, time_d, flux_ppm):
    pd.DataFrame({"time_d": time_d, "flux_ppm": flux_ppm}).to_csv(path, index=False)


@pytest.fixture(scope="module")
def stars(tmp_path_factory):
    """Two giants of two sectors each, and a quiet star."""
    folder, rng = tmp_path_factory.mktemp("stars"), np.random.default_rng(3)
    for star_id, numax in GIANTS.items():
        star = simulation.star_from_numax(numax, rng)
        for sector in (1, 2):
            seen = simulation.observe(star, simulation.Observation(tmag=7), rng).curve
            write_curve(folder / f"{star_id.replace(' ', '')}_{sector}.csv", seen.time_d + 27.5 * sector, seen.flux_ppm)
    write_curve(folder / "TIC33_1.csv", times(), noise(times()))
    return folder


def classified(folder):
    return fliperclass.classify(folder, catalog=pd.DataFrame({"star_id": ["TIC 11"], "teff": [4800.0]}), jobs=1)


@pytest.fixture(scope="module")
def results(stars):
    return classified(stars)


def test_pysyd_gets_the_detected_stars_in_the_layout_that_it_reads(results, tmp_path):
    index = fliperclass.export(results, "pysyd", tmp_path, jobs=1)
    assert list(index.star_id) == list(GIANTS)
    assert (tmp_path / "info" / "todo.txt").read_text() == "11\n22\n"
    info = pd.read_csv(tmp_path / "info" / "star_info.csv")
    assert np.isfinite(info.loc[0].astype(float)).all()  # pySYD calls isnan on every cell
    assert list(info.numax) == pytest.approx(list(GIANTS.values()), rel=0.1)

    time_d, flux = np.loadtxt(tmp_path / "data" / "11_LC.txt", comments=None).T
    frequency, power = np.loadtxt(tmp_path / "data" / "11_PS.txt", comments=None).T
    step = frequency[1] - frequency[0]
    assert np.ptp(time_d) > 50
    assert flux.mean() == pytest.approx(1, abs=1e-4)
    assert np.diff(frequency) == pytest.approx(step, rel=1e-6)
    assert power.sum() * step == pytest.approx(np.var(1e6 * flux), rel=0.05)
    oversampling = 1 / (np.ptp(time_d) * 0.0864 * step)
    assert np.ceil(oversampling) == round(oversampling)  # pySYD rounds it up


def test_the_script_calls_pbjam_with_each_star(results, tmp_path, monkeypatch):
    catalog = pd.DataFrame({"star_id": ["TIC 22"], "teff": [4900.0], "bp_rp": [1.11]})
    fliperclass.export(results, "pbjam", tmp_path, catalog=catalog, jobs=1)
    calls = {}

    def star(name, f, s, obs, outpath=None):
        calls[name] = f, s, obs
        (tmp_path / "results" / name).mkdir(parents=True)
        return Mock(peakbag=Mock(result={"ell": [0], "summary": {"freq": [1.0]}}))

    monkeypatch.setitem(sys.modules, "pbjam", Mock(star=star))
    monkeypatch.setitem(sys.modules, "pbjam.modeID", Mock())
    monkeypatch.setattr(sys, "argv", ["run_pbjam.py"])
    runpy.run_path(str(tmp_path / "run_pbjam.py"))
    assert list(calls) == ["TIC11", "TIC22"]
    frequency, power, obs = calls["TIC22"]
    assert frequency.shape == power.shape
    assert frequency[-1] == pytest.approx(277.8, abs=0.3)
    assert obs.keys() == {"numax", "dnu", "teff", "bp_rp"}
    assert all(value > error > 0 for value, error in obs.values())
    assert obs["bp_rp"][0] == 1.11
    assert calls["TIC11"][2]["bp_rp"][0] == pytest.approx(1.33, abs=0.05)


def test_the_command_names_a_star_that_pbjam_cannot_take(results, tmp_path):
    fliperclass.write_table(results, tmp_path / "stars.parquet")
    words = ["export", str(tmp_path / "stars.parquet"), "--to", "PBjam", "-o", str(tmp_path / "run"), "-j", "1"]
    done = CliRunner().invoke(main, words, catch_exceptions=False)
    assert done.exit_code == 1
    assert "Left out TIC 22: PBjam needs a Teff" in done.stderr
    assert list(json.loads((tmp_path / "run" / "obs.json").read_text())) == ["TIC11"]


def test_a_minimum_probability_takes_undetected_stars_too(results, tmp_path):
    index = fliperclass.export(results.assign(p_solar_like=[0.2, 0.9, 0.6]), "pysyd", tmp_path, min_probability=0.5)
    assert list(index.star_id) == ["TIC 22", "TIC 33"]
    assert list(pd.read_csv(tmp_path / "info" / "star_info.csv").numax.isna()) == [False, True]


def test_labels_from_vetting_overrule_the_verdicts(results, tmp_path):
    (tmp_path / "labels.csv").write_text("star_id,label\nTIC 33,solar_like\nTIC 11,eclipsing\nTIC 99,solar_like\n")
    index = fliperclass.export(results, "pysyd", tmp_path / "run", labels=tmp_path / "labels.csv", jobs=1)
    assert list(index.star_id) == ["TIC 33"]


def test_a_star_that_has_lost_a_file_is_left_out_and_not_cut_short(stars, tmp_path):
    results = classified(shutil.copytree(stars, tmp_path / "copy"))
    (tmp_path / "copy" / "TIC11_2.csv").unlink()
    index = fliperclass.export(results, "pysyd", tmp_path / "run", jobs=1)
    assert "TIC11_2.csv" in index.message[0]
    assert (tmp_path / "run" / "info" / "todo.txt").read_text() == "22\n"


def test_a_folder_in_use_is_left_alone(results, tmp_path):
    (tmp_path / "mine.txt").write_text("results of a week")
    with pytest.raises(UsageError, match="already in use"):
        fliperclass.export(results, "pysyd", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"oscillations": "not_detected"}, {}, "nothing to export"),
        ({"files": "gone.csv"}, {}, "no star could be exported"),
        ({}, {"min_probability": 1.5}, "from 0 to 1"),
        ({}, {"min_probability": 0.5, "labels": "labels.csv"}, "not both"),
        ({}, {"to": "diamonds"}, "choose pysyd or pbjam"),
    ],
)
def test_a_refusal_leaves_no_folder(results, tmp_path, change, options, cause):
    with pytest.raises(UsageError, match=cause):
        fliperclass.export(results.assign(**change), **{"to": "pysyd", "output": tmp_path / "run", "jobs": 1} | options)
    assert not (tmp_path / "run").exists()


def test_names_are_distinct_and_fit_for_each_tool():
    ids = ["KIC 2", "TIC 2", "../up", "Vega", "vega", "--help", "π"]
    assert pysyd.names(ids) == ["2", "1", "3", "4", "5", "6", "7"]
    assert pbjam.names(ids) == ["KIC2", "TIC2", "up", "Vega", "vega_2", "help", "star"]


def test_the_spectrum_is_astropys_of_the_curve_without_its_eclipses():
    time_d = times()
    segments = signal.segments(curve(time_d, noise(time_d) + sine(time_d, 80, 200) + eclipses(time_d)))
    series = whole_series(segments, 80.0, pysyd.FINEST_UHZ)
    assert series.curve[1].min() > -2000
    frequency, power = series.spectrum[:, :-10]
    periodogram = LombScargle(series.curve[0] * 0.0864, series.curve[1], fit_mean=False, normalization="psd")
    assert power == pytest.approx(2 * 1800e-6 * periodogram.power(frequency, method="cython"), rel=0.01, abs=0.1)


@pytest.mark.parametrize(("numax", "nyquist", "days"), [(50.0, 277.8, 57), (1000.0, 4166.7, 27)])
def test_the_slowest_cadence_that_holds_the_envelope_is_used(numax, nyquist, days):
    slow, fast = times(), times(120.0) + 30
    segments = [signal.segment(curve(time_d, noise(time_d))) for time_d in (slow, fast)]
    series = whole_series(segments, numax, pbjam.FINEST_UHZ)
    assert series.spectrum[0, -1] == pytest.approx(nyquist, rel=0.002)
    assert np.ptp(series.curve[0]) == pytest.approx(days, abs=1)


def test_a_reflected_envelope_is_refused():
    with pytest.raises(InputError, match="above the Nyquist"):
        whole_series(signal.segments(curve(times(), noise(times()))), 320.0, 0.1)


def test_starting_values_cover_the_catalogues(shared):
    stars = pd.read_csv(shared / "catalogs" / "yu2018_red_giants.csv.gz")[::20]
    dnu, error = np.transpose([Target.from_row(UNKNOWN | {"numax": x, "numax_err": 0.0}).dnu for x in stars.numax_uhz])
    assert np.median(dnu / stars.dnu_uhz) == pytest.approx(1, abs=0.03)
    assert 0.6 < np.mean(abs(dnu - stars.dnu_uhz) < error) < 0.85
    assert Target.from_row(UNKNOWN | {"teff": 5777.0}).bp_rp[0] == pytest.approx(0.82, abs=0.05)  # the Sun's


def test_the_measured_dnu_is_handed_on(results, tmp_path):
    fliperclass.export(results.assign(dnu=[4.321, np.nan, np.nan], dnu_err=0.02), "pysyd", tmp_path, jobs=1)
    measured, typical = pd.read_csv(tmp_path / "info" / "star_info.csv").itertuples()
    assert (measured.dnu, measured.dnu_err) == (4.321, 0.02)
    assert typical.dnu == pytest.approx(0.267 * 110**0.764, rel=0.1)  # Yu et al. 2018
    assert typical.dnu_err > 0.5


def test_no_model_is_needed(results, tmp_path):
    index = fliperclass.export(results.assign(model="mine 1", model_file="gone.npz"), "pysyd", tmp_path, jobs=1)
    assert list(index.name) == ["11", "22"]


@pytest.mark.parametrize("name", [b"caf\xe9.csv", b"back\\slash;.csv"])
@pytest.mark.parametrize("to", ["pysyd", "pbjam"])
def test_odd_file_names_survive(stars, tmp_path, name, to):
    path = shutil.copy(stars / "TIC11_1.csv", tmp_path / os.fsdecode(name))
    fliperclass.write_table(fliperclass.classify(path, jobs=1).assign(teff=4800.0), tmp_path / "stars.csv")
    assert list(fliperclass.export(tmp_path / "stars.csv", to, tmp_path / "run", jobs=1).message) == [""]


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits", "parquet"])
def test_tables_of_the_first_release_are_exported(stars, tmp_path, suffix):
    old = fliperclass.read_results(Path(__file__).parents[2] / "results" / "format-1" / f"stars.{suffix}")[:1]
    old = old.assign(files=str(stars / "TIC11_1.csv"), read_options="", oscillations="detected", numax=40.0)
    assert list(fliperclass.export(old, "pysyd", tmp_path, jobs=1).message) == [""]
    assert pd.read_csv(tmp_path / "info" / "star_info.csv").dnu[0] == pytest.approx(4.47, rel=0.05)


def test_seasons_years_apart_give_a_short_spectrum():
    segments = [signal.segment(curve(time_d, noise(time_d))) for time_d in (times(), times() + 2000)]
    series = whole_series(segments, 50.0, pbjam.FINEST_UHZ)
    assert np.ptp(series.curve[0]) > 2000
    assert series.spectrum.shape[1] < 800

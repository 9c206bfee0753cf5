import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from click.testing import CliRunner

import fliperclass
from fliperclass.cli import main
from fliperclass.simulation import LABELS


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_one_seed_gives_the_same_files_at_any_number_of_jobs(tmp_path):
    for jobs in (1, 2):
        assert run("simulate", "-o", tmp_path / str(jobs), "--noise", "sysnoisy", "--jobs", jobs).exit_code == 0
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    assert dict(pd.read_csv(tmp_path / "1/labels.csv").label.value_counts()) == dict.fromkeys(LABELS, 10)


def test_one_seed_gives_the_same_stars_in_any_observation_and_another_seed_others(tmp_path):
    first = fliperclass.simulate(tmp_path / "a", 13, seed=4)
    again = fliperclass.simulate(tmp_path / "b", 20, seed=4, noise="clean", cadence_s=600, days=12, tmag=7)
    other = fliperclass.simulate(tmp_path / "c", 13, seed=5)
    truths = ["star_id", "subtype", "teff", "numax", "period_d"]
    pd.testing.assert_frame_equal(first[truths], again[truths][:13])
    assert not set(first.star_id) & set(other.star_id)
    assert (first.teff != other.teff).sum() > 11


@pytest.mark.parametrize("noise", ["clean", "noisy", "sysnoisy"])
def test_files_are_standard_fits_and_read_back_as_their_truth(tmp_path, noise):
    for star in fliperclass.simulate(tmp_path, 13, noise=noise, cadence_s=600).itertuples():
        path = tmp_path / f"{star.star_id}.fits"
        curve = fliperclass.read(path)
        with fits.open(path) as file:
            file.verify("exception")
            flux = file[1].data["PDCSAP_FLUX"].astype(float)
        assert curve.flux_ppm.std() == pytest.approx(1e6 * flux.std() / np.median(flux), rel=1e-3)
        assert (curve.meta.star_id, curve.meta.teff, curve.meta.mag) == (star.star_id, star.teff, star.mag)
        assert (curve.raw_ppm is not None) == (noise == "sysnoisy")
        if (star.label, noise) == ("quiet", "noisy"):
            assert curve.flux_ppm.std() == pytest.approx(star.noise_ppm, rel=0.05)


def test_train_classify_and_evaluate_take_the_labels_as_they_are(tmp_path):
    for name, seed in (("learn", 1), ("test", 2)):
        classes = ["--class", "solar_like", "--class", "RR_Lyrae"]
        assert run("simulate", "-o", tmp_path / name, "--stars", 40, *classes, "--seed", seed).exit_code == 0
    learn, test, model, results = (tmp_path / name for name in ("learn", "test", "model.npz", "results.csv"))
    assert run("train", learn, "--labels", learn / "labels.csv", "--method", "paper", "-o", model).exit_code == 0
    assert run("classify", test, "--catalog", test / "labels.csv", "--model", model, "-o", results).exit_code == 0
    assert json.loads(run("evaluate", results, "--labels", test / "labels.csv", "--json").stdout)["accuracy"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--class", "unknown"], "solar_like"),
        (["--stars", 0], "--stars"),
        (["--cadence", 0], "between 1 and 3600"),
        (["--tmag", "nan"], "tmag"),
        (["--days", 1], "200 points"),
        (["--days", 3000, "--cadence", 2], "20,000,000 points"),
    ],
)
def test_a_bad_call_is_refused_before_anything_is_made(tmp_path, options, cause):
    result = run("simulate", "-o", tmp_path / "new", *options)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not (tmp_path / "new").exists()


def test_nothing_of_the_users_is_overwritten(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    for target in (tmp_path, tmp_path / "labels.csv"):
        with pytest.raises(fliperclass.UsageError, match="new or empty folder"):
            fliperclass.simulate(target)
    assert contents(tmp_path) == {"labels.csv": b"mine"}


def test_the_examples_are_classified_as_what_they_are():
    examples = Path(__file__).parents[2] / "examples"
    labels, results = pd.read_csv(examples / "labels.csv"), fliperclass.classify(examples, jobs=1)
    assert list(results.class_name) == list(labels.label)
    assert results.numax[0] == pytest.approx(labels.numax[0], rel=0.1)

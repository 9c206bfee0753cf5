"""The paper's shipped models, and their recipes."""

import numpy as np
import pytest
from click.testing import CliRunner

import fliperclass
from fliperclass.classes import KEPLER_GROUPS, PAPER_CLASSES
from fliperclass.cli import main
from fliperclass.models import model_path
from fliperclass.paper.experiments import on_a_split, transfer
from fliperclass.training import shipped, simulated
from fliperclass.training.sample import Sample
from fliperclass.training.splits import fold_of


@pytest.fixture(scope="module")
def pulsators(shared):
    stars = shipped.kepler_pulsators(shared / "stars", seed=0)
    return Sample(star for star in stars if fold_of(star.star_id))  # fold 0 is for final scores


def test_the_models_have_their_classes_and_stay_small():
    paper, kepler = (fliperclass.load_model(name).description for name in ("paper", "paper-kepler"))
    assert (paper.classes, set(kepler.classes)) == (list(PAPER_CLASSES), set(KEPLER_GROUPS))
    assert paper.training["simulated_stars"] == sum(paper.training["stars"].values())
    assert sum(model_path(name).stat().st_size for name in ("paper", "paper-kepler")) < 8e6


def test_the_forest_matches_the_papers_accuracy_on_kepler_stars(pulsators):
    scores = on_a_split(shipped.in_kepler_groups(pulsators, seed=0), seed=0, jobs=1)
    assert scores["held_out"]["accuracy"] >= 0.99
    assert scores["held_out_without_teff"]["accuracy"] >= 0.96
    assert scores["monte_carlo"]["accuracy"] >= 0.99


def test_simulated_stars_teach_paper_about_real_ones(pulsators):
    scores = transfer(pulsators)["all"]
    assert scores["accuracy"] >= 0.95
    assert scores["classes"]["solar_like"]["recall"] >= 0.98


@pytest.mark.parametrize("model", ["paper", "paper-kepler"])
def test_pi_men_is_solar_like_from_its_spoc_file_alone(shared, model):
    table = fliperclass.classify(next((shared / "stars/tess_2min").glob("*261136679*.fits.gz")), model=model)
    assert table["class_name"].tolist() == ["solar_like"]


def test_a_simulated_sample_does_not_depend_on_the_number_of_processes(monkeypatch):
    monkeypatch.setattr(simulated, "_STARS_PER_TASK", 2)
    one, two = (simulated.simulated_sample({"spb": 3, "lpv": 2}, shipped.PAPER_CONDITIONS, 5, jobs) for jobs in (1, 2))
    np.testing.assert_array_equal(one.rows, two.rows)


def test_one_seed_rebuilds_one_file(tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "PAPER_STARS", {"spb": 4, "lpv": 4})
    files = []
    for seed in ("1", "1", "2"):
        call = ["rebuild", "paper", "-o", str(tmp_path / "paper.npz"), "--seed", seed, "--jobs", "1"]
        assert CliRunner().invoke(main, call, catch_exceptions=False).exit_code == 0
        files.append((tmp_path / "paper.npz").read_bytes())
    assert files[0] == files[1] != files[2]


def test_a_model_of_real_stars_asks_for_them(tmp_path):
    run = CliRunner().invoke(main, ["rebuild", "paper-kepler", "-o", str(tmp_path / "model.npz")])
    assert (run.exit_code, "--stars" in run.stderr) == (2, True)

import json
import re

import pytest
from click.testing import CliRunner

import fliperclass
from fliperclass.cli import main
from fliperclass.evaluation.scores import score_counts
from fliperclass.paper import experiments, published
from fliperclass.training import forest
from fliperclass.training import paper as training


@pytest.fixture
def small(monkeypatch):
    """Ten stars a class and ten trees, so that every step runs in moments."""
    monkeypatch.setattr(published, "SIMULATED_STARS", dict.fromkeys(published.SIMULATED_STARS, 10))
    monkeypatch.setattr(experiments, "KEPLER_SPLITS", 2)
    monkeypatch.setattr(training, "grow", lambda *data, jobs: forest.grow(*data, n_trees=10))


def reproduce(*words):
    return CliRunner().invoke(main, ["reproduce", "--jobs", "1", *map(str, words)], catch_exceptions=False)


def test_the_published_counts_add_up_to_what_the_papers_text_says():
    assert (sum(published.SIMULATED_STARS.values()), sum(published.KEPLER_STARS.values())) == (10_812, 1_442)
    accuracies = [score_counts(t)["accuracy"] for t in (published.TABLE_2, published.TABLE_3, published.TABLE_4)]
    assert accuracies == pytest.approx([0.98, 0.99, 0.96], abs=0.007)


def test_without_real_stars_it_says_what_it_left_out(small, tmp_path):
    assert "Left out" in reproduce("-o", tmp_path).stdout
    page = (tmp_path / "reproduction.md").read_text(encoding="utf-8")
    results = json.loads((tmp_path / "reproduction.json").read_text())
    noisy = results["simulated"]["noisy"]
    assert (results["format"], list(results["simulated"])) == (1, ["clean", "noisy", "sysnoisy"])
    assert (noisy["held_out"]["stars"], noisy["monte_carlo"]["stars"]) == (20, 2000)
    assert f"({noisy['held_out']['right']} of 20) | 98.4% (2,131 of 2,165)" in page
    assert "## Table 3" not in page
    assert [(tmp_path / name).is_file() for name in re.findall(r"\((figure\d\.png)\)", page)] == [True] * 3


def test_real_stars_are_scored_apart_from_the_simulated_ones(small, shared, tmp_path):
    stars, out = tmp_path / "stars", tmp_path / "out"
    for folder, files in {"kepler": "KIC100*", "tess_2min": "*261136679*"}.items():
        (stars / folder).mkdir(parents=True)
        for path in (shared / "stars" / folder).glob(files):
            (stars / folder / path.name).write_bytes(path.read_bytes())
    (stars / "labels.csv").write_bytes((shared / "stars/labels.csv").read_bytes())
    kepler = fliperclass.reproduce(out, stars, jobs=1)["kepler"]
    assert kepler["held_out"]["stars"] - kepler["on_real_stars"]["held_out"]["stars"] == 31 // 5
    page = (out / "reproduction.md").read_text(encoding="utf-8")
    assert "`paper` calls it `solar_like`" in page
    assert "## Table 4" in page


def test_a_users_own_file_is_not_overwritten(tmp_path):
    (tmp_path / "figure1.png").write_text("mine")
    assert reproduce("-o", tmp_path).exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_folder_without_kepler_stars_is_named(tmp_path):
    assert "should hold labels.csv" in reproduce("-o", tmp_path / "out", "--stars", tmp_path).stderr

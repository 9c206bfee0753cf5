import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from toy_stars import segment, toy_curve, toy_sample, write_toy_stars

import fliperclass
from fliperclass.cli import main
from fliperclass.evaluation.text import training_text
from fliperclass.lightcurve import LightCurve
from fliperclass.training.forest import fill_missing
from fliperclass.training.labelled import LabelledStar
from fliperclass.training.paper import classes_given, fit, train_paper
from fliperclass.training.pieces import random_segment, sample_of
from fliperclass.training.sample import Example, Sample
from fliperclass.training.splits import held_out


@pytest.fixture
def labels(tmp_path):
    return write_toy_stars(tmp_path)


def train(labels, *options, output="mine.npz"):
    folder = labels.parent
    call = ["train", folder, "--labels", labels, "-o", folder / output, "--method", "paper", *options]
    return CliRunner().invoke(main, list(map(str, call)), catch_exceptions=False)


def test_too_few_stars_to_hold_any_out_are_too_few_to_score(tmp_path):
    assert "too few stars to score (none could be held out" in train(write_toy_stars(tmp_path, a_class=4)).stdout


def test_a_model_of_a_users_own_classes_gets_new_stars_right(labels, tmp_path_factory):
    run = train(labels)
    assert run.exit_code == 0
    for words in (
        "out-of-bag error",
        "share of splits",
        "Gini decrease",
        "Held-out accuracy: too few stars to score (4 of 4",
    ):
        assert words in run.stdout
    others = write_toy_stars(tmp_path_factory.mktemp("others"), a_class=3, seed=1)
    table = fliperclass.classify(others.parent, catalog=others, model=labels.parent / "mine.npz", jobs=1)
    assert fliperclass.evaluate(table, others)["right"] == 6
    assert table["model"][0].startswith("paper:mine")


def test_options_choose_the_inputs(labels):
    assert train(labels, "--no-teff", "--extra-column", "log_l", "--seed", 3).exit_code == 0
    description = fliperclass.load_model(labels.parent / "mine.npz").description
    assert description.features == ["fp07", "fp7", "fp20", "fp50", "log_l"]
    assert description.training["seed"] == 3


def test_bad_and_unlabelled_stars_are_named_and_the_rest_are_used(labels):
    folder = labels.parent
    (folder / "TIC99.csv").write_bytes((folder / "TIC1.csv").read_bytes())
    (folder / "TIC1.csv").write_text("time_d,flux_ppm\n" + "".join(f"{k / 48},{k % 7 - 3}\n" for k in range(50)))
    with pytest.warns(UserWarning) as caught:
        model = fliperclass.train(folder, labels, method="paper")
    said = " ".join(str(warning.message) for warning in caught)
    assert "TIC 99" in said
    assert "200" in said
    assert model.description.training["stars"] == {"fast": 10, "slow": 9}


@pytest.mark.parametrize(
    ("options", "output", "cause"),
    [
        ((), "labels.csv", "not a model file"),
        ((), "TIC1.csv", "not a model file"),
        ((), "missing/mine.npz", "no folder"),
        (("--base", "survey"), "mine.npz", "needs the method survey"),
        (("--method", "survey", "--base", "paper-kepler"), "mine.npz", "only a survey model"),
        (("--extra-column", "radius"), "mine.npz", "radius"),
        (("--extra-column", "teff"), "mine.npz", "teff"),
        (("--extra-column", "label"), "mine.npz", "label"),
    ],
)
def test_a_wrong_call_is_refused_and_changes_no_file(labels, options, output, cause):
    before = {path: path.read_bytes() for path in labels.parent.iterdir()}
    run = train(labels, *options, output=output)
    assert (run.exit_code, cause in run.stderr) == (2, True), run.stderr
    assert {path: path.read_bytes() for path in labels.parent.iterdir()} == before


def test_labels_of_one_class_or_of_other_stars_are_refused(labels):
    table = pd.read_csv(labels)
    with pytest.raises(fliperclass.UsageError, match="at least two classes"):
        fliperclass.train(labels.parent, table.assign(label="slow"), method="paper")
    with pytest.raises(fliperclass.UsageError, match="ids like 'TIC 1', and the labels like 'KIC 1'"):
        fliperclass.train(labels.parent, table.assign(star_id=table.star_id.str.replace("TIC", "KIC")), method="paper")


def test_labels_in_another_letter_case_are_the_same_class(labels):
    table = pd.read_csv(labels)
    table.loc[4:9, "label"] = table.label.str.upper()
    stars = fliperclass.train(labels.parent, table, method="paper").description.training["stars"]
    assert {name.lower(): count for name, count in stars.items()} == {"fast": 10, "slow": 10}


def test_a_column_of_measurements_is_not_taken_for_classes(labels, monkeypatch):
    monkeypatch.setattr("fliperclass.training.labelled.MAX_CLASSES", 5)
    with pytest.raises(fliperclass.UsageError, match="over 5 different labels"):
        fliperclass.train(labels.parent, pd.read_csv(labels).eval("label = teff"), method="paper")


def test_a_model_cannot_take_the_name_of_a_shipped_one(labels, monkeypatch):
    monkeypatch.chdir(labels.parent)
    with pytest.raises(fliperclass.UsageError, match=r"write to paper\.npz"):
        fliperclass.train(".", labels, "paper", method="paper")


def test_labels_that_a_base_model_lacks_become_classes_with_a_warning(labels):
    with pytest.warns(UserWarning, match="added as new classes: fast, slow"):
        model = fliperclass.train(sorted(labels.parent.glob("TIC*"))[:4], labels, base="survey")
    assert {"fast", "slow", "solar_like"} <= set(model.description.classes)


def test_a_long_curve_gives_one_seeded_piece_of_27_days():
    curve = LightCurve.from_ppm(*toy_curve("slow", np.random.default_rng(0), days=400))
    star = LabelledStar("KIC 1", "slow", 7000, np.empty(0), [curve])
    times = [random_segment(star, seed).curve.time_d for seed in (0, 0, 1)]
    assert np.ptp(times[0]) == pytest.approx(27.4, abs=0.1)
    assert times[0][0] == times[1][0] != times[2][0]
    assert len(sample_of([star], 0)) == 1


def test_a_useless_sector_does_not_cost_a_star():
    time_d, flux = toy_curve("slow", np.random.default_rng(0))
    data = [LightCurve.from_ppm(time_d[:50], flux[:50]), LightCurve.from_ppm(time_d, flux)]
    star = LabelledStar("KIC 1", "slow", 7000, np.empty(0), data)
    assert all(len(random_segment(star, seed).curve.time_d) > 1000 for seed in range(6))


def test_random_labels_score_no_better_than_chance():
    rng = np.random.default_rng(0)
    sample = Sample(Example("ab"[k % 2], segment(rng.uniform(1, 9, 4)), rng.uniform(4e3, 8e3)) for k in range(300))
    scores = train_paper(sample).description.scores
    assert scores["held_out"]["accuracy"] < 0.7
    assert scores["forests"]["fliper+teff"]["out_of_bag_error"] > 0.4


def test_the_split_takes_a_fifth_of_each_class_and_spares_rare_ones():
    labels = np.array(["a"] * 100 + ["b"] * 10 + ["c"] * 2)
    assert sorted(labels[held_out(labels, 0)]) == ["a"] * 20 + ["b"] * 2
    assert (held_out(labels, 0) != held_out(labels, 1)).any()


def test_a_class_whose_stars_have_no_teff_is_still_learnt():
    sample = toy_sample()
    for example in sample.where(label == "solar_like" for label in sample.labels):
        example.teff_k = np.nan
    model = fit(sample)
    assert classes_given(model, Sample([Example("", segment(1e2), 7000)])) == ["solar_like"]
    assert model.description.scores["forests"]["fliper+teff"]["out_of_bag_stars"] == 60


def test_missing_values_come_from_the_stars_own_class():
    rows = np.array([[1.0], [np.nan], [5.0], [np.nan]])
    assert fill_missing(rows, np.array([0, 0, 1, 1]), 0).ravel().tolist() == [1, 1, 5, 5]


def test_two_stars_with_one_bare_name_have_their_own_labels(labels):
    for folder, source in (("a", "TIC1.csv"), ("b", "TIC2.csv")):
        (labels.parent / folder).mkdir()
        (labels.parent / source).rename(labels.parent / folder / "lc.csv")
    own = pd.DataFrame({"star_id": ["a/lc", "b/lc"], "label": ["slow", "fast"]})
    model = fliperclass.train([labels.parent / "a", labels.parent / "b"], own, method="paper")
    assert model.description.training["stars"] == {"slow": 1, "fast": 1}


def test_the_shipped_recipe_does_not_claim_too_few_stars():
    assert training_text(fliperclass.load_model().description).endswith("the accuracy of this recipe.")


def test_classes_of_one_star_train_without_a_held_out_score(labels):
    labels.write_text("star_id,label\nTIC 1,unknown\nTIC 2,rr_lyrae/cepheid\n")
    with pytest.warns(UserWarning, match="without a label"):
        model = fliperclass.train(labels.parent, labels, method="paper")
    assert model.description.features == ["fp07", "fp7", "fp20", "fp50"]
    assert "too few stars to score" in training_text(model.description)

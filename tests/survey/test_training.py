"""`train --method survey`, and the recipe of the shipped model."""

import numpy as np
import pandas as pd
import pytest
from curves import curve, noise, sine, times
from toy_stars import toy_curve, write_toy_stars

import fliperclass
from fliperclass import simulation
from fliperclass.errors import UsageError
from fliperclass.metadata import Metadata
from fliperclass.training.splits import fold_of
from fliperclass.training.survey import recipe, training_set


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")
    return folder, write_toy_stars(folder)


@pytest.fixture(scope="module")
def own_model(toys, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "own.npz"
    fliperclass.train(*toys, path, extra_columns=["log_l"])
    return path


def new_toys():
    rng = np.random.default_rng(99)
    return [curve(*toy_curve(label, rng)) for label in ("slow", "fast") * 10]


def test_a_model_of_ones_own_classes_knows_new_stars(own_model):
    table = fliperclass.classify(new_toys(), model=own_model)
    assert table.class_name.tolist() == ["slow", "fast"] * 10
    assert "no_log_l" in table["flags"][0]
    scores = fliperclass.load_model(own_model).description.scores["held_out"]
    assert (scores["stars"], scores["right"]) == (4, 4)


def test_it_does_not_force_other_stars_into_those_classes(own_model):
    time_d = times()
    rr_lyrae = sum(sine(time_d, 21 * k, 2e5 / k, phase=0) for k in range(1, 7)) + noise(time_d)
    table = fliperclass.classify([curve(time_d, noise(time_d)), curve(time_d, rr_lyrae)], model=own_model)
    assert table.class_name.tolist() == ["unknown", "unknown"]


def test_an_extra_column_tells_classes_apart_that_look_alike():
    rng, names = np.random.default_rng(0), [f"TIC {k}" for k in range(1, 81)]
    curves = [curve(*toy_curve("slow", rng), meta=Metadata(star_id=name)) for name in names]
    labels = pd.DataFrame({"star_id": names, "label": ["dwarf", "giant"] * 40})
    labels["luminosity"] = np.tile([1.0, 60.0], 40) * rng.lognormal(0, 0.3, 80)
    model = fliperclass.train(curves[:60], labels, extra_columns=["luminosity"])
    answers = fliperclass.classify(curves[60:], catalog=labels, model=model).class_name
    assert answers.tolist() == labels.label[60:].tolist()


def test_a_base_model_learns_new_classes_and_keeps_its_own(toys):
    with pytest.warns(UserWarning, match="new classes: fast, slow"):
        model, rng = fliperclass.train(*toys, base="survey"), np.random.default_rng(1)
    assert fliperclass.classify(new_toys(), model=model).class_name.tolist() == ["slow", "fast"] * 10
    stars = [simulation.draw_star(label, rng) for label in simulation.LABELS * 12]
    curves = [simulation.observe(s, simulation.Observation(tmag=s.tmag), rng).curve for s in stars]
    before, after = (fliperclass.classify(curves, model=m).class_name for m in ("survey", model))
    assert (before == after).mean() > 0.94


def test_one_class_is_too_few(toys):
    with pytest.raises(UsageError, match="at least two classes"):
        fliperclass.train(toys[0], pd.read_csv(toys[1]).assign(label="slow"))


def test_the_recipe_learns_and_gives_one_model_at_any_jobs(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(training_set, "SAMPLES", dict.fromkeys(training_set.SAMPLES, 100) | {"simulated": 800})
    monkeypatch.setattr(training_set, "SAMPLES_PER_TASK", 100)
    monkeypatch.setattr(recipe, "_PRETRAINING_EPOCHS", 8)
    monkeypatch.setattr(recipe, "_TRAINING_EPOCHS", 4)
    (tmp_path / "labels.csv").symlink_to(shared / "stars" / "labels.csv")
    kepler = sorted((shared / "stars" / "kepler").iterdir())
    kepler = [path for path in kepler if fold_of(path.name.partition(".")[0].replace("KIC", "KIC "))]
    for path in [*kepler[::240], *sorted((shared / "stars" / "tess_30min").iterdir())[::150]]:
        (tmp_path / path.name).write_bytes(path.read_bytes())
    one, two = (recipe.rebuild_survey(tmp_path, shared / "systematics", 0, jobs) for jobs in (1, 2))
    for name, array in one.to_arrays().items():
        np.testing.assert_array_equal(array, two.to_arrays()[name], err_msg=name)
    unseen = fliperclass.classify(kepler[7::30], catalog=tmp_path / "labels.csv", model=one)
    assert fliperclass.evaluate(unseen, tmp_path / "labels.csv")["accuracy"] > 0.8

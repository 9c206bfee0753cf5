import numpy as np
import pytest
from toy_stars import segment, toy_sample

from fliperclass.models.rules import answers
from fliperclass.training.paper import fit

SOLAR, HOT = segment(1e2), segment(1e5)


@pytest.fixture(scope="module")
def model():
    return fit(toy_sample())


def ask(model, star, teff_k=np.nan, extra=None):
    prediction = model.predict([star], np.array([teff_k]), extra)
    return answers(prediction.probabilities, model.description.classes).class_name[0], prediction.flags[0]


def test_teff_separates_classes_of_equal_power(model):
    assert ask(model, [HOT], 7000) == ("gamma_dor", [])
    assert ask(model, [HOT], 15000) == ("spb", [])


@pytest.mark.parametrize("teff_k", [np.nan, 0.0, -999.0])
def test_a_star_without_teff_goes_to_the_other_forest(model, teff_k):
    assert ask(model, [SOLAR], teff_k) == ("solar_like", ["no_teff"])
    without = fit(toy_sample(), use_teff=False).predict([[HOT]], np.array([7000.0]))
    np.testing.assert_array_equal(model.predict([[HOT]], np.array([teff_k])).probabilities, without.probabilities)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("power", "classes"), [(-5, ["solar_like"]), (0, ["solar_like"]), (1e300, ["gamma_dor", "spb"])]
)
def test_fliper_values_of_any_size_and_sign(model, power, classes):
    assert ask(model, [segment(power)])[0] in classes


def test_segments_weigh_by_observed_time(model):
    solar, hot = model.predict([[SOLAR], [HOT]], np.full(2, np.nan)).probabilities
    both = model.predict([[segment(1e2, observed_d=30), segment(1e5, observed_d=10)]], np.array([np.nan]))
    np.testing.assert_allclose(both.probabilities[0], 0.75 * solar + 0.25 * hot)
    assert both.flags == [["no_teff", "segments_disagree"]]


def test_one_odd_sector_in_ten_changes_nothing(model):
    assert ask(model, [SOLAR] * 9 + [HOT]) == ("solar_like", ["no_teff"])


def test_a_star_does_not_depend_on_its_batch(model):
    stars, teff_k = [[SOLAR], [HOT, SOLAR, HOT], [HOT], [SOLAR, SOLAR]], np.array([4800, np.nan, 15000, 7000])
    together = model.predict(stars, teff_k)
    for k, star in enumerate(stars):
        alone = model.predict([star], teff_k[k : k + 1])
        np.testing.assert_array_equal(alone.probabilities[0], together.probabilities[k])
        assert alone.flags[0] == together.flags[k]
    assert model.predict([], np.empty(0)).probabilities.shape == (0, 3)


def test_stability_falls_as_errors_grow(model):
    assert model.stability([HOT], 7000, np.nan, None, 100) == 1
    unsure = model.stability([HOT], 9000, 5000, None, 200)
    assert 0.3 < unsure < 0.8
    assert model.stability([HOT], 9000, 5000, None, 200) == unsure
    assert model.stability([segment(1e5, error=5)], np.nan, np.nan, None, 200) < 0.9


def test_explanations_name_what_decided(model):
    assert model.explain([HOT], 15000)[0] == "Teff (15,000 K)"
    reasons = model.explain([SOLAR, SOLAR], np.nan)
    assert reasons
    assert all(reason.startswith("the power above") for reason in reasons)
    assert model.explain([segment(-1.0)], np.nan)[0].startswith("the lack of power above")


def test_an_extra_column_is_used_where_known_and_flagged_where_not():
    sample = toy_sample()
    for example in sample:
        example.extra = (3.0 if example.label == "spb" else 1.0,)
    model = fit(sample, extra_columns=["log_l"], use_teff=False)
    assert ask(model, [HOT], 9000, np.array([[3.0]])) == ("spb", [])
    assert ask(model, [HOT], 9000, np.array([[1.0]])) == ("gamma_dor", [])
    assert ask(model, [SOLAR], 9000, np.array([[np.nan]])) == ("solar_like", ["no_log_l"])
    assert model.explain([HOT], 9000, np.array([3.0]))[0] == "log_l (3)"


def test_the_runner_up_needs_some_probability():
    found = answers(np.array([[0.2, 0.5, 0.3], [0, 0, 1], [0.5, 0, 0.5]]), "abc")
    assert (found.class_name, found.second_class) == (["b", "c", "a"], ["c", "", "c"])
    assert found.probability.tolist() == [0.5, 1, 0.5]

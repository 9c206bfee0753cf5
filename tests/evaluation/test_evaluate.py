import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

import fliperclass
from fliperclass.classes import CLASSES, KEPLER_GROUPS
from fliperclass.cli import main
from fliperclass.evaluation.scores import score, wilson_interval
from fliperclass.evaluation.text import evaluation_text


def tables(pairs, classes=CLASSES):
    """A result table and its labels, from (label, answer) pairs."""
    ids = [f"TIC {k + 1}" for k in range(len(pairs))]
    results = pd.DataFrame(
        {
            "star_id": ids,
            "status": ["ok" if answer else "error" for _, answer in pairs],
            "class_name": [answer for _, answer in pairs],
            **{f"p_{name}": 0.0 for name in classes},
        }
    )
    return results, pd.DataFrame({"star_id": ids, "label": [label for label, _ in pairs]})


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1))
def test_scores_agree_with_scikit_learn(pairs):
    labels, answers = zip(*pairs, strict=True)
    names = list("abcd")
    ours = score(labels, answers, names)
    precision, recall, _, _ = precision_recall_fscore_support(labels, answers, labels=names, zero_division=np.nan)
    np.testing.assert_allclose(np.array([c["precision"] for c in ours["classes"].values()], float), precision)
    np.testing.assert_allclose(np.array([c["recall"] for c in ours["classes"].values()], float), recall)
    matrix = [[ours["confusion"].get(label, {}).get(answer, 0) for answer in names] for label in names]
    assert matrix == confusion_matrix(labels, answers, labels=names).tolist()


@pytest.mark.parametrize(("right", "total"), [(0, 10), (1, 1), (97, 100), (361, 361)])
def test_the_interval_agrees_with_scipy(right, total):
    assert wilson_interval(right, total) == pytest.approx(binomtest(right, total).proportion_ci(method="wilson"))


def test_unknown_and_failed_stars_count_as_wrong():
    report = fliperclass.evaluate(*tables([("spb", "spb"), ("spb", "unknown"), ("spb", ""), ("lpv", "spb")]))
    assert (report["stars"], report["right"], report["errors"], report["unknown"]) == (4, 1, 1, 1)
    assert report["classes"]["spb"] == {"stars": 3, "precision": 0.5, "recall": pytest.approx(1 / 3)}
    assert report["confusion"]["spb"] == {"spb": 1, "lpv": 0, "unknown": 1, "error": 1}


def test_a_users_own_labels_match_in_any_letter_case_and_foreign_ones_are_named():
    report = fliperclass.evaluate(*tables([("Giant", "giant"), ("DSCT", "dwarf")], ["giant", "dwarf"]))
    assert report["right"] == 1
    assert "no such class: DSCT" in evaluation_text(report)


def test_a_label_is_right_for_the_group_that_holds_it():
    pairs = [("cepheid", "rr_lyrae/cepheid"), ("sdbv", "delta_scuti/roap/sdbv"), ("spb", "gamma_dor")]
    report = fliperclass.evaluate(*tables([*pairs, ("rotation", "solar_like")], KEPLER_GROUPS))
    assert (report["right"], report["stars"]) == (2, 4)
    assert (report["within_model_classes"]["right"], report["within_model_classes"]["stars"]) == (2, 3)


def test_a_grouped_label_takes_any_of_its_members():
    report = fliperclass.evaluate(*tables([("rr_lyrae/cepheid", "cepheid"), ("rr_lyrae/cepheid", "lpv")]))
    assert (report["right"], report["stars"]) == (1, 2)
    assert "within_model_classes" not in report


def test_ids_match_in_any_spelling_and_the_unmatched_are_counted():
    results, _ = tables([("spb", "spb")] * 3)
    labels = pd.DataFrame({"ID": ["tic001", "TIC 2", "TIC 7", "TIC 8"], "Label": ["spb", "", "spb", "spb"]})
    report = fliperclass.evaluate(results, labels)
    assert (report["stars"], report["unlabelled"], report["labels_without_result"]) == (1, 2, 2)


def test_numax_scatter_is_not_moved_by_outliers_which_are_counted():
    results, labels = tables([("solar_like", "solar_like")] * 2000)
    labels["numax"] = 100.0
    results["numax"] = np.random.default_rng(0).normal(102, 3, 2000)
    results.loc[:9, "numax"], results.loc[10:29, "numax"] = 10, np.nan
    found = fliperclass.evaluate(results, labels)["numax"]
    assert (found["labelled"], found["measured"], found["outliers"]) == (2000, 1980, 10)
    assert (found["offset"], found["scatter"]) == pytest.approx((0.02, 0.03), abs=0.003)


def test_the_command_prints_a_table_or_json(tmp_path):
    results, labels = tables([("spb", "spb"), ("spb", "lpv"), ("lpv", "lpv"), ("lpv", "")])
    results.assign(numax=np.nan).to_csv(tmp_path / "r.csv", index=False)
    labels.assign(numax=50).to_csv(tmp_path / "l.csv", index=False)
    call = ["evaluate", str(tmp_path / "r.csv"), "--labels", str(tmp_path / "l.csv")]
    text = CliRunner().invoke(main, call).stdout
    assert "Accuracy: too few stars to score (2 of 4 right" in text
    assert "1 that failed" in text
    assert "numax: measured for 0 of the 4" in text
    assert json.loads(CliRunner().invoke(main, [*call, "--json"]).stdout, parse_constant=pytest.fail)["accuracy"] == 0.5


def test_tables_that_cannot_be_compared_are_refused():
    results, labels = tables([("spb", "spb")])
    with pytest.raises(fliperclass.UsageError, match=r"not a result of classify.*class_name"):
        fliperclass.evaluate(labels, labels)
    with pytest.raises(fliperclass.UsageError, match="no star"):
        fliperclass.evaluate(results, labels.assign(star_id="KIC 5"))


def test_stars_that_share_a_bare_name_are_not_scored_but_one_stars_files_are():
    results, _ = tables([("spb", "spb")] * 4)
    results["star_id"] = ["lc", "lc", "TIC 1", "TIC 1"]
    with pytest.warns(UserWarning, match="ids: lc"):
        report = fliperclass.evaluate(results, pd.DataFrame({"star_id": ["lc", "TIC 1"], "label": "spb"}))
    assert (report["stars"], report["unlabelled"]) == (2, 2)


def test_periods_are_scored_by_their_kind_and_aliases_are_counted():
    results, labels = tables([("eclipsing", "eclipsing")] * 4 + [("rotation", "rotation")] * 2 + [("spb", "spb")])
    results["period"] = [2.001, 1.0, 2.1, np.nan, 5.3, 10.2, 1.5]
    labels["period_d"] = [2, 2, 2, 2, 5, 5, np.nan]
    labels["rotation_period_d"] = [9] * 4 + [np.nan] * 2 + [9]  # not what is meant for a binary or a pulsator
    report = fliperclass.evaluate(results, labels)
    counts = ("labelled", "measured", "outliers", "halves", "doubles")
    assert [report["orbital_period"][count] for count in counts] == [4, 3, 2, 1, 0]
    assert [report["rotation_period"][count] for count in counts] == [2, 2, 1, 0, 1]
    assert "period" not in report
    assert "2 off by more than 1% (1 at half of it and 0 at twice)" in evaluation_text(report)


def test_dnu_and_state_are_scored_without_any_label():
    results, labels = tables([("", "solar_like")] * 4)
    results["dnu"], results["evolutionary_state"] = [4.0, 4.4, np.nan, 4.0], ["heb", "rgb", "", "rgb"]
    report = fliperclass.evaluate(results, labels[["star_id"]].assign(dnu=4.0, state=["HeB", "heb", "rgb", ""]))
    assert (report["dnu"]["measured"], report["dnu"]["outliers"]) == (3, 1)
    assert report["evolutionary_state"] == {"labelled": 3, "measured": 2, "right": 1}
    assert "Accuracy" not in evaluation_text(report)


@pytest.mark.parametrize(
    ("stars", "headline"),
    [(19, "too few stars to score (19 of 19"), (20, "100.00% (20 of 20; 95% interval 83.89% to 100.00%)")],
)
def test_an_accuracy_needs_enough_stars(stars, headline):
    assert f"Accuracy: {headline}" in evaluation_text(fliperclass.evaluate(*tables([("spb", "spb")] * stars)))

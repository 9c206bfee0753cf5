import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fliperclass.models.forest import LEAF, Forest
from fliperclass.training.forest import flatten, grow, importances, out_of_bag_probabilities


def overlapping(seed, stars=400, inputs=5, classes=4):
    rng = np.random.default_rng(seed)
    targets = np.arange(stars) % classes
    return rng.normal(size=(classes, inputs))[targets] + rng.normal(size=(stars, inputs)), targets


def test_probabilities_equal_scikit_learns_even_on_the_thresholds():
    rows, targets = overlapping(0)
    grown = grow(rows, targets, seed=0, n_trees=30)
    thresholds = np.concatenate([tree.tree_.threshold for tree in grown.estimators_]).astype(np.float32)
    near = np.concatenate([thresholds, np.nextafter(thresholds, np.inf), np.nextafter(thresholds, -np.inf)])
    trial = np.vstack([overlapping(1)[0], np.random.default_rng(0).choice(near, (20_000, 5))])
    np.testing.assert_array_equal(flatten(grown).predict(trial), grown.predict_proba(trial))


def test_equal_stars_with_unlike_labels_make_mixed_leaves():
    rows, targets = overlapping(0, inputs=2)
    grown = grow(rows.round(), targets, seed=0, n_trees=20)
    forest = flatten(grown)
    assert len(forest.votes) > 4
    np.testing.assert_allclose(forest.predict(rows), grown.predict_proba(rows), atol=1e-14)


def test_trees_that_never_split_still_vote():
    grown = grow(np.zeros((10, 2)), np.arange(10) % 2, seed=0, n_trees=5)
    np.testing.assert_allclose(flatten(grown).predict(np.ones((1, 2))), grown.predict_proba(np.ones((1, 2))))
    assert importances(grown, ["a", "b"]) == {}


def test_out_of_bag_votes_equal_scikit_learns():
    rows, targets = overlapping(0)
    grown = grow(rows, targets, seed=0, n_trees=40)
    ours = out_of_bag_probabilities(grown, rows)
    np.testing.assert_allclose(ours, grown.set_params(oob_score=True).fit(rows, targets).oob_decision_function_)


def test_both_importances_find_the_input_that_matters():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 3))
    grown = grow(rows, (rows[:, 1] > 0).astype(int), seed=0, n_trees=40)
    found = importances(grown, ["a", "b", "c"])
    assert [found[name]["gini"] for name in "abc"] == pytest.approx(grown.feature_importances_, abs=1e-4)
    assert sum(found[name]["splits"] for name in "abc") == pytest.approx(1, abs=1e-3)
    assert found["b"]["splits"] > max(found["a"]["splits"], found["c"]["splits"])
    assert found["b"]["splits_std"] > 0


@given(st.permutations([0] * 6 + [1] * 6 + [LEAF] * 15))
def test_any_order_of_nodes_that_loads_ends_in_one_leaf_a_tree(inputs):
    arrays = {
        "f.inputs": np.array(inputs, np.int8),
        "f.thresholds": np.linspace(-1, 1, 12, dtype=np.float32),
        "f.leaves": np.arange(15, dtype=np.uint16) % 2,
        "f.votes": np.eye(2),
    }
    rows = np.array([[-2, 2], [2, -2], [0, 0], [np.nan, np.inf]])
    np.testing.assert_allclose(Forest.from_arrays(arrays, "f", 2, 2).predict(rows).sum(axis=1), 1)

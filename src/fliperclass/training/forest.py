"""Growing the paper's forest with scikit-learn, and taking it out of scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from fliperclass.errors import UsageError
from fliperclass.models.forest import LEAF, Forest
from fliperclass.units import Floats, Integers

N_TREES = 200


def grow(rows: Floats, targets: Integers, seed: int, n_trees: int = N_TREES, jobs: int = 1) -> RandomForestClassifier:
    """The paper's settings: Gini, the root of the number of inputs at a split, and balanced class weights."""
    forest = RandomForestClassifier(
        n_trees, criterion="gini", max_features="sqrt", class_weight="balanced", random_state=seed, n_jobs=jobs
    )
    return forest.fit(rows, targets)


def fill_missing(rows: Floats, targets: Integers, seed: int) -> Floats:
    """Give each unknown input the value of a random star of its class, or of any class if its own has none.

    Dropping such stars could drop a whole class, and marking them would teach that "unknown" is a sign of it.
    """
    rng, filled = np.random.default_rng(seed), rows.copy()
    for values in filled.T:
        known = ~np.isnan(values)
        for target in np.unique(targets[~known]) if known.any() else ():
            own, gaps = known & (targets == target), ~known & (targets == target)
            values[gaps] = rng.choice(values[own if own.any() else known], gaps.sum())
    return filled


def flatten(grown: RandomForestClassifier) -> Forest:
    """The same trees in the order that `Forest` describes."""
    trees = [estimator.tree_ for estimator in grown.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    inputs = np.concatenate([np.where(tree.children_left < 0, LEAF, tree.feature) for tree in trees])
    children = np.concatenate(
        [np.column_stack([tree.children_left, tree.children_right]) + k for tree, k in zip(trees, roots, strict=True)]
    )
    levels = [roots]
    while len(levels[-1]):
        levels.append(children[levels[-1][inputs[levels[-1]] != LEAF]].ravel())
    order = np.concatenate(levels)
    is_leaf = inputs[order] == LEAF
    thresholds = np.concatenate([tree.threshold for tree in trees])[order[~is_leaf]]
    votes, leaves = _distinct(np.concatenate([tree.value[:, 0] for tree in trees])[order[is_leaf]])
    return Forest(inputs[order].astype(np.int8), _round_down(thresholds), leaves, votes)


def out_of_bag_probabilities(grown: RandomForestClassifier, rows: Floats) -> Floats:
    """For each training row, the mean vote of the trees that never saw it; NaN if every tree did."""
    total, single = np.zeros((len(rows), grown.n_classes_)), rows.astype(np.float32)
    for tree, seen in zip(grown.estimators_, grown.estimators_samples_, strict=True):
        unseen = np.bincount(seen, minlength=len(rows)) == 0
        total[unseen] += tree.predict_proba(single[unseen], check_input=False)
    votes = total.sum(axis=1, keepdims=True)
    return total / np.where(votes > 0, votes, np.nan)


def importances(grown: RandomForestClassifier, names: list[str]) -> dict[str, dict[str, Any]]:
    """Each input's share of the splits (the paper's measure) and of the Gini decrease, with their spread over trees."""
    trees = [tree for tree in grown.estimators_ if tree.tree_.node_count > 1]
    if not trees:
        return {}
    counts = np.array([np.bincount(t.tree_.feature[t.tree_.children_left >= 0], minlength=len(names)) for t in trees])
    splits = counts / counts.sum(axis=1, keepdims=True)
    gini = np.array([tree.feature_importances_ for tree in trees])
    measures = {"splits": splits.mean(0), "splits_std": splits.std(0), "gini": gini.mean(0), "gini_std": gini.std(0)}
    return {name: {key: round(float(value[k]), 4) for key, value in measures.items()} for k, name in enumerate(names)}


def _round_down(thresholds: Floats) -> NDArray[np.float32]:
    """A single-precision input is at most a threshold exactly when it is at most the threshold rounded down."""
    single = thresholds.astype(np.float32)
    return np.where(single > thresholds, np.nextafter(single, np.float32(-np.inf)), single)


def _distinct(leaf_votes: Floats) -> tuple[Floats, NDArray[np.uint16]]:
    """A table of votes, and each leaf's row of it. Only stars with equal inputs and unlike labels make a mixed leaf."""
    n_classes = leaf_votes.shape[1]
    leaves, is_mixed = leaf_votes.argmax(axis=1), leaf_votes.max(axis=1) < 1
    mixed, rows = np.unique(leaf_votes[is_mixed], axis=0, return_inverse=True)
    leaves[is_mixed] = n_classes + rows.ravel()
    if leaves.max() > np.iinfo(np.uint16).max:
        raise UsageError("too many stars have equal inputs and different labels; check the labels for repeated curves")
    return np.vstack([np.eye(n_classes), mixed]), leaves.astype(np.uint16)

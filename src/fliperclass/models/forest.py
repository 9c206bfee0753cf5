"""A random forest as four flat arrays, and the loop that walks it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import kernel
from fliperclass.units import Floats

LEAF = -1
MAX_INPUTS = 127
_DTYPES = {"inputs": np.int8, "thresholds": np.float32, "leaves": np.uint16, "votes": np.float64}


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in one breadth-first order.

    The roots come first, and the children of the k-th split are nodes `trees + 2k` and `trees + 2k + 1`. So no
    links are stored, and every node has at most one parent: whatever a file holds, a walk cannot loop.
    """

    inputs: NDArray[np.int8]  # a node: the input that it tests, or LEAF
    thresholds: NDArray[np.float32]  # a split: values up to this one go to the first child
    leaves: NDArray[np.uint16]  # a leaf: its row of `votes`
    votes: Floats  # (distinct leaves, classes)

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]], prefix: str, n_inputs: int, n_classes: int) -> Self:
        """Rebuild a stored forest, checking every index that the kernel will trust."""
        for name, dtype in _DTYPES.items():
            array = arrays[f"{prefix}.{name}"]
            if array.dtype != dtype or array.ndim != (2 if name == "votes" else 1):
                raise ValueError(f"{prefix}.{name} has the wrong type or shape")
        inputs, thresholds, leaves, votes = (arrays[f"{prefix}.{name}"] for name in _DTYPES)
        n_leaves = np.count_nonzero(inputs == LEAF)
        if n_leaves != len(leaves) or len(inputs) != n_leaves + len(thresholds) or n_leaves <= len(thresholds):
            raise ValueError(f"the splits and leaves of {prefix} do not make whole trees")
        if inputs.min() < LEAF or inputs.max() >= n_inputs or leaves.max() >= len(votes):
            raise ValueError(f"{prefix} refers to an input or a leaf that it does not have")
        if votes.shape[1] != n_classes or not (votes >= 0).all() or not np.allclose(votes.sum(axis=1), 1):
            raise ValueError(f"the leaves of {prefix} do not hold probabilities of {n_classes} classes")
        if not np.isfinite(thresholds).all():
            raise ValueError(f"{prefix} has thresholds that are not finite")
        return cls(inputs, thresholds, leaves, votes)

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        return {f"{prefix}.{name}": getattr(self, name) for name in _DTYPES}

    @property
    def n_trees(self) -> int:
        return len(self.leaves) - len(self.thresholds)

    def predict(self, rows: Floats) -> Floats:
        """Class probabilities of (rows, inputs). Inputs are compared in single precision, as scikit-learn does."""
        total = np.zeros((len(rows), self.votes.shape[1]))
        links = self._links
        _walk(np.ascontiguousarray(rows, np.float32), links, links.view(np.float32), self.n_trees, self.votes, total)
        return total / self.n_trees

    def typical_values(self, column: int, count: int) -> Floats:
        """Values that span the range in which the forest tests an input; none if it never does."""
        tested = self.thresholds[self.inputs[self.inputs != LEAF] == column].astype(float)
        return np.quantile(tested, np.linspace(0.02, 0.98, count)) if len(tested) else tested

    @cached_property
    def _links(self) -> NDArray[np.int32]:
        links = np.empty((len(self.inputs), 3), np.int32)
        _link(self.inputs, self.thresholds.view(np.int32), self.leaves, self.n_trees, links)
        return links


@kernel
def _link(
    inputs: NDArray[np.int8],
    threshold_bits: NDArray[np.int32],
    leaves: NDArray[np.uint16],
    n_trees: int,
    links: NDArray[np.int32],
) -> None:
    """Put what a step reads side by side in memory: input, threshold, and first child or row of votes."""
    splits = 0
    for node in range(len(inputs)):
        links[node, 0] = inputs[node]
        if inputs[node] == LEAF:
            links[node, 1] = 0
            links[node, 2] = leaves[node - splits]
        else:
            links[node, 1] = threshold_bits[splits]
            links[node, 2] = n_trees + 2 * splits
            splits += 1


@kernel
def _walk(
    rows: NDArray[np.float32],
    links: NDArray[np.int32],
    thresholds: NDArray[np.float32],
    n_trees: int,
    votes: Floats,
    total: Floats,
) -> None:
    """Take each row down all trees at once, a level at a time.

    The steps of a level do not wait on each other and hold no branch, so the processor overlaps their cache misses.
    """
    walking = np.empty(n_trees, np.uint32)
    reached = np.empty(n_trees + 1, np.uint32)
    for row in range(len(rows)):
        for tree in range(n_trees):
            walking[tree] = tree
        n_walking, n_reached = n_trees, 0
        while n_walking:
            kept = 0
            for k in range(n_walking):
                node = walking[k]
                column, target = links[node, 0], links[node, 2]
                walking[kept] = target + (rows[row, max(column, 0)] > thresholds[node, 1])
                reached[n_reached] = target
                kept += column != LEAF
                n_reached += column == LEAF
            n_walking = kept
        for tree in range(n_trees):
            for label in range(votes.shape[1]):
                total[row, label] += votes[reached[tree], label]

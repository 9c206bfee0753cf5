"""Accuracy, precision, recall and the confusion matrix, as plain values that JSON can hold."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any

from fliperclass.classes import CLASSES

_Z95 = NormalDist().inv_cdf(0.975)


def group_of(label: str, classes: Iterable[str]) -> str:
    """The class that holds a label, as `rr_lyrae/cepheid` holds `Cepheid`; the label itself if none does."""
    members = set(label.casefold().split("/"))
    holders = [name for name in classes if members <= set(name.casefold().split("/"))]
    return label if label in holders or not holders else holders[0]


def in_class_order(names: Iterable[str]) -> list[str]:
    """Distinct names: our classes in their usual order, then a user's own by alphabet, then the non-answers."""
    rank = {name: k for k, name in enumerate(CLASSES)} | {"unknown": len(CLASSES) + 1, "error": len(CLASSES) + 2}
    return sorted(set(names), key=lambda name: (rank.get(name.split("/")[0], len(CLASSES)), name))


def wilson_interval(right: int, total: int) -> list[float]:
    """The 95% score interval of a proportion, which stays honest near 0 and 100%."""
    centre = (right + _Z95**2 / 2) / (total + _Z95**2)
    half = _Z95 * sqrt(right * (total - right) / total + _Z95**2 / 4) / (total + _Z95**2)
    return [0.0 if right == 0 else centre - half, 1.0 if right == total else centre + half]


def score(labels: Sequence[str], answers: Sequence[str], classes: Sequence[str] = ()) -> dict[str, Any]:
    """Score at least one answer. `confusion[label][answer]` counts stars; a ratio of no stars is None.

    The result lists `classes`, in their order, and after them any other name that occurs.
    """
    pairs = Counter(zip(map(str, labels), map(str, answers), strict=True))
    labelled, answered = Counter(map(str, labels)), Counter(map(str, answers))
    names = [*classes, *in_class_order((labelled.keys() | answered.keys()) - set(classes))]
    right = sum(pairs[name, name] for name in names)
    return {
        "stars": len(labels),
        "right": right,
        "accuracy": right / len(labels),
        "accuracy_interval": wilson_interval(right, len(labels)),
        "classes": {
            name: {
                "stars": labelled[name],
                "precision": pairs[name, name] / answered[name] if answered[name] else None,
                "recall": pairs[name, name] / labelled[name] if labelled[name] else None,
            }
            for name in names
        },
        "confusion": {label: {name: pairs[label, name] for name in names} for label in names if labelled[label]},
    }


def score_counts(confusion: Mapping[str, Mapping[str, int]]) -> dict[str, Any]:
    """`score`, from `confusion[label][answer]`."""
    stars = [(label, answer) for label, row in confusion.items() for answer, n in row.items() for _ in range(n)]
    return score([label for label, _ in stars], [answer for _, answer in stars])

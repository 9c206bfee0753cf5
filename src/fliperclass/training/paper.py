"""Training and scoring the paper's method on a sample."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from fliperclass.errors import UsageError
from fliperclass.evaluation.scores import in_class_order, score
from fliperclass.models.forest import MAX_INPUTS
from fliperclass.models.model import Description
from fliperclass.models.paper import TEFF, PaperModel, feature_names, variants
from fliperclass.models.rules import answers
from fliperclass.training.forest import N_TREES, fill_missing, flatten, grow, importances, out_of_bag_probabilities
from fliperclass.training.labelled import check_extra_columns
from fliperclass.training.sample import Sample
from fliperclass.training.splits import held_out, plane
from fliperclass.version import __version__


def train_paper(
    sample: Sample,
    *,
    name: str = "paper-custom",
    extra_columns: Sequence[str] = (),
    use_teff: bool = True,
    seed: int = 0,
    jobs: int = 1,
) -> PaperModel:
    """A model of all the stars, with the held-out scores of a twin that was trained on 80% of them."""
    model = fit(sample, name=name, extra_columns=extra_columns, use_teff=use_teff, seed=seed, jobs=jobs)
    test = held_out(sample.labels, seed)
    if test.any():
        twin = fit(sample.where(~test), extra_columns=extra_columns, use_teff=use_teff, seed=seed, jobs=jobs)
        model.description.scores["held_out"] = score_on(twin, sample.where(test))
        if "teff" in model.description.features:
            model.description.scores["held_out_without_teff"] = score_on(twin, sample.where(test), use_teff=False)
    return model


def fit(
    sample: Sample,
    *,
    name: str = "paper-custom",
    extra_columns: Sequence[str] = (),
    use_teff: bool = True,
    seed: int = 0,
    jobs: int = 1,
) -> PaperModel:
    """Grow a forest for each set of inputs that a star may have, and note their out-of-bag errors and importances."""
    classes, rows = in_class_order(sample.labels), sample.rows
    _check(classes, rows, extra_columns)
    targets = np.array([classes.index(label) for label in sample.labels])
    use_teff = use_teff and bool(np.isfinite(rows[:, TEFF]).any())
    filled, names = fill_missing(rows, targets, seed), feature_names(True, extra_columns)
    forests, notes = {}, {}
    for variant in variants(use_teff, bool(extra_columns)):
        columns = variant.columns(len(extra_columns))
        grown = grow(filled[:, columns], targets, seed, jobs=jobs)
        forests[variant] = flatten(grown)
        votes = out_of_bag_probabilities(grown, filled[:, columns])
        # A filled-in value was drawn with the label in view, so its star must not be scored.
        fair = np.isfinite(votes[:, 0]) & np.isfinite(rows[:, columns]).all(axis=1)
        notes[variant.name] = {
            "out_of_bag_error": float(np.mean(votes[fair].argmax(axis=1) != targets[fair])) if fair.any() else None,
            "out_of_bag_stars": int(fair.sum()),
            "importances": importances(grown, [names[column] for column in columns]),
        }
    counts = Counter(sample.labels)
    training = {
        "stars": {label: counts[label] for label in classes},
        "simulated_stars": sum(example.simulated for example in sample),
        "trees": N_TREES,
        "seed": seed,
    }
    description = Description(
        name=name,
        version=__version__,
        classes=classes,
        features=feature_names(use_teff, extra_columns),
        extra_columns=list(extra_columns),
        training=training,
        scores={"forests": notes},
        plane=plane(sample.labels, sample.teff_k, sample.fliper[:, 0], seed),
    )
    return PaperModel(description, forests)


def classes_given(model: PaperModel, sample: Sample, use_teff: bool = True) -> list[str]:
    rows = sample.rows
    if not use_teff:
        rows[:, TEFF] = np.nan
    return answers(model.probabilities(rows), model.description.classes).class_name


def score_on(model: PaperModel, sample: Sample, use_teff: bool = True) -> dict[str, Any]:
    return score(sample.labels, classes_given(model, sample, use_teff), model.description.classes)


def _check(classes: list[str], rows: np.ndarray, extra_columns: Sequence[str]) -> None:
    if len(classes) < 2:
        raise UsageError(f"training needs stars of at least two classes, and all of these are {classes[0]}")
    if rows.shape[1] > MAX_INPUTS:
        raise UsageError(f"the paper's method takes at most {MAX_INPUTS - TEFF - 1} extra columns")
    check_extra_columns(extra_columns, rows[:, TEFF + 1 :])

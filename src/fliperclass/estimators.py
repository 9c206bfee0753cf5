"""The paper's method as scikit-learn estimators, for pipelines, cross-validation and searches."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import Catalog
from fliperclass.interactive import analyse
from fliperclass.models.paper import TEFF, feature_names, inputs_of
from fliperclass.training.forest import N_TREES, fill_missing, grow
from fliperclass.units import Floats


class FliperFeatures(TransformerMixin, BaseEstimator):
    """Turn a sequence of stars into the paper's inputs: log10 of the four FliPer values and of Teff.

    Each star is a path or an object that `fliperclass.classify` takes, or a list of its sectors' files. A star that
    cannot be measured raises InputError, since every star must give a row.

    Parameters
    ----------
    catalog : path or table, optional
        Gives Teff in K. Without it, Teff comes from the curve, and is NaN where unknown.
    use_teff : bool
        Whether Teff has a column.

    Examples
    --------
    >>> matrix = FliperFeatures(catalog="tic.csv").transform(paths)  # doctest: +SKIP
    """

    def __init__(self, catalog: Any = None, use_teff: bool = True) -> None:
        self.catalog = catalog
        self.use_teff = use_teff

    def fit(self, X: Sequence[Any], y: Any = None) -> Self:
        return self

    def transform(self, X: Sequence[Any]) -> Floats:
        if isinstance(X, str | PathLike) or getattr(X, "ndim", 1) != 1:
            raise UsageError("FliperFeatures takes a flat sequence of light curves or paths, one entry per star")
        catalog = None if self.catalog is None else Catalog.read(self.catalog)
        values = np.array([_measure(star, k, catalog) for k, star in enumerate(X)], float).reshape(-1, TEFF + 1)
        rows = inputs_of(values[:, :TEFF], values[:, TEFF], np.empty((len(values), 0)))
        return rows if self.use_teff else rows[:, :TEFF]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array([f"log_{name}" for name in feature_names(self.use_teff, ())], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = True
        return tags


class FliperClassifier(ClassifierMixin, BaseEstimator):
    """The paper's random forest, for the matrix that `FliperFeatures` makes; more columns may follow its five.

    A row whose fifth column, Teff, is NaN goes to a second forest that was grown without that column.
    After `fit`, `forest_` and `forest_without_teff_` are scikit-learn forests, which predict indices into `classes_`.

    Parameters
    ----------
    n_estimators, random_state, n_jobs
        As in scikit-learn's `RandomForestClassifier`.

    Examples
    --------
    >>> cross_val_score(make_pipeline(FliperFeatures(), FliperClassifier()), paths, labels)  # doctest: +SKIP
    """

    def __init__(self, n_estimators: int = N_TREES, random_state: Any = 0, n_jobs: int | None = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, targets = np.unique(labels, return_inverse=True)
        seed = int(check_random_state(self.random_state).randint(2**31))
        rows, settings = fill_missing(rows, targets, seed), (targets, seed, self.n_estimators, self.n_jobs or 1)
        self.forest_ = grow(rows, *settings)
        self.forest_without_teff_ = grow(np.delete(rows, TEFF, axis=1), *settings) if rows.shape[1] > TEFF else None
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        probabilities = self.forest_.predict_proba(rows)
        if self.forest_without_teff_ is not None and (unknown := np.isnan(rows[:, TEFF])).any():
            probabilities[unknown] = self.forest_without_teff_.predict_proba(np.delete(rows[unknown], TEFF, axis=1))
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @property
    def feature_importances_(self) -> Floats:
        return self.forest_.feature_importances_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _measure(entry: Any, position: int, catalog: Catalog | None) -> list[float]:
    """The FliPer values and Teff that `classify` gives this star."""
    try:
        star = analyse(entry, catalog=catalog)
    except (InputError, UsageError) as error:
        raise type(error)(f"entry {position}: {error}") from error
    return [*star.summary.fliper.values, star.teff]

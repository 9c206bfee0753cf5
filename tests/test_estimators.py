import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from toy_stars import toy_curve, toy_sample, write_toy_stars

import fliperclass
from fliperclass import FliperClassifier, FliperFeatures


@estimator_checks.parametrize_with_checks([FliperClassifier(n_estimators=5)])
def test_the_classifier_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(  # the other checks feed it numeric matrices, not stars
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
    ],
)
def test_the_transformer_passes_the_checks_that_apply(check):
    getattr(estimator_checks, check)("FliperFeatures", FliperFeatures())


def test_a_pipeline_cross_validates_on_paths_and_on_curves(tmp_path):
    labels = write_toy_stars(tmp_path)
    paths, y = [tmp_path / f"TIC{k}.csv" for k in range(1, 21)], pd.read_csv(labels).label
    pipeline = make_pipeline(FliperFeatures(catalog=labels), FliperClassifier(n_estimators=20))
    for stars in (paths, np.array(list(map(str, paths))), [fliperclass.read(path) for path in paths]):
        assert cross_val_score(clone(pipeline), stars, y, cv=2, error_score="raise").tolist() == [1, 1]


def test_features_are_the_logarithms_of_what_classify_reports():
    rng = np.random.default_rng(0)
    curves = [fliperclass.LightCurve(*toy_curve("fast", rng), flux_unit="ppm", teff=teff) for teff in (7000, np.nan)]
    table = fliperclass.classify(curves, model="paper-kepler")
    features = FliperFeatures().set_output(transform="pandas").fit_transform(curves)
    assert list(features) == ["log_fp07", "log_fp7", "log_fp20", "log_fp50", "log_teff"]
    np.testing.assert_allclose(10**features, table[["fp07", "fp7", "fp20", "fp50", "teff"]], rtol=1e-5)
    assert FliperFeatures(use_teff=False).transform(curves).shape == (2, 4)


def test_an_entry_that_is_not_one_good_star_is_named(tmp_path):
    write_toy_stars(tmp_path, a_class=1)
    with pytest.raises(fliperclass.UsageError, match=r"entry 0: one star is needed"):
        FliperFeatures().transform([tmp_path])
    (tmp_path / "empty.fits").touch()
    with pytest.raises(fliperclass.InputError, match=r"entry 1: .*empty.fits"):
        FliperFeatures().transform([tmp_path / "TIC1.csv", tmp_path / "empty.fits"])


def test_rows_without_teff_go_to_the_forest_without_it():
    sample = toy_sample()
    classifier = FliperClassifier(n_estimators=20).fit(sample.rows, sample.labels)
    rows = toy_sample(seed=1).rows
    assert classifier.score(rows, sample.labels) > 0.95
    rows[:, 4] = np.nan
    np.testing.assert_array_equal(
        classifier.predict_proba(rows), classifier.forest_without_teff_.predict_proba(rows[:, :4])
    )

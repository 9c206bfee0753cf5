"""Real inputs that are easy to misread, each against its known answer."""

import pytest

from fliperclass import classify, read


@pytest.fixture(scope="module")
def rows_of(shared):
    return lambda name, **options: classify(shared / "cases" / name, jobs=1, **options)


@pytest.mark.parametrize(
    ("name", "options", "numax_uhz"),
    [
        ("kplr001995859_188_COR_filt_inp.fits", {}, 46),
        ("lightkurve_default_PS.txt", {"flux_unit": "relative"}, 53.5),
        ("past_nyquist_PS.txt.gz", {}, 211),
        ("eleanor_negative_pca.fits.gz", {}, 53.5),
        ("two_rows.txt", {}, 53.5),
    ],
)
def test_a_giant_is_found_at_its_numax(rows_of, name, options, numax_uhz):
    row = rows_of(name, **options).iloc[0]
    assert (row["class_name"], row["oscillations"]) == ("solar_like", "detected")
    assert row["numax"] == pytest.approx(numax_uhz, rel=0.1)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("folded_to_fits.fits.gz", "folded"),
        ("lightkurve_default_PS.txt", "relative"),
        ("units/b_counts_minus_median.csv.gz", "counts less their median"),
        ("units/c_magnitudes.csv.gz", "counts or mag"),
        ("units/h_binary_percent.csv.gz", "percent"),
    ],
)
def test_a_refusal_names_the_true_cause(rows_of, name, cause):
    row = rows_of(name).iloc[0]
    assert row["status"] == "error"
    assert cause in row["message"]


@pytest.mark.parametrize(
    ("name", "unit", "reference"), [("c_magnitudes", "mag", "a_giant"), ("h_binary_percent", "percent", "g_binary")]
)
def test_the_unit_that_was_asked_for_gives_the_reference(shared, name, unit, reference):
    ours, theirs = (read(shared / f"cases/units/{n}.csv.gz", flux_unit=u) for n, u in ((name, unit), (reference, None)))
    assert ours.flux_ppm.std() == pytest.approx(theirs.flux_ppm.std(), rel=1e-3)


def test_columns_flags_and_cadences(shared):
    cases = shared / "cases"
    assert read(cases / "k2sff_topcat_export.txt", flux_column="FCOR").meta.flux_column == "FCOR"
    assert read(cases / "eleanor_negative_pca.fits.gz").meta.flux_column == "CORR_FLUX"
    assert len(read(cases / "tglc_saturated.fits.gz").time_d) == 1267
    assert read(cases / "past_nyquist_PS.txt.gz").nyquist_uhz == pytest.approx(4167, abs=1)


def test_a_cadence_in_two_names_does_not_merge_their_stars(rows_of):
    assert rows_of("false_id")["class_name"].tolist() == ["delta_scuti", "solar_like"]


def test_sectors_centred_on_zero_are_all_used(rows_of):
    assert rows_of("centred_times")["n_segments"].tolist() == [4]


def test_of_two_files_of_one_name_only_the_listed_one_gets_the_teff(rows_of, shared):
    rows = rows_of("same_name", catalog=shared / "cases" / "same_name_catalog.csv")
    assert rows.set_index("star_id")["teff"].fillna(0).to_dict() == {"A/lc": 4712, "B/lc": 0}

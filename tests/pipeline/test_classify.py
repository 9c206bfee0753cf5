import io
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits

import fliperclass
from fliperclass import pipeline, seismology
from fliperclass.models import load_model
from fliperclass.pipeline import grouping
from fliperclass.results import files_of, read_results
from fliperclass.results.columns import classes_in


def table_of(result):
    return pd.read_csv(io.BytesIO(result.stdout_bytes), keep_default_na=False, na_values={"teff": [""]})


def test_a_row_says_what_the_file_holds(star, tmp_path):
    path = star(tmp_path / "a.fits", 30, sector=4)
    (row,) = fliperclass.classify(path).to_dict("records")
    time, flux = (fits.getdata(path)[name].astype(float) for name in ("TIME", "PDCSAP_FLUX"))
    exact = {"star_id": "TIC 30", "files": str(path), "sectors": "4", "status": "ok", "message": "", "teff": 6000}
    exact |= {"teff_source": "header", "mag": 7.5, "flux_column": "PDCSAP_FLUX", "n_points": 1300, "n_segments": 1}
    assert {name: row[name] for name in exact} == exact
    assert (row["ra"], row["dec"]) == (84.291188, -80.469119)
    assert row["rms_ppm"] == pytest.approx(1e6 * np.std(flux / np.median(flux)), rel=1e-4)
    assert (row["span_d"], row["cadence_s"]) == pytest.approx((np.ptp(time), 1800))
    assert (row["peak_frequency"], row["peak_amplitude"]) == pytest.approx((1.7e6 / 86400, 3000), rel=0.01)
    chances = {name: row[f"p_{name}"] for name in classes_in(row)}
    assert sum(chances.values()) == pytest.approx(1, abs=1e-6)
    assert row["probability"] == chances[row["class_name"]] == max(chances.values())


@pytest.mark.parametrize("suffix", [".csv", ".ecsv", ".parquet", ".fits"])
def test_the_command_and_python_give_one_table(classify, survey, tmp_path, suffix):
    result = classify(survey, "-o", tmp_path / f"out{suffix}")
    assert (result.exit_code, result.stdout) == (1, "")
    pd.testing.assert_frame_equal(read_results(tmp_path / f"out{suffix}"), fliperclass.classify(survey), rtol=1e-14)
    assert [path.name for path in tmp_path.iterdir()] == [f"out{suffix}"]


@pytest.mark.parametrize("jobs", [2, 3])
def test_jobs_and_batches_change_nothing(classify, survey, undisturbed, small_batches, jobs):
    assert classify(survey, "--jobs", jobs).stdout_bytes == undisturbed


def test_sectors_in_other_folders_join_their_star(classify, survey):
    result = classify(survey)
    table = table_of(result).set_index("star_id")
    assert len(table) == 61 and table.index.is_unique
    assert table.sectors[["TIC 5", "TIC 10", "TIC 11"]].tolist() == ["1;2", "1;2", "1"]
    assert table.files["TIC 10"] == f"{survey}/s1/star10_lc.fits;{survey}/s2/star10_lc.fits"
    assert "Classified 60 of 61 stars" in result.stderr and "not light curves: 1" in result.stderr
    assert "cut.fits" in result.stderr
    assert len(table_of(classify(survey, "--per-file"))) == 73


def test_rows_follow_the_order_given_and_a_file_counts_once(star, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [star(tmp_path / f"{tic}.fits", tic) for tic in (3, 1, 2)]
    table = fliperclass.classify([*paths, "1.fits", tmp_path], per_file=True)
    assert table.star_id.tolist() == ["TIC 3", "TIC 1", "TIC 2"]


def test_the_order_of_a_stars_files_changes_nothing(survey):
    paths = [survey / "s1" / "TIC5.fits", survey / "s2" / "TIC5.fits"]
    pd.testing.assert_frame_equal(fliperclass.classify(paths), fliperclass.classify(paths[::-1]))


def test_each_file_is_read_once_unless_only_headers_join_them(survey, monkeypatch):
    reads, read_file = [], grouping.read_file
    monkeypatch.setattr(grouping, "read_file", lambda path, *a, **k: reads.append(path) or read_file(path, *a, **k))
    fliperclass.classify(survey)
    twice = {os.path.basename(path) for path in reads if reads.count(path) > 1}  # noqa: PTH119
    assert twice == {f"star{tic}_lc.fits" for tic in range(10, 61, 10)}


def test_headers_overrule_names(star, tmp_path):
    for name, tic, sector in [("TIC1_a", 1, 1), ("TIC1_b", 2, 2), ("TIC2", 2, 1)]:
        star(tmp_path / f"{name}.fits", tic, sector)
    table = fliperclass.classify(tmp_path)
    assert table[["star_id", "sectors"]].values.tolist() == [["TIC 1", "1"], ["TIC 2", "1;2"]]
    assert [(one.star_id, len(one.data)) for one in pipeline.stars(tmp_path)] == [("TIC 1", 1), ("TIC 2", 2)]


def write_text(path, seed=0):
    path.parent.mkdir(exist_ok=True)
    columns = np.c_[np.arange(1300) / 48, np.random.default_rng(seed).normal(0, 100, 1300)]
    np.savetxt(path, columns, delimiter=",", header="time_d,flux_ppm", comments="")
    return path


def test_a_bare_name_merges_nothing(tmp_path):
    table = fliperclass.classify([write_text(tmp_path / folder / "lc.csv") for folder in "ab"])
    assert table.star_id.tolist() == ["a/lc", "b/lc"]
    assert all("no_teff" in flags.split(";") for flags in table["flags"])


@pytest.mark.parametrize("name", ["TIC7_s2.fits", "unnamed.fits"])
def test_a_bad_file_of_a_good_star_is_flagged(classify, star, tmp_path, name):
    star(tmp_path / "TIC7_s1.fits", 7)
    star(tmp_path / name, 7, sector=2, points=150)
    result = classify(tmp_path)
    (row,) = table_of(result).to_dict("records")
    assert (result.exit_code, row["status"], row["sectors"], row["n_points"]) == (1, "ok", 1, 1300)
    assert "file_failed" in row["flags"] and name in row["message"] and "200" in row["message"]


def test_short_curves_are_flagged(star, tmp_path):
    table = fliperclass.classify([star(tmp_path / f"{n}.fits", n, points=n) for n in (470, 490)])
    assert ["short" in flags.split(";") for flags in table["flags"]] == [True, False]


def test_mixed_cadences_years_apart(star, tmp_path):
    paths = [star(tmp_path / "a.fits", 9), star(tmp_path / "b.fits", 9, sector=30, points=3900, cadence_s=600)]
    (row,) = fliperclass.classify(paths).itertuples()
    assert (row.n_points, row.n_segments, round(row.cadence_s), round(row.span_d)) == (5200, 2, 600, 54)


def test_the_catalogue_overrides_headers_and_is_skipped(classify, star, tmp_path):
    for tic in (1, 2):
        star(tmp_path / f"{tic}.fits", tic)
    (tmp_path / "tic.csv").write_text("tic,teff,teff_err,mag,numax\n1,4800,50,9.5,33\n2,,,,\n")
    result = classify(*sorted(tmp_path.iterdir()), "--catalog", tmp_path / "tic.csv")  # as the shell expands *
    assert table_of(result)[["teff", "teff_source", "mag"]].values.tolist() == [
        [4800, "catalog", 9.5],
        [6000, "header", 7.5],
    ]
    assert result.exit_code == 0 and "not light curves: 1" in result.stderr and "Warning" not in result.stderr


def test_a_temperature_that_came_with_a_download_is_the_catalogues(survey):
    curve = fliperclass.read(survey / "s1" / "TIC1.fits")
    curve.meta.teff_source = "catalog"
    assert fliperclass.classify(curve).teff_source.tolist() == ["catalog"]


def test_a_catalogue_that_matches_nothing_is_reported(classify, star, tmp_path):
    (tmp_path / "kic.csv").write_text("kic,teff\n1,4800\n")
    result = classify(star(tmp_path / "a.fits", 1), "--catalog", tmp_path / "kic.csv")
    assert result.exit_code == 0 and "Warning: kic.csv lists none of these stars" in result.stderr


def test_earlier_results_among_the_inputs_are_skipped(classify, star, tmp_path):
    star(tmp_path / "a.fits", 1)
    for earlier, name in enumerate(["out.csv", "out.ecsv", "out.parquet", "out.fits", "out.fits"]):
        result = classify(tmp_path, "-o", tmp_path / name)
        assert (result.exit_code, len(read_results(tmp_path / name))) == (0, 1)
        assert earlier == 0 or f"not light curves: {earlier}" in result.stderr


@pytest.mark.parametrize("target", ["a.fits", "link.fits", "tic.csv", "notes.csv", "list.csv"])
def test_an_input_is_never_overwritten(classify, star, tmp_path, target):
    star(tmp_path / "in" / "a.fits", 1)
    (tmp_path / "link.fits").symlink_to(tmp_path / "in" / "a.fits")
    (tmp_path / "tic.csv").write_text("tic,teff\n1,4800\n")
    (tmp_path / "in" / "notes.csv").write_text("my,own\nnotes,here\n")
    (tmp_path / "list.csv").write_text(f"{tmp_path}/in\n")
    output = next(tmp_path.rglob(target))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    result = classify(f"@{tmp_path}/list.csv", "--catalog", tmp_path / "tic.csv", "-o", output)
    assert result.exit_code == 2 and "overwritten" in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.fits"], "missing.fits"),
        (["docs", "-o", "out.csv"], "no light curve"),
        (["a.fits", "-o", "out.xlsx"], ".parquet"),
        (["a.fits", "-o", "nowhere/out.csv"], "no folder"),
        (["a.fits", "--model", "none"], "no such model"),
        (["a.fits", "--catalog", "none.csv"], "none.csv"),
        (["a.fits", "--flux-unit", "furlong"], "furlong"),
        (["a.fits", "--draws", "1000000000"], "draws"),
        (["a.fits", "--jobs", "0"], "--jobs"),
    ],
)
def test_a_wrong_call_exits_with_2_and_leaves_nothing(classify, star, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    star(tmp_path / "a.fits", 1)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "README.md").write_text("# Nothing here\n")
    result = classify(*words)
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.fits", "docs"]


def test_a_named_file_is_never_skipped(classify, survey):
    result = classify(survey / "README.md", survey / "s1" / "TIC1.fits")
    assert (result.exit_code, table_of(result).status.tolist()) == (1, ["error", "ok"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_awkward_file_names(tmp_path):
    names = ["=cmd", "a;b", 'c,"d"\n', "π", os.fsdecode(b"caf\xe9")]
    paths = [write_text(tmp_path / f"{name}.csv") for name in names]
    (tmp_path / os.fsdecode(b"\xff.fits")).touch()
    table = fliperclass.classify([*paths, tmp_path], output=tmp_path / "out.fits")
    assert table.status.tolist() == ["ok"] * 5 + ["error"]
    assert [files_of(row) for row in table.to_dict("records")[:5]] == [[str(path)] for path in paths]


@pytest.mark.parametrize("step", ["read", "measure", "predict"])
def test_an_unexpected_fault_costs_one_row(star, tmp_path, monkeypatch, step):
    paths = [star(tmp_path / f"TIC{tic}.fits", tic, teff=6000.0 + tic) for tic in (1, 2, 3)]
    expected = fliperclass.classify(paths)
    owner, name, is_second = {
        "read": (grouping, "read_file", lambda path, *_: path.endswith("TIC2.fits")),
        "measure": (seismology, "detect", lambda _, teff, *__: teff == 6002),
        "predict": (type(load_model()), "predict", lambda _, stars, teff, *__: 6002 in teff),
    }[step]
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: 1 / 0 if is_second(*a) else original(*a, **k))
    table = fliperclass.classify(paths)
    pd.testing.assert_frame_equal(table.drop(1), expected.drop(1))
    assert (table.star_id[1], table.status[1], table.class_name[1]) == ("TIC 2", "error", "")
    assert "TIC2.fits" in table.message[1] and "ZeroDivisionError" in table.message[1]


def test_draws_fill_stability(survey):
    paths = sorted(survey.glob("s1/TIC1?.fits"))
    drawn, plain = (fliperclass.classify(paths, draws=draws) for draws in (20, 0))
    assert drawn.stability.between(0, 1).all() and plain.stability.isna().all()
    pd.testing.assert_frame_equal(drawn.drop(columns="stability"), plain.drop(columns="stability"))


def test_objects_mix_with_paths_and_are_left_as_they_were(survey):
    path = survey / "s1" / "TIC5.fits"
    curve = fliperclass.read(path)
    catalog = pd.DataFrame({"tic": [5], "teff": [4500.0]})
    from_file, from_object = (fliperclass.classify(one, catalog=catalog).drop(columns="files") for one in (path, curve))
    pd.testing.assert_frame_equal(from_file, from_object)
    assert (curve.meta.teff, from_object.teff[0]) == (6000, 4500)
    arrays, empty = (curve.time_d, 1 + 1e-6 * curve.flux_ppm), (curve.time_d, curve.time_d * np.nan)
    table = fliperclass.classify([arrays, survey / "s2" / "TIC5.fits", empty, curve, arrays])
    assert table[["star_id", "status", "sectors"]].values.tolist() == [
        ["curve 1", "ok", ""],
        ["TIC 5", "ok", "1;2"],
        ["curve 2", "error", ""],
        ["curve 4", "ok", ""],
    ]


def test_a_row_can_be_made_again_from_the_table_alone(classify, star, tmp_path):
    path = star(tmp_path / "in" / "a.fits", 30)
    (tmp_path / "tic.csv").write_text("tic,teff,teff_err,mag\n30,4800,50,9.5\n")
    model = shutil.copy(fliperclass.models.model_path("paper-kepler"), tmp_path / "mine.npz")
    given = {"catalog": tmp_path / "tic.csv", "model": model, "flux_column": "SAP_FLUX"}
    (row,) = fliperclass.classify(path, **given).to_dict("records")
    assert row["peak_amplitude"] == pytest.approx(6000, rel=0.01)
    for found in (next(pipeline.inspect(path, **given)), pipeline.reinspect(row)):
        pd.testing.assert_series_equal(pd.Series(found.row).drop("model_file"), pd.Series(row).drop("model_file"))
        assert len(found.analysis.data) == len(found.analysis.segments) == len(found.analysis.features) == 1
    path.unlink()
    assert "a.fits" in pipeline.reinspect(row).row["message"]


@pytest.mark.parametrize("star_id", ["mean", "NA", "1e5"])
def test_a_row_is_read_again_whatever_its_id(star, tmp_path, star_id):
    (row,) = fliperclass.classify(star(tmp_path / "a.fits", 30)).to_dict("records")
    found = pipeline.reinspect(row | {"star_id": star_id, "teff": 4800.0, "teff_source": "catalog"}).row
    assert (found["star_id"], found["status"], found["teff"]) == (star_id, "ok", 4800)


def test_one_file_loads_no_heavy_library_and_a_redirection_is_no_input(star, tmp_path):
    star(tmp_path / "a.fits", 1)
    with (tmp_path / "out.csv").open("w") as out:
        command = [sys.executable, "-X", "importtime", "-m", "fliperclass", "classify", tmp_path]
        log = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numba" in imported
    assert not imported & {"pandas", "astropy", "sklearn", "matplotlib", "fsspec", "tqdm", "distributed"}
    assert len(read_results(tmp_path / "out.csv")) == 1


@pytest.mark.parametrize("model", [None, "paper-kepler"])
def test_pi_men_is_solar_like(shared, model):
    files, labels = str(shared / "stars" / "tess_2min" / "*261136679*"), shared / "stars" / "labels.csv"
    (row,) = fliperclass.classify(files, catalog=labels, model=model).itertuples()
    assert (row.star_id, row.class_name, row.teff_source) == ("TIC 261136679", "solar_like", "catalog")

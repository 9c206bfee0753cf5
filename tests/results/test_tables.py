import csv
import io
import math
import os
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.io import fits
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from fliperclass import UsageError
from fliperclass.atomic import CACHED, replacing
from fliperclass.results import files_of, frames, is_result_table, read_results, write_table, writing
from fliperclass.results.batches import batch_of, rounded
from fliperclass.results.columns import COLUMNS, FLAGS, MISSING, result_columns
from fliperclass.results.records import join_files
from fliperclass.results.terminal import readable_lines

SUFFIXES = [".csv", ".ecsv", ".parquet", ".fits"]
LAYOUT = tuple(result_columns(["solar_like", "rr_lyrae/cepheid"], ["radius"]))
AWKWARD = [
    "=1+1",
    "+x",
    "-x",
    "@x",
    "#x",
    "'x",
    "''",
    " x",
    "\tx",
    'a"b,c',
    "a\nb",
    "π Men",
    "50%41",
    "NA",
    "nan",
    "007",
]


def row_of(**values):
    return {column.name: MISSING[column.kind] for column in LAYOUT} | values


def as_arrow(rows):
    return pa.Table.from_batches([batch_of(rows, LAYOUT)])


def as_frame(rows):
    return frames.as_frame([as_arrow(rows)])


def sample():
    good = row_of(
        star_id="5707485527450614656", status="ok", class_name="solar_like", dec=-80.46912, fp07=-1e-3, n_points=7
    )
    return as_frame([good, *(row_of(star_id=text, message=text, status="error") for text in AWKWARD)])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gives_the_table_back(tmp_path, suffix):
    table = sample()
    assert table.star_id.tolist() == ["5707485527450614656", *AWKWARD]
    write_table(table, tmp_path / f"out{suffix}")
    pd.testing.assert_frame_equal(read_results(tmp_path / f"out{suffix}"), table, check_exact=True)
    assert is_result_table(tmp_path / f"out{suffix}")


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("n_rows", [0, 100, 350])
def test_tables_of_several_chunks_and_of_none(tmp_path, monkeypatch, suffix, n_rows):
    monkeypatch.setattr(writing, "PART_ROWS", 100)
    table = as_frame([row_of(star_id="x" * n + "y", status="ok", teff=float(n)) for n in range(n_rows)])
    write_table(table, tmp_path / f"out{suffix}")
    again = read_results(tmp_path / f"out{suffix}")
    assert again.teff.tolist() == list(range(n_rows))
    assert again.star_id.tolist() == table.star_id.tolist()


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1), st.sampled_from([".csv", ".parquet"])
)
def test_any_text_survives(text, suffix):
    with tempfile.TemporaryDirectory() as folder:
        write_table(as_frame([row_of(star_id=text, status="ok")]), Path(folder, f"out{suffix}"))
        assert read_results(Path(folder, f"out{suffix}")).star_id.tolist() == [text]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_that_a_user_has_worked_on_is_written_whole(tmp_path, suffix):
    own = {"epoch": [2459000.123456789, math.nan], "gaia": [5707485527450614656, -7], "note": ["banana", None]}
    table = pd.DataFrame({"star_id": ["nan", "b"], "class_name": ["spb", None], "n_points": [1300.0, math.nan]} | own)
    write_table(table, tmp_path / f"out{suffix}")
    first, second = read_results(tmp_path / f"out{suffix}").to_dict("records")
    assert [first[name] for name in table] == ["nan", "spb", 1300, *(values[0] for values in own.values())]
    assert (second["class_name"], second["gaia"]) == ("", -7) and pd.isna([second["n_points"], second["epoch"]]).all()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_format_1_can_still_be_read(suffix):
    good, bad = read_results(Path(__file__).parent / "format-1" / f"stars{suffix}").to_dict("records")
    expected = {"star_id": "=π Men", "class_name": "solar_like", "p_solar_like": 0.75, "numax": 2599.5, "n_points": 7}
    assert {name: good[name] for name in expected} == expected and files_of(good) == ["/a;b.fits", "/c.fits"]
    assert (bad["status"], bad["message"], bad["flags"]) == ("error", 'd.fits: is "empty", 100%', "")
    assert pd.isna([bad["n_points"], bad["numax"]]).all()


def test_a_spreadsheet_sees_text_as_text_and_numbers_as_numbers(tmp_path):
    write_table(sample(), tmp_path / "out.csv")
    first, *others = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))
    assert (first["dec"], first["fp07"], first["n_points"], first["teff"]) == ("-80.46912", "-0.001", "7", "")
    assert not any(row[name][0] in "=+-@\t\r" for row in others for name in ("star_id", "message"))


@pytest.mark.parametrize("suffix", [".ecsv", ".fits"])
def test_astropy_reads_values_units_and_meanings(tmp_path, suffix):
    write_table(sample(), tmp_path / f"out{suffix}")
    with warnings.catch_warnings(action="error"):
        table = Table.read(tmp_path / f"out{suffix}")
    assert len(table) == 1 + len(AWKWARD)
    assert (table["dec"][0], table["n_points"][0], table["dec"].unit, table["numax"].unit) == (
        -80.46912,
        7,
        "deg",
        "uHz",
    )
    assert table["n_points"].mask[1]
    if suffix == ".fits":
        with fits.open(tmp_path / "out.fits") as hdus:
            hdus.verify("exception")
    else:
        assert table["teff"].description == COLUMNS["teff"].meaning


def test_parquet_carries_units(tmp_path):
    write_table(sample(), tmp_path / "out.parquet")
    assert parquet.read_schema(tmp_path / "out.parquet").field("numax").metadata[b"unit"] == b"uHz"


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_a_newer_format_is_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(writing, "FORMAT", 2)
    write_table(sample(), tmp_path / f"out{suffix}")
    with pytest.raises(UsageError, match="upgrade"):
        read_results(tmp_path / f"out{suffix}")


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("content", [b"", b"time,flux\n1,2\n", b"\xff\x00\x81" * 999])
def test_other_files_are_refused_by_name(tmp_path, suffix, content):
    (path := tmp_path / f"other{suffix}").write_bytes(content)
    assert not is_result_table(path)
    with pytest.raises(UsageError, match=f"other{suffix}"):
        read_results(path)


@pytest.mark.parametrize("row", ["TIC 1;solar_like;0,75;fine", "TIC 1;solar_like;0.75;fine"])
def test_a_table_saved_again_by_a_spreadsheet(tmp_path, row):
    (tmp_path / "out.csv").write_text(f"\ufeffstar_id;class_name;probability;my note\r\n{row}\r\n;;;\r\n")
    (found,) = read_results(tmp_path / "out.csv").to_dict("records")
    assert (found["star_id"], found["status"], found["probability"], found["my note"]) == ("TIC 1", "ok", 0.75, "fine")
    assert found["flags"] == "" and math.isnan(found["numax"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('star_id,class_name,numax,teff,note\nTIC 1,quiet,"41,5",4800,é\n', "cp1252"),
        ("star_id\tclass_name\tnumax\tteff\nTIC 1\tquiet\t41,5\t4800\n", "utf-16"),
        ("sep=;\nstar_id;class_name;numax;teff\nTIC 1;quiet;41.5;4800\n", "utf-8"),
        ("Sector 14,,,\n\nSTAR_ID,CLASS_NAME,NUMAX,Teff\nTIC 1,quiet,41.5,4800\n", "utf-8-sig"),
        ("star_id,class_name,numax,teff,Teff\nTIC 1,quiet,41.5,4800,5000\n", "utf-8"),
    ],
)
def test_any_locale_encoding_title_or_letter_case(tmp_path, text, encoding):
    (tmp_path / "out.txt").write_text(text, encoding=encoding)
    found = read_results(tmp_path / "out.txt")
    assert found[["star_id", "class_name", "numax", "teff"]].to_numpy().tolist() == [["TIC 1", "quiet", 41.5, 4800]]


def test_a_comma_between_thousands_is_not_taken_for_a_decimal_one(tmp_path):
    (tmp_path / "out.csv").write_text('star_id,class_name,numax,teff\nTIC 1,quiet,41.5,"4,800"\n')
    assert read_results(tmp_path / "out.csv").teff.tolist() == [4800]


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_numbers_are_rounded_as_python_prints_them(numbers):
    for short, number in zip(rounded(np.array(numbers)).tolist(), numbers, strict=True):
        assert short == float(f"{short:.8g}") == pytest.approx(number, rel=5.1e-8, abs=0)


def test_the_quick_frame_equals_the_one_through_arrow():
    rows = [row_of(star_id="π\udce9", teff=1 / 3, n_points=123456789, flags="a"), row_of(star_id="b", fp7=-1e-30)]
    for some in (rows, rows[:1]):
        quick = frames.frame_of(some, LAYOUT)
        pd.testing.assert_frame_equal(quick, as_frame(some), check_exact=True)
        quick.columns.name, quick.loc[0, "teff"], quick.loc[0, "flags"] = "mine", 2.0, "changed"
    assert as_frame(rows).n_points[0] == 123456789


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_minus_one_in_a_users_column_is_a_value(tmp_path, suffix):
    write_table(sample().assign(vote=-1), tmp_path / f"out{suffix}")
    assert set(read_results(tmp_path / f"out{suffix}").vote) == {-1}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_an_earlier_table_is_replaced(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.write_bytes((Path(__file__).parent / "format-1" / f"stars{suffix}").read_bytes())
    for table in (sample(), sample().assign(label="spb"), sample().assign(label="roap")):
        write_table(table, path)
    assert set(read_results(path).label) == {"roap"}
    for theirs in (path.read_bytes(), b"star_id,label\nTIC 1,spb\n", b"star_id,teff\nTIC 1,4800\n", b"\xff\x00" * 99):
        path.write_bytes(theirs)
        with pytest.raises(UsageError, match="not overwritten"):
            write_table(sample(), path)
        assert path.read_bytes() == theirs


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_file_name_comes_back(tmp_path, suffix):
    paths = [os.fsdecode(b"/caf\xe9.csv"), "/a\\b.csv", "/caf\\udce9.csv", "/\\u005c\\" + os.fsdecode(b"\xff"), "/π%41"]
    write_table(as_frame([row_of(star_id="a", files=join_files(paths))]), tmp_path / f"out{suffix}")
    assert files_of(read_results(tmp_path / f"out{suffix}").iloc[0]) == paths


def test_paths_may_hold_the_separator():
    paths = ["/a;b/c.fits", "s3://d/e;;.fits", "/f.csv"]
    assert files_of({"files": join_files(paths)}) == paths
    assert files_of({"files": ""}) == []


def test_the_terminal_table_is_aligned_and_inert():
    rows = [
        row_of(star_id="TIC 1", status="ok", class_name="solar_like", probability=0.987, flags="no_teff;short"),
        row_of(star_id="bad\x1b[2J", status="error", message="bad.fits: empty"),
    ]
    assert list(readable_lines([as_arrow(rows)])) == [
        "star        class       prob  notes",
        "TIC 1       solar_like  0.99  no_teff, short",
        "bad\\x1b[2J  error             bad.fits: empty",
    ]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(path, CACHED) as draft:
        draft.write_text("half")
        raise ZeroDivisionError
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_the_manual_lists_every_column_and_flag_as_the_code_does():
    manual = (Path(__file__).parents[2] / "docs" / "columns.md").read_text()
    for name, _, meaning, unit in COLUMNS.values():
        assert f"| `{name}` | {unit} | {meaning} |" in manual
    for name, meaning in FLAGS.items():
        assert f"| `{name}` | {meaning} |" in manual

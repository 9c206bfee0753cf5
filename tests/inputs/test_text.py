"""Tables as people save them."""

import io

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import QTable, Table
from astropy.time import Time
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs.made_up import (
    COUNTS,
    MAG,
    NO_FLAGS,
    PPM,
    RELATIVE,
    TIME_D,
    assert_is_the_star,
    at_row,
    csv_text,
    without_rows,
)

from fliperclass import InputError, UsageError, read
from fliperclass.inputs import NotALightCurve
from fliperclass.inputs.tables import text
from fliperclass.inputs.tables.numeric import plain_numbers

PLAIN = csv_text()
HEADER, _, BODY = PLAIN.partition("\n")
LINES = BODY.splitlines(keepends=True)
JD = TIME_D + 2457000


def savetxt(**style):
    file = io.StringIO()
    np.savetxt(file, np.c_[TIME_D, COUNTS], **style)
    return file.getvalue()


LAYOUTS = {
    "plain": PLAIN,
    "no header": BODY,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": csv_text(sep="\t").encode("utf-16"),
    "cp1252": csv_text({"time": TIME_D, "flux": COUNTS, "CCD °C": -80}).encode("cp1252"),
    "semicolons": csv_text(sep=";"),
    "bars": csv_text(sep="|"),
    "space after comma": PLAIN.replace(",", ", "),
    "trailing comma": PLAIN.replace("\n", ",\n"),
    "all quoted": csv_text(quoting=1),
    "decimal commas": csv_text(sep=";", decimal=","),
    "decimal commas, quoted": csv_text(decimal=","),
    "decimal commas, spaces": csv_text(sep=" ", decimal=",", header=False),
    "thousands": csv_text({"time": TIME_D, "flux": [f"{flux:,.4f}" for flux in COUNTS]}),
    "fortran": savetxt().replace("e+", "D+"),
    "numpy": savetxt(header="time flux"),
    "numpy, commas": savetxt(header="time,flux", delimiter=","),
    "padded": savetxt(fmt="%20.8f \t"),
    "pandas index": csv_text(index=True),
    "pandas index, no header": csv_text(index=True, header=False),
    "pandas numbered columns": csv_text({0: TIME_D, 1: COUNTS}),
    "pandas numbered columns and index": csv_text({0: TIME_D, 1: COUNTS}, index=True),
    "title": f"Sector 14 of my star\n\n{PLAIN}",
    "excel hint": f"sep=,\n{PLAIN}",
    "units row": f"{HEADER}\nd,e-/s\n{BODY}",
    "comments and empty rows": "".join([f"# a\n{HEADER}\n", *LINES[:700], "# b\n,\n \n", *LINES[700:], ",\n# end\n"]),
    "two files joined": "".join([f"{HEADER}\n", *LINES[:500], f"{HEADER}\n", *LINES[500:]]),
    "totals": f"{PLAIN}Total,12345678\n",
    "reversed rows": HEADER + "\n" + "".join(LINES[::-1]),
    "rows twice": PLAIN + BODY,
    "time and flux as rows": "# mine\n" + "\n".join(" ".join(map(str, row)) for row in (TIME_D, COUNTS)),
    "commented header in capitals": savetxt(header="T FCOR"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("block_chars", [5000, text._BLOCK_CHARS])
def test_every_layout_gives_the_same_curve(save, monkeypatch, layout, block_chars):
    if layout != "time and flux as rows":
        monkeypatch.setattr(text, "_BLOCK_CHARS", block_chars)
    assert_is_the_star(read(save(LAYOUTS[layout])))


@settings(max_examples=60)
@given(
    st.lists(st.tuples(*[st.floats(allow_infinity=False) | st.none()] * 3), min_size=1, max_size=20),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([(1, 1, 1), (0, 1, 0), (1, 0, 1)]),
)
def test_plain_numbers_are_exactly_pythons(rows, delimiter, wanted):
    lines = "\n".join(delimiter.join("" if cell is None else repr(cell) for cell in row) for row in rows)
    found = plain_numbers(lines, delimiter, np.array(wanted, np.uint8))
    assert np.array_equal(found, np.array(rows, float)[:, np.array(wanted, bool)], equal_nan=True)


@pytest.mark.parametrize("rows", ["1,2\n3\n", "1,2,3\n", "1,x\n", "1,2\n,,,,,,,\n"])
def test_rows_that_are_not_plain_are_left_to_the_general_reader(rows):
    assert plain_numbers(rows, ",", np.ones(2, np.uint8)) is None


COLUMNS = [
    {"Flux": COUNTS, "TIME": TIME_D},
    {"time_d": TIME_D, "flux_ppm": PPM},
    {"time": TIME_D, "flux [ppt]": PPM / 1e3},
    {"time": TIME_D, "flux (%)": 100 * RELATIVE},
    {"time": TIME_D, "flux": PPM},
    {"time": TIME_D, "rel_flux_T1": 3.2 * RELATIVE},
    {"time": TIME_D, "flux": RELATIVE - 1},
    {"time": TIME_D, "flux": 1e6 * RELATIVE},
    {"Time (BJD - 2457000)": TIME_D, "Normalized PDCSAP_FLUX": RELATIVE},
    {"BKJD": TIME_D + 2167, "sap_flux": COUNTS, "sap_bkg": COUNTS[::-1]},
    {"HJD-2450000": TIME_D + 7000, "gmag": MAG, "e_gmag": 0.001},
    {"MJD": JD - 2400000.5, "mag": MAG, "magerr": 0.001},
    {"BJD_TDB": JD, "dmag (mmag)": 1e3 * (MAG - 10)},
    {"time": pd.to_datetime(JD, unit="D", origin="julian"), "flux": COUNTS},
    {"HJD": JD, "UT Date": "2019-01-16.5", "Limit": 17, "mag": MAG, "flux(mJy)": COUNTS / 100, "Filter": "V"},
    {"JD": JD, "Magnitude": MAG, "Uncertainty": 0.01, "Band": "V", "Star Name": "RR LYR"},
]


@pytest.mark.parametrize("columns", COLUMNS, ids=lambda columns: ",".join(columns))
def test_every_naming_and_unit_gives_the_same_curve(save, columns):
    assert_is_the_star(read(save(csv_text(columns))))


@pytest.mark.parametrize(("name", "per_day"), [("time", 86400), ("time (h)", 24), ("time_min", 1440), ("t", 1)])
def test_times_from_zero(save, name, per_day):
    assert_is_the_star(read(save(csv_text({name: (TIME_D - 1500) * per_day, "flux": COUNTS}))), start_d=0)


BAD_ROW = [
    {"flux": at_row(5, np.nan, COUNTS)},
    {"flux": at_row(5, -np.inf, COUNTS)},
    {"flux": at_row(5, -999, COUNTS)},
    {"flux": at_row(5, 0, COUNTS)},
    {"flux": at_row(5, "#DIV/0!", COUNTS)},
    {"mag": at_row(5, 99.99, MAG)},
    {"flux": COUNTS, "quality": at_row(5, 128, at_row(6, 4096, NO_FLAGS))},
    {"flux": COUNTS, "quality": at_row(5, f"{128:b}", at_row(6, f"{4096:b}", "0"))},
    {"flux": COUNTS, "quality": at_row(5, "B", "G")},
    {"oid": 686103400067717, "mag": MAG, "catflags": at_row(5, 32768, 0), "filtercode": "zg", "limitmag": 20},
]


@pytest.mark.parametrize("columns", BAD_ROW)
def test_a_missing_or_flagged_point_is_dropped(save, columns):
    assert_is_the_star(read(save(csv_text({"time": TIME_D, **columns}))), without_rows(5))


SECOND = np.arange(len(TIME_D)) >= 480  # two whole periods lie before it


@pytest.mark.parametrize(("break_d", "gain", "named"), [(0, 1.001, True), (1, 1.3, False), (300, 1.001, False)])
def test_each_sector_in_a_table_is_normalised_alone(save, break_d, gain, named):
    def flux_ppm(gain):
        columns = {"time": TIME_D + break_d * SECOND, "flux": COUNTS * gain**SECOND}
        return read(save(csv_text(columns | ({"sector": 1 + SECOND} if named else {})))).flux_ppm

    assert [np.median(flux_ppm(gain)[part]) for part in (SECOND, ~SECOND)] == pytest.approx([0, 0], abs=20)
    assert flux_ppm(gain).std() == pytest.approx(PPM.std(), rel=0.01)


def test_a_slow_rise_across_a_break_is_the_stars_own(save):
    time_d = TIME_D + SECOND
    flux = 1 + 0.01 * (time_d - np.median(time_d))
    assert read(save(csv_text({"time": time_d, "flux": flux}))).flux_ppm == pytest.approx(1e6 * (flux - 1))


AMBIGUOUS = [
    (csv_text({0: TIME_D, 1: MAG}, header=False), {"flux_unit": "mag"}),
    (csv_text({0: TIME_D, 1: MAG - 9.5}, header=False), {"flux_unit": "mag"}),
    (csv_text({0: TIME_D, 1: MAG - 10}, header=False), {"flux_unit": "mag"}),
    (csv_text({"time": TIME_D, "dKp": 1e3 * (MAG - 10)}), {"flux_unit": "mmag"}),
    (csv_text({"x": TIME_D, "y": COUNTS}), {"time_column": "x"}),
    (csv_text({"time": TIME_D, "flux_T1": COUNTS, "flux_C2": COUNTS[::-1]}), {"flux_column": "flux_T1"}),
    (csv_text({0: COUNTS, 1: TIME_D}, header=False), {"time_column": "2", "flux_column": "1"}),
    (csv_text({"time": TIME_D * 24, "flux": COUNTS}), {"time_unit": "h"}),
]


@pytest.mark.parametrize(("content", "options"), AMBIGUOUS, ids=range(len(AMBIGUOUS)))
def test_two_readings_are_settled_by_the_option_named(save, content, options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        read(save(content))
    assert_is_the_star(read(save(content), **options))


REFUSED = {
    "is empty": "",
    "its table has no rows": HEADER,
    "'about 5' in the column flux": f"{PLAIN}1600,about 5\n",
    "has 3 fields, not 2": f"{PLAIN}1600,5,7\n",
    "is cut short": f"{PLAIN}160",
    "cannot be normalised": csv_text({"time": TIME_D, "flux (e-/s)": COUNTS - 13_000}),
    "counts must be above zero": csv_text({"time": TIME_D, "flux": -COUNTS}),
    "scaled to a range": csv_text({"time": TIME_D, "flux": (PPM - PPM.min()) / np.ptp(PPM)}),
    "or scatter of 1": csv_text({"time": TIME_D, "flux": (PPM - PPM.mean()) / PPM.std(ddof=1)}),
    "rounded too coarsely": csv_text({"time": JD.astype("f4"), "flux": COUNTS}),
    "V and g in Filter": csv_text({"time": TIME_D, "mag": MAG + SECOND, "Filter": np.where(SECOND, "V", "g")}),
    "1 and 2 in tic": csv_text({"tic": 1 + SECOND, "time": TIME_D, "flux": COUNTS}),
    "no column that is plainly the flux": csv_text({"time": TIME_D, "rv": PPM}),
    "is a folded light curve": csv_text({"time": TIME_D % 5, "flux": COUNTS, "time_original": TIME_D}),
    "save it as CSV": b"PK\x03\x04",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(save, cause):
    with pytest.raises(InputError, match=rf"^star\.csv: .*{cause}") as refusal:
        read(save(REFUSED[cause]))
    assert not isinstance(refusal.value, NotALightCurve)  # which a folder's search would skip


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README", "These are my stars.\nThere are 3.\n"),
        ("notes.txt", "These are my stars.\nThere are 3.\n"),
        ("tesscurl_sector_73_lc.sh", "curl -C - -L -o a.fits b\n"),
        ("labels.csv", "star_id,label\nTIC 1,lpv\n"),
        ("core", b"\x7fELF\0\0\0"),
    ],
)
def test_other_files_are_plainly_something_else(save, name, content):
    with pytest.raises(NotALightCurve):
        read(save(content, name))


def test_an_unknown_unit_is_a_wrong_call(save):
    with pytest.raises(UsageError, match="choose from counts"):
        read(save(PLAIN), flux_unit="lux")


@pytest.mark.parametrize("kind", ["ascii.ecsv", "ascii.ipac", "ascii.mrt", "votable", "parquet", "fits"])
def test_units_that_astropy_wrote_are_heeded(tmp_path, kind):
    Table({"time": (TIME_D - 1500) * 24 * u.h, "flux": 1e3 * (MAG - 10) * u.mmag}).write(tmp_path / "a", format=kind)
    assert_is_the_star(read(tmp_path / "a"), start_d=0)


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "parquet", "fits"])
def test_times_that_astropy_wrote(tmp_path, suffix):
    QTable({"time": Time(JD, format="jd", scale="tdb"), "flux": COUNTS}).write(tmp_path / f"a.{suffix}")
    assert_is_the_star(read(tmp_path / f"a.{suffix}"))


def test_a_damaged_ecsv_header_is_refused(save):
    header = "# %ECSV 1.0\n# ---\n# meta:\n#   __serialized_columns__:\n#   time:\n" + "#           a: b\n" * 99
    with pytest.raises(InputError, match="damaged ECSV header"):
        read(save(header + PLAIN))


def test_parquet_from_pandas_with_times_in_the_index(tmp_path):
    pd.DataFrame({"time": TIME_D, "flux": COUNTS.astype("f4")}).set_index("time").to_parquet(tmp_path / "a.parquet")
    assert_is_the_star(read(tmp_path / "a.parquet"))


def test_a_votable_is_never_followed_to_another_place(save, tmp_path):
    stream = f'<DATA><FITS><STREAM href="{(tmp_path / "b.fits").as_uri()}"/></FITS></DATA>'
    with pytest.raises(InputError, match="only points to its rows"):
        read(save(f"<VOTABLE><RESOURCE><TABLE>{stream}</TABLE></RESOURCE></VOTABLE>", "a.vot"))

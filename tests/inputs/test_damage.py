"""Whatever the bytes, a reader gives data or a cause; and it keeps within its limits."""

import gc
import gzip
import lzma
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import psutil
import pytest
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs.made_up import COUNTS, NO_FLAGS, TIME_D, csv_text, write_fits, write_spoc

from fliperclass import InputError, LightCurve, UsageError, classify, read
from fliperclass.inputs import Catalog, content, limits

CURVES = ["spoc.fits", "plain.fits", "a.fits.gz", "a.csv", "a.csv.xz", "a.txt", "a.ecsv", "a.parquet", "a.vot", "a.pow"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    columns = {"time": TIME_D, "flux": COUNTS, "quality": NO_FLAGS}
    uhz = np.arange(1, 701) * 277.78 / 700
    write_fits(folder / "plain.fits", columns)
    pd.DataFrame(columns).to_parquet(folder / "a.parquet")
    Table(columns).write(folder / "a.ecsv")
    Table(columns)[:300].write(folder / "a.vot", format="votable")
    np.savetxt(folder / "a.txt", np.c_[TIME_D, COUNTS], "%14.6f")
    np.savetxt(folder / "a.pow", np.c_[uhz, np.random.default_rng(0).exponential(size=700)])
    (folder / "a.fits.gz").write_bytes(gzip.compress(write_spoc(folder / "spoc.fits").read_bytes(), mtime=0))
    (folder / "a.csv").write_text(csv_text(columns))
    (folder / "a.csv.xz").write_bytes(lzma.compress(csv_text(columns).encode()))
    (folder / "stars.csv").write_text("star_id,teff,mag\n" + "".join(f"TIC {n},{5000 + n},9.5\n" for n in range(300)))
    return folder


@st.composite
def damages(draw):
    """Most of a format's structure lies near its start or its end."""
    place = st.one_of(st.integers(0, 300), st.integers(0, 6000), st.integers(0, 10**6), st.integers(-900, -1))
    patch = st.one_of(st.binary(max_size=8), st.text('0123456789 ,.-+eE"#\n\t;=', max_size=8).map(str.encode))
    patches, end = draw(st.lists(st.tuples(place, patch), max_size=6)), draw(st.none() | place)

    def damage(content):
        content = bytearray(content)
        for at, new in patches:
            content[at % len(content) : at % len(content) + len(new)] = new
        return content[: None if end is None else end % len(content)]

    return damage


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CURVES)
@settings(max_examples=80)
@given(damage=damages())
def test_a_damaged_file_gives_sound_data_or_a_cause(files, name, damage):
    path = files / f"damaged-{name}"
    path.write_bytes(damage((files / name).read_bytes()))
    try:
        data = read(path)
    except InputError as error:
        assert str(error).startswith(f"{path.name}: ")
    else:
        is_curve = isinstance(data, LightCurve)
        assert np.isfinite(data.flux_ppm if is_curve else data.psd).all()
        assert (np.diff(data.time_d if is_curve else data.frequency_uhz) > 0).all()


@pytest.mark.filterwarnings("ignore:.*conflicting")
@settings(max_examples=80)
@given(damage=damages())
def test_a_damaged_catalogue_gives_sound_values_or_a_cause(files, damage):
    path = files / "damaged-stars.csv"
    path.write_bytes(damage((files / "stars.csv").read_bytes()))
    try:
        teff = Catalog.read(path).to_frame()["teff"]
    except UsageError as error:
        assert str(error).startswith(f"{path.name}: ")
    else:
        assert teff.dropna().between(500, 1e6).all()


@pytest.mark.parametrize("name", ["spoc.fits", "plain.fits", "a.fits.gz"])
def test_a_fits_file_cut_anywhere_is_an_error_row_that_says_so(files, tmp_path, name):
    content = (files / name).read_bytes()
    ends = [5, 80, 1000, 2880, 3500, 5760, 5800, len(content) - 2880]
    for end in ends:
        (tmp_path / f"{end}-{name}").write_bytes(content[:end])
    table = classify(tmp_path, per_file=True, jobs=1, model="paper-kepler")
    assert table["status"].tolist() == ["error"] * len(ends)
    assert table["message"].str.contains(f"{name}: is cut short").all()


@pytest.mark.parametrize("name", [name for name in CURVES if name != "a.vot"])
@pytest.mark.parametrize(("limit", "cause"), [("MAX_POINTS", "more rows"), ("MAX_UNPACKED_BYTES", "larger, unpacked")])
def test_a_file_past_a_limit_is_refused(files, monkeypatch, name, limit, cause):
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(InputError, match=f"{cause}.* than the limit"):
        read(files / name)


@pytest.mark.parametrize("start", [b"SIMPLE  =", b"time,flux\n1,2\n"])
def test_unpacking_stops_at_the_limit(save, monkeypatch, start):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 150 << 20)
    path = save(gzip.compress(start) + 200 * gzip.compress(b"1.5,2.5\n" * (1 << 17)), "bomb.dat.gz")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="larger, unpacked"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 40 << 20
    finally:
        tracemalloc.stop()


def test_a_header_that_promises_too_much_is_not_believed(files, save):
    content = (files / "spoc.fits").read_bytes()
    for rows, cause in [(10**7, "cut short"), (10**15, "more rows than the limit")]:
        with pytest.raises(InputError, match=cause):
            read(save(content.replace(b"NAXIS2  = %20d" % 1001, b"NAXIS2  = %20d" % rows), "a.fits"))


@pytest.mark.parametrize("held_bytes", [0, content._HELD_BYTES])
def test_reads_leave_no_file_open_and_no_memory_behind(files, save, monkeypatch, held_bytes):
    monkeypatch.setattr(content, "_HELD_BYTES", held_bytes)  # at zero, each file is read as a large one is
    names = ["spoc.fits", "plain.fits", "a.fits.gz", "a.csv", "a.parquet"]
    paths = [files / name for name in names] + [save((files / name).read_bytes()[:7001], name) for name in names]
    process, errors = psutil.Process(), []

    def read_all(times):
        for path in paths * times:
            try:
                read(path)
            except InputError as error:
                errors[-9:] = [*errors[-8:], error]  # a traceback keeps its frames, and any file that they hold
        gc.collect()
        return {file.path for file in process.open_files()}, process.memory_info().rss

    (_, early), (still_open, late) = read_all(20), read_all(100)
    assert errors
    assert not still_open & set(map(str, paths))
    assert late - early < 10 << 20


def test_fits_and_csv_files_need_no_heavy_library(files):
    script = (
        "import sys, fliperclass; from fliperclass.inputs import Catalog;"
        "[fliperclass.read(path) for path in sys.argv[2:]]; Catalog.read(sys.argv[1]).lookup(['TIC 1']);"
        "print(*{'pandas', 'astropy', 'lightkurve', 'fsspec'} & set(sys.modules))"
    )
    paths = [files / name for name in ("stars.csv", *CURVES[:8])]
    assert subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, check=True).stdout.strip() == b""

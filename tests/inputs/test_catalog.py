import numpy as np
import pandas as pd
import pytest
from astropy.table import MaskedColumn, Table
from hypothesis import given
from hypothesis import strategies as st

from fliperclass import UsageError
from fliperclass.inputs import Catalog, catalog_ids, read_labels
from fliperclass.inputs.ids import id_from_name
from fliperclass.star_ids import canonical_id

pytestmark = pytest.mark.filterwarnings("error")
STARS = ["TIC 261136679", "TIC 25155310", "TIC 7"]
CATALOGUES = {
    "plain": "tic,teff\n261136679,5992\n25155310,\n",
    "zero for unknown": "TIC ID;Teff [K]\r\n261136679;5992,0\r\n25155310;0\r\n;\r\n",
    "any spelling": "star_id,T_eff\ntic0261136679,5992\nTIC-25155310,NaN\n",
    "spaces": "star_id teff\nTIC 261136679   5992\nTIC 25155310    -999\n",
    "pandas": ",tic,teff\n0,261136679.0,5992.0\n1,,4000.0\n2,25155310.0,\n",
    "spreadsheet": 'My stars\n\nTIC,Teff,note\n"=""261136679""","5,992","two\nlines"\n'
    "2.5155310E+07,#N/A,\nTotal,5992,\n",
    "file names": "name,teff\nTIC261136679_s01.fits,5992\nTIC25155310.csv.gz,n/a\n",
    "mast": "#TIC ID, TESS Mag.\n#@string, float\nID,Tmag,KIC,Teff\n261136679,5.1,,5992\n25155310,10.6,,NaN\n",
    "mast, with types": "TIC ID,RA (J2000),Teff\ninteger,ra,float\n261136679,05 37 09.9,5992\n25155310,04 13 29.7,\n",
    "vizier": "#RESOURCE=yCat\n\n_r\tTIC\tTeff\n \t \tK\n---\t----------\t------\n0.1\t 261136679\t5992.0\n"
    "0.2\t  25155310\t      \n\n",
    "exofop": "TIC ID,TOI,Stellar Eff Temp (K)\n261136679,144.01,5992\n25155310,114.01,\n",
    "exoplanet archive": "# COLUMN a\npl_name,tic_id,st_teff\npi Men c,TIC 261136679,5992\npi Men b,TIC 261136679,\n"
    "WASP-126 b,TIC 25155310,\n",
}


def assert_is_the_catalogue(given):
    catalog = Catalog.read(given)
    assert catalog.lookup(STARS)["teff"] == pytest.approx([5992, np.nan, np.nan], nan_ok=True)
    assert catalog.contains(STARS).tolist() == [True, True, False]
    assert len(catalog) == 2


@pytest.mark.parametrize("kind", CATALOGUES)
@pytest.mark.parametrize("many_rows", [1, 200])
def test_catalogues_as_they_come(save, monkeypatch, kind, many_rows):
    monkeypatch.setattr(catalog_ids, "_MANY_ROWS", many_rows)
    assert_is_the_catalogue(save(CATALOGUES[kind]))


@pytest.mark.parametrize("kind", ["ascii.ecsv", "ascii.ipac", "ascii.mrt", "votable", "parquet", "fits"])
def test_catalogues_in_astronomys_formats(tmp_path, kind):
    table = Table({"TIC": [261136679, 25155310], "Teff": MaskedColumn([5992, 4000], mask=[False, True], unit="K")})
    table.write(tmp_path / "stars", format=kind)
    for form in (tmp_path / "stars", table, table.to_pandas(), table.to_pandas().set_index("TIC")):
        assert_is_the_catalogue(form)


def test_a_real_tic_export(shared):
    found = Catalog.read(shared / "formats" / "TICv8_iota_Draconis.csv").lookup(["TIC 165722603"])
    assert (found["teff"][0], found["mag"][0]) == (4534.07, 2.2711)


@pytest.mark.parametrize("rows", [1, 300])
def test_a_gaia_id_keeps_its_digits_among_blanks(save, rows):
    ids = [5707485527450614656 + row for row in range(rows)]
    catalog = Catalog.read(save("source_id,teff\n,4000\n" + "".join(f"{gaia},5000\n" for gaia in ids)))
    assert catalog.ids() == [f"Gaia DR3 {gaia}" for gaia in ids]


def test_a_star_is_found_under_its_other_missions_id(save):
    assert Catalog.read(save("ID,KIC,Tmag\n1,757076,11\n2,,9\n")).lookup(["KIC 757076", "TIC 2"])["mag"].tolist() == [
        11,
        9,
    ]


def test_bare_numbers_match_no_missions_star(save):
    catalog = Catalog.read(save("id,teff\n211117077,5000\n"))
    with pytest.warns(UserWarning, match="name the column tic, kic or epic"):
        assert not catalog.contains(["TIC 211117077", "EPIC 211117077"]).any()
    assert catalog.contains(["211117077"]).all()


def test_conflicting_duplicates_are_reported_and_taken_as_missing(save):
    with pytest.warns(UserWarning, match="different values of teff for 1 star.*TIC 1;"):
        catalog = Catalog.read(save("tic,teff,mag\n1,5000,9\n2,4000,8\n1,6000,9\n2,4000,\n"))
    found = catalog.lookup(["TIC 1", "TIC 2"])
    assert found["teff"] == pytest.approx([np.nan, 4000], nan_ok=True)
    assert found["mag"].tolist() == [9, 8]


def test_a_temperature_under_an_unknown_name_is_pointed_out(save):
    with pytest.warns(UserWarning, match="logTeff is not read"):
        Catalog.read(save("tic,logTeff,Tmag\n1,3.7,9\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("source_id,teff\n5.70749E+18,5000\n", "lost digits"),
        ("tic,teff\n2.61E+08,5000\n", "lost digits"),
        ("tic,teff\n1,3.76\n", "kelvin"),
        ("tic,teff\n1,5800 ± 60\n", "not a number"),
        ("ra,teff\n1,5000\n", "no column of ids"),
        ("tic,ra\n1,5000\n", "no column named teff"),
        ("tic,teff\n", "lists no stars"),
    ],
)
def test_a_flawed_catalogue_is_a_wrong_call(save, content, cause):
    with pytest.raises(UsageError, match=rf"star\.csv: .*{cause}"):
        Catalog.read(save(content))


def test_labels(save):
    content = "Star ID,Label,numax\nKIC 1, Solar-like ,160.5\nFI_Sge,RR Lyrae,\nTIC 2,My class,\nTIC 3,,\n''odd,lpv,\n"
    found = read_labels(save(content)).lookup(["KIC 1", "FI_Sge", "TIC 2", "TIC 3", "'odd", "TIC 1"])
    assert found["label"].tolist() == ["solar_like", "rr_lyrae", "My class", "", "lpv", ""]
    assert found["numax"][0] == 160.5
    with pytest.raises(UsageError, match="no column named label"):
        read_labels(save("tic,teff\n1,5000\n"))


def test_a_large_catalogue_gives_each_star_its_own_row(tmp_path):
    numbers = np.random.default_rng(0).permutation(100_000) * 100_003
    ids = np.char.add(np.where(numbers % 3, "TIC ", "kic"), numbers.astype(str))
    pd.DataFrame({"star_id": ids, "teff": 3000 + numbers % 7001}).to_csv(tmp_path / "many.csv")
    catalog = Catalog.read(tmp_path / "many.csv")
    assert len(catalog) == len(ids)
    assert np.array_equal(catalog.lookup(map(canonical_id, ids[::97]))["teff"], 3000 + numbers[::97] % 7001)


@given(st.sampled_from(["TIC", "KIC", "EPIC"]), st.integers(0, 10**10), st.sampled_from(["", " ", "-", "_", " 00"]))
def test_every_spelling_of_an_id_is_one_star(catalogue, number, between):
    for spelled in (f"{catalogue}{between}{number}", f" {catalogue.lower()}{between}{number}"):
        assert canonical_id(spelled) == f"{catalogue} {number}"


@pytest.mark.parametrize(
    ("name", "star_id"),
    [
        ("tess2020106103520-s0024-0000000188589164-0180-a_fast-lc.fits", "TIC 188589164"),
        ("hlsp_qlp_tess_ffi_s0056-0000010000000123_tess_v01_llc.fits", "TIC 10000000123"),
        ("a/KIC123_1.csv.gz", "KIC 123"),
        ("hlsp_everest_k2_llc_211117077-c04_kepler_v2.0_lc.fits", "EPIC 211117077"),
        ("TIC 5/123.csv", "123"),
        ("synthetic1.v2.txt.gz", "synthetic1.v2"),
    ],
)
def test_ids_in_file_names(name, star_id):
    assert id_from_name(name) == star_id


@pytest.mark.parametrize(
    "content",
    [
        "id,name,Teff,Tmag\n2,TIC 1,5800,9\n1,TIC 2,4900,9\n",
        "id,target,Teff\n2,TIC 1,5800\n1,TIC 2,4900\n",
        "ID,name,Teff,Tmag\n1,pi Men,5800,9\n2,zet Tuc,4900,9\n",
        "ID,name,Teff\nTIC 1,pi Men,5800\nTIC 2,zet Tuc,4900\n",
        "filename,Teff\ndata/tic1.csv,5800\ntic2.fits,4900\n",
    ],
)
def test_the_column_that_holds_the_ids_is_found(save, content):
    assert Catalog.read(save(content)).lookup(["TIC 1", "TIC 2"])["teff"].tolist() == [5800, 4900]


def test_a_class_may_be_given_by_its_title(save):
    labels = read_labels(save("tic,label\n1,δ Scuti\n2,Eclipsing binary\n"))
    assert labels.lookup(["TIC 1", "TIC 2"])["label"].tolist() == ["delta_scuti", "eclipsing"]


def test_radius_gravity_state_and_placeholders():
    table = {"tic": [1, 2], "Teff": [4800, 99999], "st_rad": [10.5, -999], "st_logg": [2.4, 99], "EvState": ["rgb", ""]}
    found = Catalog.read(table, ("teff", "radius", "logg", "state")).lookup(["TIC 1", "TIC 2"])
    assert found.pop("state").tolist() == ["rgb", ""]
    assert [values[0] for values in found.values()] == [4800, 10.5, 2.4]
    assert np.isnan([values[1] for values in found.values()]).all()


def test_a_planets_radius_is_not_the_stars():
    assert np.isnan(Catalog.read({"tic": [1], "teff": [5000], "Radius (R_Earth)": [2.0]}).lookup(["TIC 1"])["radius"])


def test_files_named_by_path_match_their_own_star_only():
    files = ["data/A/lc.csv", "data\\B\\lc.csv", "./data/other.csv"]
    catalog = Catalog.read({"file": files, "teff": [4000, 5000, 6000]})
    ids = ["A/lc", "B/lc", "home/data/B/lc.csv", "other", "C/lc", "lc"]
    assert catalog.lookup(ids)["teff"] == pytest.approx([4000, 5000, 5000, 6000, np.nan, np.nan], nan_ok=True)
    assert catalog.ids() == ["A/lc", "B/lc", "other"]
    assert not Catalog.read({"file": ["lc.csv"], "teff": [4000]}).contains(["A/lc"])[0]

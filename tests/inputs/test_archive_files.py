"""Real files from the archives, against readings made with astropy and lightkurve."""

import csv

import numpy as np
import pytest
from astropy.io import fits

from fliperclass import InputError, Spectrum, classify, read
from fliperclass.inputs import NotALightCurve, as_data, best_products

NEEDS_AN_OPTION = {"TYC_3637-1152-1_Sector57_TESS-SPOC_part.txt": {"flux_unit": "mag"}}
TO_BTJD = {"BTJD": 0, "days from 0": 0, "BKJD": -2167, "BJD": -2457000}  # all the rest start from 2400000
SPOC_120 = "tess2020106103520-s0024-0000000188589164-0180-s_lc.fits"
SPOC_1800 = "hlsp_tess-spoc_tess_phot_0000000188589164-s0024_tess_v1_lc.fits"
QLP = "hlsp_qlp_tess_ffi_s0024-0000000188589164_tess_v01_llc.fits"
KEPLER = "kplr001026146-2011177032512_llc.fits"


@pytest.fixture(scope="module")
def formats(shared):
    return shared / "formats"


def listed(formats, *kinds):
    with (formats / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["expect"] in kinds]
    assert rows
    return rows


def test_every_light_curve_is_read_as_listed(formats, subtests):
    for row in listed(formats, "light_curve", "readable_but_too_short"):
        with subtests.test(row["file"]):
            curve = read(formats / row["file"], **NEEDS_AN_OPTION.get(row["file"], {}))
            time_d = curve.time_d
            assert len(time_d) == int(row["n_good"])
            assert curve.flux_ppm.std() == pytest.approx(float(row["rms_ppm"]), rel=1e-3)
            assert time_d[-1] - time_d[0] == pytest.approx(float(row["span_d"]), abs=1e-4)
            assert np.median(np.diff(time_d)) * 86400 == pytest.approx(float(row["median_cadence_s"]), abs=0.01)
            first_d = float(row["first_time"]) + TO_BTJD.get(row["time_system"], -57000)
            assert time_d[0] == pytest.approx(first_d, abs=1e-5)
            assert curve.meta.teff == pytest.approx(float(row["header_teff_K"] or "nan"), nan_ok=True)
            assert row["flux_column"].startswith("col ") or curve.meta.flux_column == row["flux_column"]
            assert time_d.dtype == curve.flux_ppm.dtype == np.dtype("=f8")


def test_every_spectrum_is_read_as_listed(formats, subtests):
    for row in listed(formats, "power_spectrum"):
        with subtests.test(row["file"]):
            spectrum = read(formats / row["file"])
            assert isinstance(spectrum, Spectrum)
            assert len(spectrum.psd) - 1 == int(row["n_good"])
            assert spectrum.step_uhz == pytest.approx(float(row["psd_step_uHz"]))
            assert spectrum.frequency_uhz[-1] == pytest.approx(float(row["psd_max_uHz"]), abs=spectrum.step_uhz)
            assert np.sqrt(spectrum.psd.sum() * spectrum.step_uhz) == pytest.approx(float(row["rms_ppm"]))


def test_the_rest_are_refused_with_their_cause(formats):
    for row in listed(formats, "refuse"):
        with pytest.raises(InputError, match=f"{row['file']}: is a pixel file"):
            read(formats / row["file"])
    for row in listed(formats, "not_a_light_curve"):
        with pytest.raises(NotALightCurve, match="not a light curve"):
            read(formats / row["file"])
    for name in NEEDS_AN_OPTION:
        with pytest.raises(InputError, match="--flux-unit"):
            read(formats / name)
    short = classify([formats / row["file"] for row in listed(formats, "readable_but_too_short")], per_file=True)
    assert short["message"].str.contains("too short").tolist() == [True] * 4


@pytest.mark.parametrize("name", [SPOC_120, SPOC_1800])
def test_each_point_is_what_astropy_reads(formats, name):
    with fits.open(formats / name) as hdus:
        rows, header, crowdsap = hdus[1].data, hdus[0].header, hdus[1].header["CROWDSAP"]
        rows = rows[np.isfinite(rows["TIME"] + rows["PDCSAP_FLUX"]) & (rows["QUALITY"] & 17087 == 0)]
    curve = read(formats / name)
    assert np.array_equal(curve.time_d, rows["TIME"])
    for ppm, column in [(curve.flux_ppm, "PDCSAP_FLUX"), (curve.raw_ppm, "SAP_FLUX")]:
        assert np.ptp((1e6 + ppm) / rows[column]) < 1e-9
    meta = curve.meta
    assert (meta.star_id, meta.sector, meta.crowdsap) == ("TIC 188589164", 24, crowdsap)
    assert (meta.ra, meta.dec, meta.mag) == (header["RA_OBJ"], header["DEC_OBJ"], header["TESSMAG"])


def test_of_three_products_for_one_sector_the_best_is_kept(formats):
    curves = [read(formats / name) for name in (QLP, SPOC_1800, SPOC_120)]
    assert [curve.meta.product for curve in curves] == ["QLP", "TESS-SPOC", "SPOC"]
    assert best_products(curves) == [curves[2]]
    assert best_products(curves[:2]) == [curves[1]]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("pattern", [SPOC_1800, QLP, KEPLER, "*tglc*v1*", "*cdips*", "*k2sff*.fits", "*eleanor_lite*"])
def test_lightkurves_object_and_csv_give_the_files_points(formats, pattern, tmp_path):
    """Its CSV spells Kepler's flags in binary digits, and drops the unit of CDIPS's magnitudes."""
    import lightkurve

    (path,) = formats.glob(pattern)
    given, ours = lightkurve.read(path), read(path)
    given.to_csv(tmp_path / "saved.csv")
    for curve in (as_data(given), read(tmp_path / "saved.csv")):
        assert curve.time_d == pytest.approx(ours.time_d, abs=1e-6)
        assert curve.flux_ppm == pytest.approx(ours.flux_ppm, abs=1.0)  # the CSV has eight digits

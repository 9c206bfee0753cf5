import bz2
import gzip
import lzma

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from inputs.made_up import (
    COUNTS,
    NO_FLAGS,
    PPM,
    RELATIVE,
    TIME_D,
    assert_is_the_star,
    at_row,
    spoc_columns,
    without_rows,
    write_fits,
    write_spoc,
)

from fliperclass import InputError, classify, read
from fliperclass.inputs import as_data

FLAT = 1 + 1e-4 * np.cos(100 * TIME_D)  # what is left when the star's 5-day signal has been filtered out
PRODUCTS = [  # the columns as each archive's documentation lists them
    ("QLP", "SAP_FLUX", {"SAP_FLUX": RELATIVE, "KSPSAP_FLUX": FLAT}),
    ("QLP", "SYS_RM_FLUX", {"SAP_FLUX": FLAT, "DET_FLUX": FLAT, "SYS_RM_FLUX": RELATIVE}),
    ("QLP", "SAP_FLUX", {"SAP_FLUX": RELATIVE, "DET_FLUX": FLAT, "SYS_RM_FLUX": FLAT * np.nan}),
    ("eleanor", "PCA_FLUX", {"RAW_FLUX": FLAT, "CORR_FLUX": 12e3 * FLAT, "PCA_FLUX": COUNTS, "X_COM": FLAT}),
    ("eleanor", "CORR_FLUX", {"RAW_FLUX": FLAT, "CORR_FLUX": COUNTS, "PCA_FLUX": COUNTS - 13e3, "X_COM": FLAT}),
    ("eleanor", "CORR_FLUX", {"RAW_FLUX": FLAT, "CORR_FLUX": COUNTS, "PCA_FLUX": COUNTS - 11e3, "X_COM": FLAT}),
    ("TASOC", "FLUX_CORR", {"FLUX_RAW": FLAT, "FLUX_CORR": PPM, "PIXEL_QUALITY": NO_FLAGS}),
    ("EVEREST", "FCOR", {"FLUX": FLAT, "FRAW": FLAT, "FRAW_ERR": FLAT, "FCOR": COUNTS}),
    ("EVEREST", "FLUX", {"FLUX": COUNTS, "FRAW": FLAT, "FRAW_ERR": FLAT}),
    ("PATHOS", "PSF_FLUX_COR", {"PSF_FLUX_RAW": FLAT, "PSF_FLUX_COR": COUNTS}),
    ("FITS", "FLUX", {"FLUX": COUNTS, "FLUX_ERR": FLAT}),
]


@pytest.mark.parametrize(("product", "column", "columns"), PRODUCTS)
def test_each_product_gives_the_flux_that_keeps_the_star(tmp_path, product, column, columns):
    curve = read(write_fits(tmp_path / "a.fits", {"TIME": TIME_D, **columns, "QUALITY": NO_FLAGS}, TELESCOP="TESS"))
    assert_is_the_star(curve)
    assert (curve.meta.product, curve.meta.flux_column) == (product, column)


@pytest.mark.parametrize(
    ("columns", "telescope", "flag", "dropped"),
    [
        (spoc_columns(), "TESS", 4096, False),
        (spoc_columns(), "TESS", 128, True),
        (spoc_columns(), "TESS", 1 << 30, False),
        (spoc_columns(), "Kepler", 128, False),
        (spoc_columns(), "Kepler", 256, True),
        ({"TIME": TIME_D, "SAP_FLUX": RELATIVE, "KSPSAP_FLUX": FLAT}, "TESS", 4096, True),
    ],
)
def test_quality_bits_mean_what_the_product_means(tmp_path, columns, telescope, flag, dropped):
    path = write_fits(tmp_path / "a.fits", columns | {"QUALITY": at_row(9, flag, NO_FLAGS)}, TELESCOP=telescope)
    assert len(read(path).time_d) == len(TIME_D) - dropped


def test_a_nan_time_or_flux_needs_no_flag_to_be_dropped(tmp_path):
    columns = spoc_columns(TIME=at_row(3, np.nan, TIME_D), PDCSAP_FLUX=at_row(8, np.nan, COUNTS))
    assert_is_the_star(read(write_spoc(tmp_path / "a.fits", columns)), without_rows(3, 8))
    with pytest.raises(InputError, match="flux is NaN or missing in all 1,001 rows"):
        read(write_spoc(tmp_path / "a.fits", spoc_columns(PDCSAP_FLUX=COUNTS * np.nan)))


@pytest.mark.parametrize("teff", [None, 0.0, "NaN", "", -999])
def test_a_blank_teff_is_unknown_and_the_star_is_classified(tmp_path, teff):
    row = classify(write_spoc(tmp_path / "a.fits", TEFF=teff), model="paper-kepler").iloc[0]
    assert row["status"] == "ok"
    assert np.isnan(row["teff"])
    assert "no_teff" in row["flags"]


def test_another_flux_can_be_asked_for(tmp_path):
    curve = read(write_spoc(tmp_path / "a.fits"), flux_column="sap_flux")
    assert curve.flux_ppm == pytest.approx(PPM * 12 / 9, abs=0.2)
    with pytest.raises(InputError, match=r"no column 'flax' for --flux-column; its columns.*PDCSAP_FLUX"):
        read(tmp_path / "a.fits", flux_column="flax")


@pytest.mark.parametrize(
    ("pack", "suffix"), [(gzip.compress, ".gz"), (bytes, ".gz"), (lzma.compress, ".xz"), (bz2.compress, "")]
)
def test_packing_is_told_by_content(tmp_path, save, pack, suffix):
    assert_is_the_star(read(save(pack(write_spoc(tmp_path / "a.fits").read_bytes()), f"b.fits{suffix}")))


def test_files_of_one_shape_with_other_columns_are_not_confused(tmp_path):
    columns = spoc_columns()
    swapped = {name: columns[name] for name in ("TIME", "PDCSAP_FLUX", "SAP_FLUX", "PDCSAP_FLUX_ERR", "QUALITY")}
    for each in (columns, swapped, columns):
        assert_is_the_star(read(write_spoc(tmp_path / "a.fits", each)))


def test_scaled_and_null_integers_are_decoded(tmp_path):
    stored = at_row(4, -(2**31), np.rint((COUNTS - 11_000) * 1000)).astype("i4")
    path = write_spoc(tmp_path / "a.fits", spoc_columns(PDCSAP_FLUX=stored))
    for key, value in {"TSCAL3": 0.001, "TZERO3": 11_000.0, "TNULL3": -(2**31)}.items():
        fits.setval(path, key, value=value, ext=1)
    assert_is_the_star(read(path), without_rows(4))


@pytest.mark.parametrize("cards", [0, 30, 31, 400])
@pytest.mark.parametrize("image", [None, np.ones((3, 3))])
def test_the_rows_are_found_behind_any_header_or_image(tmp_path, cards, image):
    table = fits.table_to_hdu(Table(spoc_columns()))
    hdus = fits.HDUList([fits.PrimaryHDU(image), table])
    for hdu in hdus:
        hdu.header.extend([("", "")] * cards, bottom=True, useblanks=False)
    hdus.writeto(tmp_path / "a.fits")
    assert_is_the_star(read(tmp_path / "a.fits"))


def test_an_image_is_no_light_curve(tmp_path):
    fits.writeto(tmp_path / "sky.fits", np.ones((5, 5)))
    with pytest.raises(InputError, match=r"sky\.fits: is an image"):
        read(tmp_path / "sky.fits")


def test_an_error_page_under_a_fits_name_is_a_failed_download(save):
    with pytest.raises(InputError, match="download may have failed"):
        read(save("<html>503</html>", "a.fits"))


@pytest.mark.parametrize(
    ("name", "named", "star_id"),
    [("a.fits", "HD 123", "HD 123"), ("tic5.fits", "HD 123", "TIC 5"), ("a.fits", "None", "a"), ("a.fits", "", "a")],
)
def test_a_name_in_the_header_comes_before_the_files(tmp_path, name, named, star_id):
    assert read(write_fits(tmp_path / name, {"TIME": TIME_D, "FLUX": COUNTS}, OBJECT=named)).meta.star_id == star_id


ROLL = 40 * ((TIME_D * 4.08) % 1 - 0.5)
STAR = 24 * np.sin(2 * np.pi * TIME_D / 5)  # as in COUNTS, which has noise too


@pytest.mark.parametrize("names", ["flux trtime trposi", "flux trend_t trend_p", "flux_1 trend_t_1 trend_p_1"])
@pytest.mark.parametrize("flux", [COUNTS - STAR, COUNTS + ROLL], ids=["archive", "command"])
def test_k2sc_keeps_the_star_and_loses_the_roll(tmp_path, names, flux):
    columns = dict(zip(names.split(), (flux, 12_000 + STAR, 12_000 + ROLL), strict=True))
    path = write_fits(tmp_path / "a.fits", {"time": TIME_D, **columns}, TELESCOP="K2")
    for curve in (read(path), as_data(Table.read(path))):
        assert curve.flux_ppm - curve.flux_ppm.mean() == pytest.approx(PPM - PPM.mean(), abs=3)


def test_tglcs_saturation_flag_marks_no_point_as_bad(tmp_path):
    flags = {"TESS_flags": at_row(3, 4, NO_FLAGS).astype("i2"), "TGLC_flags": at_row(8, 5, NO_FLAGS + 4).astype("i2")}
    path = write_fits(tmp_path / "a.fits", {"time": TIME_D, "aperture_flux": COUNTS, **flags}, TELESCOP="TESS")
    assert_is_the_star(read(path), without_rows(3, 8))


@pytest.mark.parametrize(
    ("amplitude", "period_d", "column"), [(0.3, 0.55, "FRAW"), (0.3, 0.245, "FCOR"), (0.01, 0.55, "FCOR")]
)
def test_everests_correction_is_undone_where_it_damped_a_large_pulsation(tmp_path, amplitude, period_d, column):
    wave = amplitude * np.sin(2 * np.pi * TIME_D / period_d)
    columns = {"TIME": TIME_D, "FCOR": COUNTS * (1 + wave / 3), "FRAW": COUNTS * (1 + wave), "FRAW_ERR": FLAT}
    assert read(write_fits(tmp_path / "a.fits", columns, TELESCOP="K2")).meta.flux_column == column


@pytest.mark.parametrize(
    ("name", "cards"), [("a.fits", {"ORIGIN": "CEA & SSI"}), ("a_COR_filt_inp.fits", {}), ("a.fits", {})]
)
def test_an_image_of_two_columns_is_a_light_curve(tmp_path, name, cards):
    fits.writeto(tmp_path / name, np.c_[TIME_D + 57_000, PPM], fits.Header(cards))
    assert_is_the_star(read(tmp_path / name))


def test_files_of_one_layout_keep_their_own_headers_and_lengths(tmp_path):
    stars = [(1, 4800.0, 10.5, 2.4, 1001), (2, 99999.0, None, 0.0, 700), (3, 6100.0, 1.2, 4.3, 900)]
    for tic, teff, radius, logg, rows in stars:
        columns = {name: column[:rows] for name, column in spoc_columns().items()}
        curve = read(write_spoc(tmp_path / "a.fits", columns, TICID=tic, TEFF=teff, RADIUS=radius, LOGG=logg))
        known = (teff, radius, logg) if radius else (np.nan,) * 3
        assert (curve.meta.star_id, len(curve.time_d), curve.meta.flux_unit) == (f"TIC {tic}", rows, "counts")
        assert (curve.meta.teff, curve.meta.radius, curve.meta.logg) == pytest.approx(known, nan_ok=True)

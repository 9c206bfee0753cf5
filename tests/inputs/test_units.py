"""A flux is read in its true unit, or the message asks for it."""

import astropy.units as u
import numpy as np
import pytest
from astropy.table import QTable
from inputs.made_up import COUNTS, MAG, PPM, RELATIVE, TIME_D, assert_is_the_star, csv_text

from fliperclass import InputError, LightCurve, classify, read
from fliperclass.inputs import ReadOptions, as_data
from fliperclass.photon_noise import expected_noise_ppm

pytestmark = pytest.mark.filterwarnings("ignore:.*tpfmodel")


@pytest.mark.parametrize(
    ("flux", "unit", "assumed"), [(PPM, "ppm", True), (PPM / 1e6, "relative", True), (RELATIVE, "counts", False)]
)
def test_the_one_believable_unit_is_taken_and_recorded(flux, unit, assumed):
    curve = LightCurve(TIME_D, flux)
    assert_is_the_star(curve)
    assert (curve.meta.flux_unit, curve.meta.unit_assumed) == (unit, assumed)
    assert not LightCurve(TIME_D, flux, flux_unit=unit).meta.unit_assumed


@pytest.mark.parametrize(("flux", "unit"), [(PPM / 1e4, "percent"), (PPM / 1e3, "ppt"), (MAG, "mag")])
def test_of_two_believable_units_the_true_one_is_offered(flux, unit):
    with pytest.raises(InputError, match=rf"give flux_unit \(.*{unit}"):
        LightCurve(TIME_D, flux)
    assert_is_the_star(LightCurve(TIME_D, flux, flux_unit=unit))


@pytest.mark.parametrize("level", [300, 12_000, 5e6])
@pytest.mark.parametrize("unit", [None, "counts"])
def test_counts_less_their_median_are_refused(level, unit):
    counts = (level * RELATIVE).astype("f4").astype(float)
    with pytest.raises(InputError, match="add it back"):
        LightCurve(TIME_D, counts - np.median(counts), flux_unit=unit)


@pytest.mark.parametrize(
    ("flux", "given"),
    [
        (PPM, {"flux_err": 2.0}),  # counts of a bright, variable star
        (PPM / 1e6, {"flux_err": 3.6}),
        (PPM, {"mag": 15}),
        (PPM / 1e5, {"mag": 5}),  # per cent of a bright star
        (PPM / 100, {"mag": 15, "flux_unit": "ppm"}),
        (PPM / 1e6, {"flux_unit": "ppm"}),
        (PPM, {"flux_unit": "relative"}),
        (COUNTS, {"flux_unit": "mag"}),
    ],
)
def test_a_reading_that_is_contradicted_is_refused(flux, given):
    with pytest.raises(InputError, match="flux_unit"):
        LightCurve(TIME_D, flux, **given)


@pytest.mark.parametrize(("mag", "status"), [(10.5, "ok"), (15.5, "error")])
def test_a_catalogues_magnitude_can_contradict_an_assumed_unit(save, mag, status):
    path = save(csv_text({"time": TIME_D, "flux": PPM}), "TIC5.csv")
    assert classify(path, catalog={"tic": [5], "tmag": [mag]}, model="paper-kepler").loc[0, "status"] == status


def test_an_impossible_scatter_is_refused_whatever_the_label(save):
    with pytest.raises(InputError, match=r"scatters by only 0\.0014 ppm"):
        read(save(csv_text({"time": TIME_D, "flux_ppm": PPM / 1e6})))


def test_a_magnitude_settles_that_a_faint_stars_flux_is_a_fraction():
    with pytest.raises(InputError, match="relative or percent"):
        LightCurve(TIME_D, PPM / 1e5)
    assert LightCurve(TIME_D, PPM / 1e5, mag=14).meta.flux_unit == "relative"


def test_errors_left_in_counts_are_unknown():
    assert np.isnan(LightCurve(TIME_D, RELATIVE, 3.6).error_ppm)


@pytest.mark.parametrize(
    ("flux", "unit"),
    [(PPM, None), (RELATIVE, None), (PPM / 1e6, "relative"), (PPM / 1e3, "ppt"), (COUNTS, "counts")],
)
@pytest.mark.parametrize("label", [u.def_unit("ppm", 1e-6 * u.one), 1])
def test_what_was_done_to_a_kepseismic_object_wins_over_its_header(flux, unit, label):
    table = QTable({"time": TIME_D, "flux": flux * label}, meta={"ORIGIN": "CEA & SSI"})
    assert_is_the_star(as_data(table, ReadOptions(flux_unit=unit)))


def test_an_edited_everest_flux_is_the_one_read():
    archive = {"fcor": COUNTS[::-1], "fraw": COUNTS[::-1], "fraw_err": COUNTS / 1e3}
    assert_is_the_star(as_data(QTable({"time": TIME_D, "flux": RELATIVE, **archive})))


@pytest.mark.filterwarnings("ignore")
def test_a_real_kepseismic_object_made_relative(shared):
    import lightkurve

    (path,) = (shared / "formats").glob("*kepseismic*")
    curve = lightkurve.read(path)[:3000]
    ppm = as_data(curve).flux_ppm
    assert ppm == pytest.approx(read(path).flux_ppm[:3000])
    curve.flux = 1 + curve.flux.value / 1e6
    assert as_data(curve).flux_ppm.std() == pytest.approx(ppm.std(), rel=1e-3)


def test_the_noise_of_faint_stars_is_the_skys():
    noise_ppm = np.array([expected_noise_ppm("TESS", tmag, 1800) for tmag in (17, 18, 19, 20, 21)])
    assert noise_ppm[1:] / noise_ppm[:-1] == pytest.approx(10**0.4)

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.time import Time
from astropy.timeseries import TimeSeries
from astropy.utils.masked import Masked
from inputs.made_up import (
    COUNTS,
    MAG,
    PPM,
    TIME_D,
    assert_is_the_star,
    at_row,
    csv_text,
    spoc_columns,
    without_rows,
    write_spoc,
)

from fliperclass import InputError, LightCurve, UsageError, classify
from fliperclass.inputs import as_data, best_products

pytestmark = pytest.mark.filterwarnings("ignore:.*tpfmodel")
TIME = Time(2457000, TIME_D, format="jd", scale="tdb")


@pytest.mark.parametrize("model", ["paper-kepler", "survey"])
def test_one_star_gives_one_row_in_whatever_form(tmp_path, save, model):
    import lightkurve

    columns = {name: column.astype(float) for name, column in spoc_columns().items()}
    path = write_spoc(tmp_path / "a.fits", CREATOR="LightCurveExporterPipelineModule", ORIGIN="NASA/Ames")
    time, raw, flux, error, _ = columns.values()
    forms = [
        path,
        save(csv_text(columns), "TIC123.csv"),
        LightCurve(time, flux, error, raw_flux=raw, star_id="tic123"),
        lightkurve.LightCurve(columns | {"time": TIME, "flux": flux, "flux_err": error}, meta={"TICID": 123}),
    ]
    del forms[-1]["TIME"]
    catalog = {"tic": [123], "teff": [5800.0], "mag": [9.5]}
    first, *others = (classify(form, catalog=catalog, model=model) for form in forms)
    assert first.loc[0, "status"] == "ok"
    origin = ["files", "sectors", "flux_column"]
    for other in others:
        pd.testing.assert_frame_equal(other.drop(columns=origin), first.drop(columns=origin), rtol=1e-5)


@pytest.mark.parametrize(
    ("time", "flux"),
    [
        (list(TIME_D), list(COUNTS)),
        (TIME_D.astype(">f8"), COUNTS.astype(">f4")),
        (pd.Series(TIME_D), pd.Series(COUNTS)),
        (TIME, COUNTS * u.electron / u.s),
        (TIME.datetime64, MAG * u.mag),
        (TIME_D * 24 * u.h, PPM / 1e4 * u.percent),
        (TIME_D[::-1], COUNTS[::-1]),
    ],
)
def test_arrays_of_every_kind(time, flux):
    assert_is_the_star(LightCurve(time, flux))
    assert_is_the_star(as_data((time, flux)))


@pytest.mark.parametrize("masked", [np.ma.masked_array, lambda values, mask: Masked(values * u.ct, mask)])
def test_a_masked_value_changes_nothing(masked):
    curve = LightCurve(TIME_D, masked(at_row(5, 1e9, COUNTS), at_row(5, True, False)))
    assert_is_the_star(curve, without_rows(5))
    assert type(curve.flux_ppm) is type(curve.time_d) is np.ndarray


def test_the_callers_arrays_are_left_alone():
    time, flux = TIME_D + 2457000, at_row(5, np.nan, COUNTS)
    LightCurve(time, flux)
    assert np.array_equal(time, TIME_D + 2457000)
    assert np.array_equal(flux, at_row(5, np.nan, COUNTS), equal_nan=True)


def test_tables():
    import lightkurve

    one = lightkurve.LightCurve(time=TIME, flux=COUNTS)
    frame = pd.DataFrame({"time": TIME_D, "flux": COUNTS})
    given = [frame, frame.to_records(), TimeSeries(time=TIME, data={"flux": COUNTS}), one.normalize("ppm")]
    for table in given:
        assert_is_the_star(as_data(table))


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"flux": COUNTS[1:]}, InputError, "different lengths"),
        ({"flux": np.c_[COUNTS, COUNTS]}, InputError, "one dimension"),
        ({"flux": ["bright"] * len(TIME_D)}, InputError, "no numbers"),
        ({"flux": PPM / 20}, InputError, "give flux_unit"),
        ({"teff": 3.76}, UsageError, "kelvin"),
        ({"mission": "Hubble"}, UsageError, "not a mission"),
    ],
)
def test_wrong_arrays_are_explained(arguments, error, cause):
    with pytest.raises(error, match=cause):
        LightCurve(**{"time": TIME_D, "flux": COUNTS} | arguments)


@pytest.mark.parametrize("given", [3, COUNTS, pd.Series(COUNTS)], ids=type)
def test_what_is_no_curve_is_named(given):
    with pytest.raises(UsageError, match=f"a {type(given).__name__} is not a light curve"):
        as_data(given)


def test_sectors_come_once_each_and_in_order_however_they_are_given():
    early, late = LightCurve(TIME_D, COUNTS), LightCurve(TIME_D + 27, COUNTS)
    kepler = LightCurve(300 + np.arange(len(COUNTS)) * 1765.5 / 86400, COUNTS)  # in days since 2454833
    assert best_products([late, early, kepler, late]) == [kepler, early, late]
    assert kepler.time_d[0] == 300 + 2454833 - 2457000


def test_rows_of_numbers_and_a_series_are_curves():
    assert_is_the_star(as_data(np.c_[TIME_D, COUNTS]))
    assert_is_the_star(as_data(pd.Series(COUNTS, pd.Index(TIME_D, name="time"))))


def test_one_error_serves_all_points():
    assert LightCurve(TIME_D, COUNTS, 1.2).error_ppm == pytest.approx(100)

"""Collections of any kind are opened down to single curves, and no further."""

import lightkurve
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.time import Time

from fliperclass import UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.pipeline.sources import sources

TIME_D = 1400 + np.arange(300) / 48
FLUX = 1 + 1e-3 * np.sin(TIME_D)
CURVE = lightkurve.LightCurve(time=Time(TIME_D, format="btjd"), flux=FLUX)
PAIR = np.array([TIME_D, FLUX])


@pytest.mark.parametrize(
    ("given", "curves"),
    [
        (PAIR, 1),
        ([PAIR.T, PAIR.T], 2),
        (pd.Series(FLUX, pd.Index(TIME_D, name="time")), 1),
        ([list(TIME_D), list(FLUX)], 1),
        ([PAIR, PAIR], 2),
        (np.array([PAIR] * 3), 3),
        ([(TIME_D, FLUX), pd.DataFrame({"time": TIME_D, "flux": FLUX}).to_records()], 2),
        ([pa.table({"time": TIME_D, "flux": FLUX}), {"time": TIME_D, "flux": FLUX}], 2),
        ([CURVE, [lightkurve.LightCurveCollection([CURVE, CURVE])]], 3),
    ],
)
def test_each_curve_is_one_source(given, curves):
    found = list(sources(given, ReadOptions()))
    assert [source.path for source in found] == [f"curve {number + 1}" for number in range(curves)]
    assert all(source.given.time_d == pytest.approx(TIME_D) for source in found)


@pytest.mark.parametrize("given", [FLUX, list(FLUX), None], ids=type)
def test_what_holds_no_curve_is_refused(given):
    with pytest.raises(UsageError, match="is not a light curve"):
        list(sources(given, ReadOptions()))

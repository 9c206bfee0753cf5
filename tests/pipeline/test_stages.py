"""`power_spectrum` and `fliper` take one curve in any form that `classify` takes."""

from pathlib import Path

import lightkurve
import numpy as np
import pytest
from astropy.time import Time

import fliperclass

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
GIANT = EXAMPLES / "sim340_000000.fits"


def test_every_form_of_a_curve_gives_the_values_of_its_row():
    curve = fliperclass.read(GIANT)
    time, flux = curve.time_d, 1 + 1e-6 * curve.flux_ppm
    row = fliperclass.classify(GIANT, model="paper").iloc[0]
    forms = [GIANT, curve, (time, flux), lightkurve.LightCurve(time=Time(time, format="btjd"), flux=flux)]
    for form in [*forms, fliperclass.power_spectrum(GIANT)]:
        assert fliperclass.fliper(form).values == pytest.approx([row.fp07, row.fp7, row.fp20, row.fp50], rel=1e-3)


def test_reading_options_apply():
    corrected, raw = (fliperclass.power_spectrum(GIANT, flux_column=name) for name in ("PDCSAP_FLUX", "SAP_FLUX"))
    assert not np.allclose(corrected.psd, raw.psd)


@pytest.mark.parametrize(
    ("given", "error", "cause"),
    [
        (EXAMPLES, fliperclass.UsageError, "several were given"),
        ([], fliperclass.UsageError, "none was given"),
        (3, fliperclass.UsageError, "not a light curve"),
        (EXAMPLES / "labels.csv", fliperclass.InputError, "labels.csv"),
        ({"time": np.arange(300) / 48, "flux": np.full(300, np.nan)}, fliperclass.InputError, "points"),
    ],
)
def test_anything_else_is_explained(given, error, cause):
    with pytest.raises(error, match=cause):
        fliperclass.power_spectrum(given)


def test_the_sectors_of_a_collection_are_transformed_together():
    curve = fliperclass.read(GIANT)
    later = (curve.time_d + 28, 1 + 1e-6 * curve.flux_ppm)
    one, both = fliperclass.power_spectrum(curve), fliperclass.power_spectrum([curve, later])
    assert both.span_d == pytest.approx(one.span_d + 28, abs=0.1)
    assert both.psd.mean() == pytest.approx(one.psd.mean(), rel=0.1)

"""A survey model that a user stored must give the same answers in every later release."""

import json
from pathlib import Path

import numpy as np
import pytest
from curves import curve, eclipses, sine, times

import fliperclass
from fliperclass.errors import UsageError
from fliperclass.metadata import Metadata
from fliperclass.models.survey import SurveyModel

# Small random networks that weigh every input. Never make these two files again.
FORMAT_1 = Path(__file__).parent / "format-1.npz"


def fixed_curves():
    for cadence_s, teff in ((1800, 4800), (120, np.nan)):
        time_d = times(cadence_s)
        hiss = 300 * np.sin(0.37 * np.arange(len(time_d)) ** 2)  # no generator, whose stream might change
        modes = sum(sine(time_d, 13.7 * k**1.3, 9000 / k, k) for k in range(1, 11))
        for flux_ppm in (modes, 0.1 * modes + eclipses(time_d)):
            yield curve(time_d, flux_ppm + hiss, meta=Metadata(teff=teff))


def test_format_1_gives_the_answers_that_it_gave():
    table = fliperclass.classify(list(fixed_curves()), model=FORMAT_1)
    stored = json.loads(FORMAT_1.with_suffix(".json").read_text())
    np.testing.assert_allclose(table[["p_a", "p_b", "p_unknown"]], stored, atol=2e-3)


@pytest.mark.parametrize("name", ["centre", "weights_1", "biases_2", "weights_3", "centres", "radii"])
@pytest.mark.parametrize("spoil", [lambda a: a[..., 1:], lambda a: a * np.nan, lambda a: a.astype(float)])
def test_arrays_that_do_not_fit_are_refused(name, spoil):
    model = fliperclass.load_model(FORMAT_1)
    arrays = model.to_arrays()
    with pytest.raises(ValueError, match=r"fit|wrong"):
        SurveyModel.from_arrays(model.description, arrays | {name: spoil(arrays[name])})


def test_other_features_are_refused(tmp_path):
    model = fliperclass.load_model(FORMAT_1)
    model.description.features[0] = "something_new"
    fliperclass.save_model(model, tmp_path / "new.npz")
    with pytest.raises(UsageError, match=r"new\.npz.*does not measure.*something_new"):
        fliperclass.load_model(tmp_path / "new.npz")

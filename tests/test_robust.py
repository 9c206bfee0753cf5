"""The compiled medians and copies, against numpy and plain sorting."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fliperclass.robust import compress, median, select


@given(st.lists(st.integers(-5, 5).map(float) | st.floats(-1e9, 1e9), min_size=1, max_size=80), st.data())
def test_select_agrees_with_sorting(values, data):
    rank = data.draw(st.integers(0, len(values) - 1))
    found = select(np.array(values), rank)
    assert found in values
    assert np.float32(found) == np.float32(sorted(values)[rank])


@pytest.mark.parametrize("scale", [1e-30, 1.0, 1e25])
def test_the_median_of_a_long_flux_in_any_unit(scale):
    flux = scale * np.random.default_rng(0).normal(1, 1e-3, 20_001)
    assert median(flux) / np.median(flux) == pytest.approx(1, abs=2e-7)


def test_nothing_has_no_median():
    assert np.isnan(median(np.empty(0)))


@given(st.integers(0, 700), st.sampled_from([0.0, 0.003, 0.5, 1.0]), st.integers(0, 99))
def test_compress_agrees_with_indexing(size, dropped, seed):
    values, chance = np.random.default_rng(seed).random((2, size))
    np.testing.assert_array_equal(compress(values, chance >= dropped), values[chance >= dropped])

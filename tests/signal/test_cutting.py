import numpy as np
import pytest
from curves import curve, noise, times

from fliperclass import power_spectrum
from fliperclass.signal import pieces, random_piece, segments


def joined(*parts):
    time_d = np.concatenate(parts)
    return curve(time_d, noise(time_d))


def test_four_years_become_sectors_and_lose_no_point():
    whole = joined(times(1765.5, days=1470, gap=False))
    cut = pieces(whole)
    assert len(cut) == 54
    assert np.array_equal(np.concatenate([piece.time_d for piece in cut]), whole.time_d)


def test_no_transform_spans_years():
    whole = joined(times(), times(days=54) + 730)
    assert [round(s.spectrum.span_d) for s in segments(whole)] == [27, 26, 26]
    assert power_spectrum(whole).span_d == pytest.approx(54, abs=0.1)


@pytest.mark.parametrize("cadences_s", [(1800, 120), (120, 1800), (200, 120)])
@pytest.mark.parametrize("gap_d", [0.001, 1.0])
def test_each_cadence_gets_its_own_piece(cadences_s, gap_d):
    first, second = (times(cadence_s, days=13, gap=False) for cadence_s in cadences_s)
    cut = segments(joined(first, second + 13 + gap_d))
    assert [round(s.spectrum.cadence_s) for s in cut] == list(cadences_s)


def test_irregular_sampling_is_one_piece():
    assert len(pieces(joined(np.sort(np.random.default_rng(0).uniform(0, 27, 5000))))) == 1


def test_random_pieces_are_seeded_full_and_varied():
    whole = joined(times(days=300), times() + 900)
    starts = [random_piece(whole, np.random.default_rng(seed)) for seed in (0, 0, 1, 2, 3)]
    assert len({piece.time_d[0] for piece in starts}) == 4
    assert all(24 < np.ptp(piece.time_d) <= 27.4 for piece in starts)

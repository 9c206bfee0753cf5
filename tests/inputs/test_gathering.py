import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fliperclass.lightcurve.gathering import good_rows

ROW = np.dtype([("time", ">f8"), ("flux", ">f4"), ("raw", ">f4"), ("quality", ">i4"), ("other", ">f8")])
FLAGS = st.sampled_from([0, 0, 1, 64, 256, 1 << 16, 1 << 24, -(2**31)])
ROWS = st.lists(st.tuples(st.floats(), st.floats(width=32), st.floats(width=32), FLAGS, st.just(0.0)), max_size=30)


@given(ROWS, st.sampled_from([-1, 0, 3, 17087, 1 << 24]))
def test_big_endian_rows_are_read_in_place_as_numpy_reads_them(rows, mask):
    table = np.frombuffer(np.array(rows, ROW).tobytes(), ROW)
    good = (abs(table["time"]) < 1e30) & (abs(table["flux"].astype(float)) < 1e30) & (table["quality"] & mask == 0)
    kept, places, rising, has_raw = good_rows(table["time"], table["flux"], table["raw"], table["quality"], mask)
    assert places.tolist() == np.flatnonzero(good).tolist()
    np.testing.assert_array_equal(kept[:, : len(places)], [table[name][good] for name in ("time", "flux", "raw")])
    assert rising == (np.diff(table["time"][good]) > 0).all()
    assert has_raw == (abs(table["raw"][good].astype(float)) < 1e30).all()

"""One made-up star, and ways to save it."""

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits

TIME_D = 1500 + np.arange(1001) / 48
RELATIVE = 1 + 2e-3 * np.sin(2 * np.pi * TIME_D / 5) + 3e-4 * np.random.default_rng(1).normal(size=len(TIME_D))
RELATIVE /= np.median(RELATIVE)
COUNTS, PPM, MAG = 12_000 * RELATIVE, 1e6 * (RELATIVE - 1), 10 - 2.5 * np.log10(RELATIVE)
NO_FLAGS = np.zeros(len(TIME_D), np.int32)


def assert_is_the_star(curve, rows=slice(None), start_d=1500.0):
    """To 3 ppm, since without some rows the median moves a little; and to a tenth of a second."""
    assert curve.time_d == pytest.approx((TIME_D - 1500 + start_d)[rows], abs=1e-6)
    assert curve.flux_ppm - curve.flux_ppm.mean() == pytest.approx(PPM[rows] - PPM[rows].mean(), abs=3)


def csv_text(columns=None, **style):
    columns = {"time": TIME_D, "flux": COUNTS} if columns is None else columns
    return pd.DataFrame(columns).to_csv(**{"index": False, "lineterminator": "\n"} | style)


def write_fits(path, columns, **cards):
    table = fits.BinTableHDU(np.rec.fromarrays(list(columns.values()), names=list(columns)))
    fits.HDUList([fits.PrimaryHDU(header=fits.Header(cards)), table]).writeto(path, overwrite=True)
    return path


def spoc_columns(**changes):
    flux = {"SAP_FLUX": COUNTS.astype("f4") - 3000, "PDCSAP_FLUX": COUNTS.astype("f4")}
    return {"TIME": TIME_D, **flux, "PDCSAP_FLUX_ERR": np.full(len(TIME_D), 3.6, "f4"), "QUALITY": NO_FLAGS} | changes


def write_spoc(path, columns=None, **cards):
    header = {"TELESCOP": "TESS", "TICID": 123, "SECTOR": 7, "TEFF": 5800.0, "TESSMAG": 9.5} | cards
    return write_fits(path, columns or spoc_columns(), **header)


def at_row(row, value, others):
    return np.where(np.arange(len(TIME_D)) == row, value, others)


def without_rows(*rows):
    return np.delete(np.arange(len(TIME_D)), rows)

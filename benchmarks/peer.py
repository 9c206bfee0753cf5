"""The fastest pipeline that we can put together from public parts: python peer.py FOLDER OUT.csv

fitsio reads, nifty-ls transforms, and a 200-tree forest is called once for all stars. It computes only the four
FliPer values: no cleaning, no seismology. The forest is fitted to noise, since only its cost matters.
"""

import sys
from pathlib import Path

import fitsio
import nifty_ls
import numpy as np
from sklearn.ensemble import RandomForestClassifier

BAD_QUALITY = 17087
BAND_STARTS_UHZ, BAND_END_UHZ = (0.7, 7, 20, 50), 277


def inputs_of(path: Path) -> list[float]:
    with fitsio.FITS(path) as file:
        header, table = file[0].read_header(), file[1].read()
    days, counts = (table[name].astype(float) for name in ("TIME", "PDCSAP_FLUX"))
    kept = np.isfinite(days + counts) & ((table["QUALITY"] & BAD_QUALITY) == 0)
    days, counts = days[kept], counts[kept]
    megaseconds, flux_ppm = 0.0864 * (days - days[0]), 1e6 * (counts / np.median(counts) - 1)

    step, resolution_uhz = np.median(np.diff(megaseconds)), 1 / megaseconds[-1]
    n_bins = int(1 / (2 * step * resolution_uhz))
    grid = {"fmin": resolution_uhz, "fmax": n_bins * resolution_uhz, "Nf": n_bins}
    periodogram = nifty_ls.lombscargle(megaseconds, flux_ppm, **grid, fit_mean=False, normalization="psd", nthreads=1)
    frequency_uhz, psd = periodogram.freq(), 2 * step * periodogram.power

    noise = psd[-20:].mean()
    edges = np.searchsorted(frequency_uhz, [*BAND_STARTS_UHZ, BAND_END_UHZ])
    return [*(psd[start : edges[-1]].mean() - noise for start in edges[:-1]), header["TEFF"]]


if __name__ == "__main__":
    noise = np.random.default_rng(0).normal(size=(500, 5))
    forest = RandomForestClassifier(200, random_state=0).fit(noise, noise[:, 0].round())
    rows = np.array([inputs_of(path) for path in sorted(Path(sys.argv[1]).glob("*.fits"))])
    np.savetxt(sys.argv[2], np.hstack([rows, forest.predict_proba(rows)]), delimiter=",")

"""What an astronomer would write without fliperclass: the four FliPer values of SPOC files, and a forest.

    python -m benchmarks.peers tuned FOLDER OUT.csv    fitsio and nifty-ls, the fastest public parts
    python -m benchmarks.peers usual FOLDER OUT.csv    lightkurve

Neither cleans a curve or looks for oscillations. The forest has learnt noise, since only its cost matters.
"""

import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier

BAND_STARTS_UHZ, BAND_END_UHZ = (0.7, 7, 20, 50), 277
NOISE_BINS = 20
TREES = 200
BAD_QUALITY = 17087  # the flags that lightkurve masks in TESS files by default
UHZ_IN_ONE_PER_DAY = 1e6 / 86400


class Measured(NamedTuple):
    frequency_uhz: np.ndarray
    psd: np.ndarray  # ppm²/µHz
    teff: float

    def fliper_and_teff(self) -> list[float]:
        below, noise = self.frequency_uhz <= BAND_END_UHZ, np.mean(self.psd[-NOISE_BINS:])
        means = (np.mean(self.psd[below & (self.frequency_uhz >= start)]) for start in BAND_STARTS_UHZ)
        return [*(mean - noise for mean in means), self.teff]


def with_lightkurve(path: Path) -> Measured:
    import lightkurve

    curve = lightkurve.read(path)
    periodogram = curve.remove_nans().normalize("ppm").to_periodogram(normalization="psd")
    return Measured(periodogram.frequency.value, periodogram.power.value, curve.meta["TEFF"])


def with_fitsio_and_nifty(path: Path) -> Measured:
    import fitsio
    import nifty_ls

    with fitsio.FITS(path) as file:
        header, table = file[0].read_header(), file[1].read()
    days, counts = (table[name].astype(float) for name in ("TIME", "PDCSAP_FLUX"))
    usable = np.isfinite(days) & np.isfinite(counts) & ((table["QUALITY"] & BAD_QUALITY) == 0)
    days, counts = days[usable], counts[usable]
    megaseconds = (days - days[0]) / UHZ_IN_ONE_PER_DAY
    step_ms, resolution_uhz = np.median(np.diff(megaseconds)), 1 / megaseconds[-1]
    n_bins = int(megaseconds[-1] / (2 * step_ms))  # up to the Nyquist frequency
    grid = {"fmin": resolution_uhz, "fmax": n_bins * resolution_uhz, "Nf": n_bins}
    flux_ppm = 1e6 * counts / np.median(counts) - 1e6
    periodogram = nifty_ls.lombscargle(megaseconds, flux_ppm, **grid, normalization="psd", fit_mean=False, nthreads=1)
    return Measured(periodogram.freq(), periodogram.power * 2 * step_ms, header["TEFF"])


PEERS = {"usual": with_lightkurve, "tuned": with_fitsio_and_nifty}


@cache
def forest() -> RandomForestClassifier:
    """Trees as deep as 500 examples of a handful of classes make them."""
    examples = np.random.default_rng(1).standard_normal((500, len(BAND_STARTS_UHZ) + 1))
    return RandomForestClassifier(TREES, random_state=1).fit(examples, np.rint(examples[:, 0]))


def classify(peer: str, folder: Path, output: Path) -> None:
    inputs = np.array([PEERS[peer](path).fliper_and_teff() for path in sorted(folder.glob("*.fits"))])
    np.savetxt(output, np.hstack([inputs, forest().predict_proba(inputs)]), delimiter=",")


if __name__ == "__main__":
    classify(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))

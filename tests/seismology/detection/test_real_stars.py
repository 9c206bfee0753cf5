"""Real stars against published values. No constant was fitted to the held-out ones."""

import zlib

import numpy as np
import pandas as pd
import pytest

from fliperclass import pipeline, signal
from fliperclass.inputs import read
from fliperclass.seismology import analyse

TRUTHS = {"numax": "numax_true", "logg": "logg_true"}


def analysed(paths, labels):
    rows = {}
    for star in pipeline.stars(paths):
        segments = [segment for data in star.data for segment in signal.segments(data)]
        rows[star.star_id] = analyse(segments, labels.teff.get(star.star_id, np.nan))._asdict()
    found = pd.DataFrame.from_dict(rows, orient="index").join(labels.rename(columns=TRUTHS))
    return found.assign(detected=found.oscillations == "detected", offset=found.numax / found.numax_true - 1)


def scatter(values):
    return 1.4826 * (values - values.median()).abs().median()


@pytest.fixture(scope="module")
def labels(shared):
    return pd.read_csv(shared / "stars" / "labels.csv", index_col="star_id")


@pytest.fixture(scope="module")
def held_out(shared, labels):
    paths = [*shared.glob("stars/kepler/*"), *shared.glob("stars/tess_30min/*")]
    ids = [f"{path.name[:3]} {path.name[3:].split('.')[0].split('_')[0]}" for path in paths]
    return analysed([path for path, name in zip(paths, ids, strict=True) if zlib.crc32(name.encode()) % 5 == 0], labels)


def test_kepler_giants(held_out):
    """The limits are the project's targets, widened by the sampling error of two hundred stars."""
    giants = held_out[held_out.numax_true.between(10, 250)]
    assert len(giants) > 200
    assert giants.detected.mean() > 0.95
    assert abs(giants.offset.median()) < 0.01
    assert scatter(giants.offset) < 0.04
    assert (giants.offset.abs() < 0.2).mean() > 0.97
    assert scatter(giants.logg - giants.logg_true) < 0.03
    assert 0.57 < ((giants.numax - giants.numax_true).abs() < giants.numax_err).mean() < 0.79


def test_other_classes_and_dwarfs_are_not_detected(held_out):
    others = held_out[(held_out.label != "solar_like") | (held_out.numax_true > 600)]
    assert len(others) > 500
    assert others.detected.mean() < 0.018


def test_tess_stars(shared, labels):
    found = analysed(shared / "stars" / "tess_2min", labels)
    giants, dwarfs = found[found.numax_true < 250], found[found.numax_true > 2000]
    assert len(giants) == 8
    assert giants.detected.all()
    assert giants.offset.abs().median() < 0.05
    assert not ((dwarfs.numax - dwarfs.numax_true).abs() > 3 * dwarfs.numax_err).any()
    assert not (found.numax[found.detected & (found.label == "lpv")] > 20).any()  # once fooled by leaked power


def test_the_giant_in_a_kepler_binary_is_found(shared, labels):
    assert analysed(shared / "stars" / "kepler" / "KIC10809677.csv.gz", labels).detected.all()


@pytest.mark.parametrize(
    ("name", "published"),  # Yu et al. 2018 and Sayeed et al. 2025
    [
        ("kplr010090916_283_COR_PSD_filt_inp.fits", 39.28),
        ("kic008564976_kasoc-psd_llc_v1.pow", 103.83),
        ("11802939_PS.txt", 568.06),
        ("kplr003457618_kasoc-ts_llc_v1.dat", 34.81),
        ("kplr010666592-2009131110544_slc.fits", 1145.36),
    ],
)
def test_ready_made_spectra_long_curves_and_short_cadence(shared, name, published):
    found = analyse(signal.segments(read(shared / "formats" / name)))
    assert found.oscillations == "detected"
    assert found.numax == pytest.approx(published, abs=3 * found.numax_err)
    assert found.numax_err < 0.05 * published

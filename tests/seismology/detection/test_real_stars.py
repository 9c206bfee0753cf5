"""Real stars against published values. These guard against regressions; tools/score_seismology.py gives the figures."""

import numpy as np
import pandas as pd
import pytest

from fliperclass import pipeline, signal
from fliperclass.inputs import read
from fliperclass.seismology.detection import detect
from fliperclass.training.hosts import FAINT_GMAG, in_host, read_hosts
from fliperclass.training.splits import fold_of


def detection_of(path):
    (star,) = pipeline.stars([path])
    return detect([segment for data in star.data for segment in signal.segments(data)], star.data[0].meta.teff)


def table(curves, truths):
    found = pd.DataFrame([detect(signal.segments(each))._asdict() for each in curves])
    return found.assign(detected=found.oscillations == "detected", offset=found.numax / np.asarray(truths) - 1)


@pytest.fixture(scope="module")
def stars(shared):
    labels = pd.read_csv(shared / "stars" / "labels.csv")
    labels = labels[labels.group.isin(["kepler", "tess_30min"]) & (labels.star_id.map(fold_of) == 1)]
    paths = [shared / "stars" / s.group / f"{s.star_id.replace(' ', '')}.csv.gz" for s in labels.itertuples()]
    return labels.assign(path=paths)[[path.is_file() for path in paths]].assign(curve=lambda t: t.path.map(read))


@pytest.fixture(scope="module")
def hosts(shared):
    return [host for host in read_hosts(shared / "systematics") if host.split == "validation"]


def test_kepler_giants(stars):
    giants = stars[stars.numax.between(10, 250)]
    found = table(giants.curve, giants.numax)
    assert len(found) > 200
    assert found.detected.mean() > 0.96
    assert abs(found.offset.median()) < 0.01
    assert 1.4826 * found.offset.abs().median() < 0.04
    assert 0.57 < (found.offset.abs() < found.numax_err / found.numax).mean() < 0.79


def test_other_classes_are_not_detected(stars):
    others = stars[stars.label != "solar_like"]
    assert len(others) > 300
    assert table(others.curve, np.nan).detected.mean() < 0.01


def test_giants_are_found_in_uncorrected_curves_and_bare_ones_show_none(stars, hosts):
    giants, bright = stars[stars.numax.between(10, 60)], [host for host in hosts if host.gmag < 12]
    found = table(map(in_host, giants.curve, bright * 2, [0.5] * len(giants)), giants.numax)
    assert (found.detected & (found.offset.abs() < 0.2)).mean() > 0.65
    assert table([host.curve for host in hosts if host.gmag >= FAINT_GMAG], np.nan).detected.mean() < 0.005


def test_dwarfs_and_subgiants(shared):
    labels = pd.read_csv(shared / "more_stars" / "labels.csv").query("group == 'kepler_short_cadence'")
    folder = shared / "more_stars" / "kepler_short_cadence"
    found = [detection_of(folder / f"{name.replace(' ', '')}.csv.gz") for name in labels.star_id]
    offsets = [each.numax / truth - 1 for each, truth in zip(found, labels.numax, strict=True) if each.numax > 0]
    assert sum(each.oscillations == "detected" for each in found) >= 5
    assert abs(np.mean(offsets)) < 0.02


@pytest.mark.parametrize(
    ("name", "published"),  # Yu et al. 2018 and Sayeed et al. 2025
    [
        ("formats/kplr010090916_283_COR_PSD_filt_inp.fits", 39.28),
        ("formats/kic008564976_kasoc-psd_llc_v1.pow", 103.83),
        ("formats/11802939_PS.txt", 568.06),
        ("formats/kplr003457618_kasoc-ts_llc_v1.dat", 34.81),
        ("formats/kplr010666592-2009131110544_slc.fits", 1145.36),
        ("cases/KIC8144907_ps.txt.gz", 208.0),  # narrow, tall modes
        ("cases/8783286_PS.txt.gz", 575.89),  # beside the artefacts of short cadence
    ],
)
def test_ready_made_spectra_long_curves_and_short_cadence(shared, name, published):
    found = detection_of(shared / name)
    assert found.oscillations == "detected"
    assert found.numax == pytest.approx(published, abs=max(3 * found.numax_err, 0.05 * published))
    assert found.numax_err < 0.05 * published


@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("6062024_PS.txt.gz", 1215.0),
        ("diluted_giant.csv.gz", 45.5),
        ("flattened_1day_giant.csv.gz", 10.3),
        ("flattened_2min_giant.csv.gz", 208.0),
    ],
)
def test_hard_oscillators_get_their_own_numax_or_none(shared, name, truth):
    assert not abs(detection_of(shared / "cases" / name).numax / truth - 1) > 0.15


@pytest.mark.parametrize(
    "name",
    ["ktwo212299288-c06_llc.fits.gz", "TIC179305185", "TIC410447919", "momentum_dump_sawtooth.csv.gz", "nova.csv.gz"],
)
def test_impostors_get_no_numax(shared, name):
    assert np.isnan(detection_of(shared / "cases" / name).numax)


def test_the_giant_in_a_kepler_binary_is_found(shared):
    assert detection_of(shared / "stars" / "kepler" / "KIC10809677.csv.gz").oscillations == "detected"

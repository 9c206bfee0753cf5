"""Every file of a star is used, or a note says why not."""

import numpy as np
import pytest
from inputs.made_up import COUNTS, TIME_D, csv_text

from fliperclass import LightCurve, classify
from fliperclass.inputs import best_products
from fliperclass.inputs.ids import mission_id_in_name
from fliperclass.metadata import Metadata


def product(name, cadence_s, amplitude=1e3, days=20):
    time_d = 300 + np.arange(0, days, cadence_s / 86400)
    return LightCurve.from_ppm(time_d, amplitude * np.sin(11 * time_d), Metadata(file=f"{name}.fits", product=name))


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (("K2", 58.85), ("EVEREST", 1765.5)),
        (("Kepler", 58.85), ("KEPSEISMIC", 1765.5)),
        (("SPOC", 20), ("SPOC", 120)),
        (("EVEREST", 1765.6), ("K2", 1765.4)),
        (("K2", 1765.5, 3e5), ("EVEREST", 1765.5, 2e4)),
        (("K2", 1765.5, 3e5), ("K2SFF", 1765.5, 3e5)),
    ],
)
def test_of_two_products_of_the_same_days(better, worse):
    better, worse, notes = product(*better), product(*worse), []
    assert best_products([worse, better], notes) == [better]
    assert notes == [f"{worse.meta.file}: left out, as {better.meta.file} covers the same days"]


@pytest.mark.parametrize("origin_d", [TIME_D[0], TIME_D.mean(), TIME_D[0] - 1])
@pytest.mark.parametrize("amplitude", [0, 0.2])
def test_sectors_with_their_own_origin_of_time_are_all_used(origin_d, amplitude):
    rng, wave = np.random.default_rng(0), amplitude * np.sin(70 * TIME_D)  # in one phase throughout
    curves = [LightCurve(TIME_D - origin_d, wave + rng.normal(1, 1e-3, len(TIME_D))) for _ in range(4)]
    assert len(best_products(curves)) == 4


@pytest.mark.parametrize("origin_d", [0, TIME_D[0], TIME_D.mean()])
@pytest.mark.parametrize(
    ("rows", "flux"),
    [
        (slice(None), (COUNTS / 7).round(3)),
        (slice(None), 12_000 + 3 * (COUNTS - 12_000)),
        (np.arange(len(TIME_D)) % 37 > 0, COUNTS - 24 * np.sin(2 * np.pi * TIME_D / 5)),
    ],
    ids=["rescaled", "amplified", "flattened and clipped"],
)
def test_a_copy_counts_once(origin_d, rows, flux):
    curves, notes = [LightCurve(TIME_D - 1500, COUNTS), LightCurve((TIME_D - origin_d)[rows], flux[rows])], []
    assert len(best_products(curves, notes)) == 1
    assert "it is a copy" in notes[0]


def test_the_row_names_a_file_that_was_left_out(save):
    paths = [save(csv_text({"time": TIME_D, "flux": COUNTS * k}), f"TIC5_{k}.csv") for k in (1, 2)]
    row = classify(paths, model="paper-kepler", jobs=1).iloc[0]
    assert (row["status"], row["n_segments"]) == ("ok", 1)
    assert row["message"] == "TIC5_2.csv: left out, as TIC5_1.csv covers the same days"
    assert "file_failed" not in row["flags"]


@pytest.mark.parametrize(
    ("name", "star_id"),
    [
        ("KIC_30min_9414102.csv", None),
        ("tic_120s_a.csv", None),
        ("TIC_20_sec.txt", None),
        ("tic_14_261136679.csv", None),
        ("epic_0.5d_flat.csv", None),
        ("KIC_30min_KIC9414102.csv", "KIC 9414102"),
        ("KIC9414102_30min.csv", "KIC 9414102"),
        ("TIC7_s0.csv", "TIC 7"),
        ("tic7s14.csv", "TIC 7"),
        ("TIC7_120s.csv", "TIC 7"),
    ],
)
def test_a_cadence_or_a_sector_in_a_name_is_no_id(name, star_id):
    assert mission_id_in_name(name) == star_id


def test_files_of_one_name_get_ids_of_their_own(save, tmp_path):
    for name in ("A/lc.csv", "B/lc.csv", "B/lc.txt", "B/other.csv"):
        save(csv_text(), f"data/{name}")
    ids = classify(tmp_path / "data", model="paper-kepler", jobs=1)["star_id"].tolist()
    assert ids == ["A/lc", "B/lc.csv", "B/lc.txt", "other"]

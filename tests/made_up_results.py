"""Result tables and light curves for the tests of plots and reports."""

import numpy as np
import pandas as pd

from fliperclass.classes import CLASSES
from fliperclass.results.columns import result_columns


def made_up_table(count, seed=0):
    """Every 50th row is a failure. None of the files exists."""
    rng = np.random.default_rng(seed)
    names = np.array(list(CLASSES))
    chances = rng.dirichlet(np.full(len(names), 0.08), count)
    ranks = np.argsort(-chances, axis=1)
    ids = [f"TIC {number}" for number in rng.permutation(count) * 7 + 1]
    detected = rng.random(count) < 0.3
    table = pd.DataFrame(
        {
            "star_id": ids,
            "files": [f"/nowhere/{name.replace(' ', '')}.fits" for name in ids],
            "status": "ok",
            "class_name": names[ranks[:, 0]],
            "probability": chances.max(axis=1),
            "second_class": names[ranks[:, 1]],
            **{f"p_{name}": chances[:, k] for k, name in enumerate(names)},
            "flags": rng.choice(["", "", "short", "hybrid;short", "noise_dominated"], count),
            "teff": np.round(3500 * 10 ** (0.06 * ranks[:, 0] + rng.normal(0, 0.03, count))),
            "fp07": 10 ** (ranks[:, 0] % 5 + rng.normal(2, 0.7, count)),
            "oscillations": np.where(detected, "detected", "not_detected"),
            "numax": np.where(detected, 10 ** rng.uniform(1, 3, count), np.nan),
            "logg": np.where(detected, rng.uniform(1.5, 4, count), np.nan),
            "model": "survey 1",
        }
    )
    failed = table.index % 50 == 49
    table.loc[failed, table.columns[3:-1]] = np.nan
    table.loc[failed, "status"] = "error"
    table.loc[failed, "message"] = [
        f"{name}.fits: too short: {k % 200} good points" if k % 3 else f"{name}.fits: the flux is constant"
        for k, name in enumerate(table["star_id"][failed])
    ]
    columns = result_columns(list(names))
    table = table.reindex(columns=[column.name for column in columns])
    texts = [column.name for column in columns if column.kind is str]
    return table.assign(**{name: table[name].astype(object).fillna("").astype(str) for name in texts})


def pulsation(period_d=0.55, amplitude_ppm=1e5, seed=0, days=27.0, cadence_s=1800, start_d=1400.0):
    """Times and flux in ppm of a lopsided wave with a little noise."""
    time_d = start_d + np.arange(0, days, cadence_s / 86400)
    angle = 2 * np.pi * time_d / period_d
    noise = np.random.default_rng(seed).normal(0, 0.02, len(time_d))
    return time_d, amplitude_ppm * (np.sin(angle) + 0.3 * np.sin(2 * angle) + noise)


def write_curve(path, **shape):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.transpose(pulsation(**shape)), delimiter=",", header="time_d,flux_ppm", comments="", fmt="%.6f")
    return path

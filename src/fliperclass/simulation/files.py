"""A folder of simulated light curves, with the truth about each star."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rustfits

from fliperclass.atomic import CACHED, replacing
from fliperclass.errors import UsageError
from fliperclass.lightcurve import LightCurve
from fliperclass.missions import BTJD
from fliperclass.parallel import count_jobs, ordered_map
from fliperclass.signal.cutting import FEWEST_POINTS
from fliperclass.simulation.instrument.observation import SECTOR_D, Observation, draw_observation
from fliperclass.simulation.instrument.observe import observe
from fliperclass.simulation.stars import LABELS, draw_star, recipes_of

LABELS_FILE = "labels.csv"
_STARS_A_TASK = 50
_STREAM = 0x51A2  # keeps these stars apart from those that a model with the same seed was trained on
_START_BTJD = 1683.35
_ELECTRONS_AT_TMAG_10 = 15_000.0  # per second
_CREATOR = "fliperclass LightCurve simulator"  # lightkurve looks for the word LightCurve


def simulate(
    output: str | os.PathLike[str],
    stars: int = 130,
    classes: str | Sequence[str] | None = None,
    *,
    noise: str = "noisy",
    cadence_s: float = 1800.0,
    days: float = SECTOR_D,
    tmag: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Write one FITS light curve per star, and `labels.csv`, to a new or empty folder. Returns the labels.

    A star depends on its class, its number and the seed alone, so one seed gives the same stars in any observation.

    Parameters
    ----------
    output : path
        The folder to write into.
    stars : int
        How many stars. They take the `classes` in turn; by default, all thirteen.
    noise : {"clean", "noisy", "sysnoisy"}
        The star alone, with white noise, or with systematics too.
    cadence_s, days : float
        The cadence in seconds, and the span in days.
    tmag : float, optional
        One TESS magnitude for all stars. By default, each has one that is typical of its class.

    Examples
    --------
    >>> labels = fliperclass.simulate("sky/", stars=260, noise="sysnoisy")  # doctest: +SKIP
    """
    labels = [classes] if isinstance(classes, str) else list(classes or LABELS)
    for label in labels:
        recipes_of(label)
    if stars < 1 or seed < 0:
        raise UsageError(f"stars must be at least 1 and the seed at least 0, not {stars} and {seed}")
    fixed: dict[str, Any] = {"level": noise, "cadence_s": cadence_s, "days": days, "product": "spoc"}
    fixed |= {} if tmag is None else {"tmag": tmag}
    if Observation(**fixed).points < FEWEST_POINTS:  # it also refuses what is out of range
        raise UsageError(f"{days:g} days at {cadence_s:g} s make under {FEWEST_POINTS} points, too few to classify")
    jobs, folder = count_jobs(jobs), Path(output)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already holds something: give a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    tasks = (range(start, min(start + _STARS_A_TASK, stars)) for start in range(0, stars, _STARS_A_TASK))
    truths = ordered_map(partial(_write_stars, folder, labels, fixed, seed), tasks, jobs)
    table = pd.DataFrame(chain.from_iterable(truths))
    with replacing(folder / LABELS_FILE, CACHED) as draft:
        table.to_csv(draft, index=False, float_format="%.7g")
    return table


def _write_stars(folder: Path, labels: list[str], fixed: dict[str, Any], seed: int, numbers: range) -> list[dict]:
    truths = []
    for number in numbers:
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_STREAM, number)))
        star = draw_star(labels[number % len(labels)], rng)
        observation = draw_observation(rng, **({"tmag": round(star.tmag, 2)} | fixed))
        curve = observe(star, observation, rng).curve
        star_id = f"sim{seed}_{number:06d}"
        _write_curve(folder / f"{star_id}.fits", curve)
        truth = {"star_id": star_id, "label": star.label, "subtype": star.subtype, "teff": round(star.catalog_teff)}
        truth |= {"mag": observation.tmag, "true_teff": round(star.teff)}
        truth |= {name: getattr(star, name) for name in ("numax", "dnu", "logg", "period_d", "rotation_d")}
        truth |= {"dilution": observation.dilution, "noise_ppm": observation.noise_ppm, "parts": ";".join(star.parts)}
        truths.append(truth)
    return truths


def _write_curve(path: Path, curve: LightCurve) -> None:
    """With the columns and keywords of a SPOC light curve, so that other programs read it too."""
    rate = _ELECTRONS_AT_TMAG_10 * 10 ** (0.4 * (10 - curve.meta.mag))
    ppm = {"PDCSAP_FLUX": 1e6 + curve.flux_ppm}
    if np.isfinite(curve.error_ppm):
        ppm["PDCSAP_FLUX_ERR"] = np.full(len(curve.time_d), curve.error_ppm)
    if curve.raw_ppm is not None:
        ppm["SAP_FLUX"] = 1e6 + curve.raw_ppm
    fluxes = {name: (1e-6 * rate * values).astype(np.float32) for name, values in ppm.items()}
    origin = {"TELESCOP": "TESS", "ORIGIN": "fliperclass", "CREATOR": _CREATOR, "SIMDATA": True, "OBJECT": path.stem}
    star = {"TESSMAG": curve.meta.mag, "TEFF": round(curve.meta.teff)}
    with rustfits.FITS(path, "w+") as fits:
        fits.write_table(
            {"TIME": _START_BTJD + curve.time_d, **fluxes, "QUALITY": np.zeros(len(curve.time_d), np.int32)},
            extname="LIGHTCURVE",
            units={"TIME": "d"} | dict.fromkeys(fluxes, "e-/s"),
            header={"BJDREFI": int(BTJD), "BJDREFF": 0.0, "TIMESYS": "TDB", "CROWDSAP": round(curve.meta.crowdsap, 4)},
        )
        fits[0].header.update(origin | star)

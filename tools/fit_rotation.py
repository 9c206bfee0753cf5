"""Fit the network that chooses among candidate periods of rotation, and the error of the period.

    python tools/fit_rotation.py SHARED [--cross-validate]

It learns from Kepler's rotators outside fold 0, as they are, as TESS would see them and inside the training hosts;
from simulated rotators, which add slow stars and several sectors; and from faint hosts alone, which have no period.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from period_samples import Case, real_stars, simulated
from scipy.optimize import minimize

from fliperclass.simulation import as_seen_by_tess, draw_observation
from fliperclass.training.hosts import FAINT_GMAG, in_host, read_hosts
from fliperclass.variability import rotation
from fliperclass.variability.rotation import SAME_PERIOD, SURE, Candidates

HIDDEN = 16
DECAY = 2.0
WEIGHT = {"kepler": 2.0}  # a star of any other sample weighs 1
Weights = dict[str, np.ndarray]


def cases(shared: Path, rng: Generator) -> Iterator[Case]:
    hosts = [host for host in read_hosts(shared / "systematics") if host.split == "training"]
    bright = [host for host in hosts if host.gmag < FAINT_GMAG]
    for star in real_stars(shared, "rotation", range(1, 5)):
        yield star
        if star.sample == "kepler":
            for size in (1.0, 0.5, 0.25):
                host = bright[rng.integers(len(bright))]
                yield star._replace(sample="in a host", curves=[in_host(star.curves[0], host, size)])
            for _ in range(2):
                how = draw_observation(rng, cadence_s=1800.0, tmag=rng.uniform(7, 11), overcorrected=False)
                yield star._replace(sample="seen by TESS", curves=[as_seen_by_tess(star.curves[0], how, rng).curve])
    yield from simulated("rotation", 2500, rng)
    yield from (case._replace(sample="several sectors") for case in simulated("rotation", 900, rng, most_sectors=6))
    faint = [host for host in hosts if host.gmag >= FAINT_GMAG]
    for number in rng.choice(len(faint), 400, replace=False):
        yield Case(faint[number].star_id, "host alone", -1, np.nan, [faint[number].curve])


def fitted(found: list[Candidates], periods_d: np.ndarray, weight: np.ndarray, rng: Generator) -> Weights:
    """Maximise the probability of the right candidates, or of none where none is right."""
    owner = np.repeat(np.arange(len(found)), [len(each.per_day) for each in found])
    right = np.abs(1 / np.concatenate([each.per_day for each in found]) / periods_d[owner] - 1) < SAME_PERIOD
    features = np.concatenate([each.features for each in found])
    centre, scale = features.mean(axis=0), features.std(axis=0)
    x = np.column_stack([(features - centre) / scale, np.ones(len(features))]).astype(np.float32)
    none_right = np.bincount(owner, right, len(found)) == 0

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        first, output = flat[:-HIDDEN].reshape(-1, HIDDEN).astype(np.float32), flat[-HIDDEN:].astype(np.float32)
        hidden = np.tanh(x @ first)
        odds = np.exp((hidden @ output).astype(float))
        every, good = (
            1 + np.bincount(owner, odds, len(found)),
            none_right + np.bincount(owner, odds * right, len(found)),
        )
        slope = (weight[owner] * odds * (1 / every[owner] - right / good[owner])).astype(np.float32)
        gradient = np.append(x.T @ (np.outer(slope, output) * (1 - hidden**2)), slope @ hidden)
        return weight @ np.log(every / good) + DECAY * flat @ flat, gradient + 2 * DECAY * flat

    start = rng.normal(0, 0.1, (x.shape[1] + 1) * HIDDEN)
    flat = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300}).x
    first = flat[:-HIDDEN].reshape(-1, HIDDEN)
    hidden = first[:-1] / scale[:, None]
    return {"hidden": hidden, "bias": first[-1] - centre @ hidden, "output": flat[-HIDDEN:]}


def answers(found: list[Candidates], weights: Weights) -> np.ndarray:
    chosen = [rotation.choose(each, weights) for each in found]
    return np.array([1 / c.per_day[best] if p >= SURE else np.nan for c, (best, p) in zip(found, chosen, strict=True)])


def error_factor(found: list[Candidates], days: np.ndarray, periods_d: np.ndarray) -> np.ndarray:
    """The factor with which one error covers 68% of the periods that are not aliases."""
    near = np.flatnonzero(np.abs(days / periods_d - 1) < 2 * SAME_PERIOD)
    return np.quantile([abs(days[k] - periods_d[k]) / rotation.error_scale(days[k], found[k]) for k in near], 0.683)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="print scores out of fold, and write nothing")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    rows = [(*case[1:4], rotation.candidates(case.segments())) for case in cases(options.shared, rng)]
    stars = pd.DataFrame(rows, columns=["sample", "fold", "period_d", "found"])
    stars["weight"] = stars["sample"].map(WEIGHT).fillna(1.0)

    def fit(some: pd.DataFrame) -> Weights:
        return fitted(some.found.tolist(), some.period_d.to_numpy(), some.weight.to_numpy(), rng)

    if options.cross_validate:
        folds = np.where(stars.fold < 0, stars.index % 4 + 1, stars.fold)
        for fold in range(1, 5):
            stars.loc[folds == fold, "days"] = answers(stars.found[folds == fold].tolist(), fit(stars[folds != fold]))
        scores = stars.assign(given=stars.days.notna(), right=(stars.days / stars.period_d - 1).abs() < SAME_PERIOD)
        print(scores.groupby("sample")[["given", "right"]].mean().eval("of_given = right / given").round(3))
        return
    weights, kepler = fit(stars), stars[stars["sample"] == "kepler"]
    found = kepler.found.tolist()
    weights["error"] = error_factor(found, answers(found, weights), kepler.period_d.to_numpy())
    rotation.WEIGHTS.write_text(json.dumps({name: w.round(5).tolist() for name, w in weights.items()}) + "\n")


if __name__ == "__main__":
    main()

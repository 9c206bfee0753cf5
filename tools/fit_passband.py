"""Fit the two networks that find the edges of the surviving band: python tools/fit_passband.py ../shared

Real stars of folds 2 to 4, the training hosts and simulated stars are flattened, smoothed or left alone.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import log2
from pathlib import Path

import numpy as np
from filtered.stars import RealStar, real_stars
from numpy.random import Generator
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fliperclass.errors import InputError
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import random_piece, segment
from fliperclass.signal.passband.edges import HIDDEN, LOWEST_UHZ, NETWORKS, OUTPUTS
from fliperclass.signal.passband.features import filter_features
from fliperclass.signal.sampling import cadence_d
from fliperclass.simulation import LABELS, as_seen_by_tess, draw_observation, draw_star, observe
from fliperclass.simulation.chance import choose, log_normal, log_uniform
from fliperclass.simulation.instrument.filters import draw_flattening, draw_smoothing
from fliperclass.training.hosts import Host, in_host, read_hosts
from fliperclass.units import SECONDS_PER_DAY

Case = tuple[LightCurve, float, float]  # a curve, and the edges of its band

CURVES, CLOSE_CURVES = 40_000, 14_000
SOURCES = {"real": 40, "host": 7, "in host": 8, "degraded": 5, "simulated": 25, "noise": 15}
CADENCES_S = {1800.0: 42, 1765.5: 8, 600.0: 22, 200.0: 7, 120.0: 18, 60.0: 1, 20.0: 0.5, 3600.0: 1}
MOST_POINTS = 130_000


def draw_curve(stars: list[RealStar], hosts: list[Host], rng: Generator) -> LightCurve:
    """A curve that has not been filtered."""
    real, host = stars[rng.integers(len(stars))].curve, hosts[rng.integers(len(hosts))]
    days = choose(rng, {27.4: 7, rng.uniform(18, 40): 2, rng.uniform(5, 18): 1})
    how = draw_observation(rng, cadence_s=choose(rng, CADENCES_S), days=days)
    match choose(rng, SOURCES):
        case "real":
            piece = random_piece(real, rng, days)
            return LightCurve.from_ppm(
                piece.time_d * log_normal(rng, 1, 0.04), piece.flux_ppm * log_normal(rng, 1, 0.2)
            )
        case "host":  # its publishers took off one line per orbit, which stays below the lowest edge
            return LightCurve.from_ppm(host.curve.time_d, host.flattened_ppm) if rng.random() < 0.4 else host.curve
        case "in host":
            return in_host(real, host, log_uniform(rng, 0.1, 1))
        case "degraded":
            return as_seen_by_tess(real, how, rng).curve
        case "noise":
            star = draw_star("quiet", rng)
            star.parts.clear()
            how = replace(how, noise_factor=log_uniform(rng, 0.2, 5))
            return observe(star, replace(how, level="noisy", gaps=rng.random() < 0.6), rng).curve
    star = draw_star("solar_like" if rng.random() < 0.4 else LABELS[rng.integers(len(LABELS))], rng)
    if rng.random() < 0.4:
        level = "clean" if rng.random() < 0.15 else "noisy"
        how = replace(how, level=level, noise_factor=log_uniform(rng, 0.02, 1), gaps=rng.random() < 0.5)
    return observe(star, how, rng).curve


def treated(curve: LightCurve, rng: Generator) -> Iterator[Case]:
    """The curve as it is, flattened and smoothed, each with the edges of its band."""
    if rng.random() < 0.08:
        kept = rng.random(len(curve.time_d)) > rng.uniform(0.02, 0.4)
        if rng.random() < 0.3:
            kept = np.arange(len(kept)) / log_uniform(rng, 3, 60) % 1 > rng.uniform(0.1, 0.4)
        curve = LightCurve.from_ppm(curve.time_d[kept], curve.flux_ppm[kept])
    yield curve, 0.0, np.inf
    step_d = cadence_d(curve.time_d)
    flattening = draw_flattening(rng, max(7 * step_d, 0.02), 6.0)
    smoothing = draw_smoothing(rng, choose(rng, {5: 1, 15: 1, 120: 1}))
    low_uhz, high_uhz = flattening.edge_uhz, smoothing.edge_uhz(step_d * SECONDS_PER_DAY)
    flat = flattening(curve)
    if low_uhz > LOWEST_UHZ:
        yield flat, low_uhz, np.inf
    if smoothing.kind not in ("linear", "cubic") or len(curve.time_d) * smoothing.points < MOST_POINTS:
        both = rng.random() < 0.2 and LOWEST_UHZ < low_uhz < high_uhz / 3
        yield smoothing(flat if both else curve), low_uhz * both, high_uhz


def usual_cases(stars: list[RealStar], hosts: list[Host], rng: Generator) -> Iterator[Case]:
    return treated(draw_curve(stars, hosts, rng), rng)


def close_cases(stars: list[RealStar], hosts: list[Host], rng: Generator) -> Iterator[Case]:
    """Curves that look filtered and are not, and mild smoothing, which looks like granulation."""
    time_d = np.arange(0, rng.uniform(22, 28), choose(rng, {1800: 5, 600: 1}) / SECONDS_PER_DAY)
    time_d = time_d[np.abs(time_d - rng.uniform(11, 15)) > choose(rng, {-1.0: 2, rng.uniform(0.3, 2): 3})]
    noise_ppm = log_uniform(rng, 30, 10_000)
    curve = LightCurve.from_ppm(time_d, rng.normal(0, noise_ppm, len(time_d)))
    real = stars[rng.integers(len(stars))]
    if real.label == "quiet" and real.group != "tess_2min" and rng.random() < 0.7:
        curve = real.curve
    smoothing = draw_smoothing(rng, choose(rng, {2: 1, 8: 1}))
    if smoothing.points < 10:
        yield smoothing(curve), 0.0, smoothing.edge_uhz(cadence_d(curve.time_d) * SECONDS_PER_DAY)
    per_day = log_uniform(rng, 0.2, 23) * rng.uniform(0.6, 1.4, (rng.integers(1, 4), 1))
    if rng.random() < 0.3:
        per_day = per_day[0] * np.arange(1, len(per_day) + 1)[:, None]
    sinusoids = rng.random(len(per_day)) @ np.sin(2 * np.pi * (per_day * curve.time_d + rng.random(per_day.shape)))
    yield (
        LightCurve.from_ppm(curve.time_d, curve.flux_ppm + noise_ppm * log_uniform(rng, 0.3, 300) * sinusoids),
        0.0,
        np.inf,
    )
    if real.group == "kepler":
        time_d, flux_ppm = real.curve.time_d, real.curve.flux_ppm
        flux_ppm = flux_ppm + rng.normal(0, log_uniform(rng, 3, 300), len(time_d))
        kept = (np.arange(len(time_d)) / rng.uniform(3, 8) + rng.random()) % 1 >= choose(
            rng, {0: 1, rng.uniform(0.15, 0.45): 1}
        )
        yield LightCurve.from_ppm(time_d[kept], flux_ppm[kept]), 0.0, np.inf


def examples(draw: Callable[[], Iterator[Case]], count: int, rng: Generator) -> list[tuple]:
    """The inputs of each network, and the outputs that it should give."""
    rows = []
    for _ in range(count):
        with suppress(InputError):
            for curve, low_uhz, high_uhz in draw():
                flux_ppm = curve.flux_ppm
                if rng.random() < 0.25:  # as a text file holds it
                    digit = np.median(np.abs(np.diff(flux_ppm))) * log_uniform(rng, 0.002, 0.3) + 1e-9
                    flux_ppm = np.rint(flux_ppm / digit) * digit
                piece = segment(LightCurve.from_ppm(curve.time_d, flux_ppm))
                up = output(low_uhz / LOWEST_UHZ) if low_uhz else 0
                down = output(piece.masked.nyquist_uhz / high_uhz) if high_uhz < np.inf else 0
                seen = [(piece.masked, piece.curve.flux_ppm)]
                if rng.random() < (0.15 if up or down else 0.45):  # as a ready-made spectrum, which says less
                    seen.append((piece.spectrum, np.empty(0)))
                for spectrum, flux in seen:
                    inputs = filter_features(spectrum.psd, spectrum.step_uhz, spectrum.cadence_s, spectrum.duty, flux)
                    if np.isfinite(inputs[0]).all():  # a spline can fail
                        rows.append((*inputs, up, down))
    return rows


def output(ratio: float) -> int:
    return 1 + min(max(round(2 * log2(ratio)), 0), OUTPUTS - 2)


def fitted(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """A network's weights, in the order in which they are read, with the scaling of the inputs folded in."""
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    scaled = (inputs - centre) / scale
    network = MLPClassifier(HIDDEN, alpha=3e-3, batch_size=256, learning_rate_init=4e-3, random_state=0)
    epochs = 40
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for epoch in range(epochs):
            network.partial_fit(scaled, outputs, classes=np.arange(OUTPUTS))
            network._optimizer.learning_rate_init = 4e-3 * np.cos(0.5 * np.pi * (epoch + 1) / epochs) ** 2 + 2e-5
    weights, biases = list(network.coefs_), list(network.intercepts_)
    weights[0] = weights[0] / scale[:, None]
    biases[0] = biases[0] - centre @ weights[0]
    return np.concatenate([np.vstack(layer).T.ravel() for layer in zip(weights, biases, strict=True)]).astype("f4")


def main(shared: Path) -> None:
    hosts = [host for host in read_hosts(shared / "systematics") if host.split == "training"]
    stars, rng = real_stars(shared, {2, 3, 4}), np.random.default_rng(0)
    rows = examples(partial(usual_cases, stars, hosts, rng), CURVES, rng)
    rows += examples(partial(close_cases, stars, hosts, rng), CLOSE_CURVES, rng)
    slow, fast, up, down = (np.array(column) for column in zip(*rows, strict=True))
    np.savez(NETWORKS, slow=fitted(slow, up), fast=fitted(fast, down))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

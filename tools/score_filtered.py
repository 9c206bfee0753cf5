"""Score filtered and unevenly sampled curves: python tools/score_filtered.py ../shared [MODEL]

It uses fold 1 and the validation hosts. Given the model that validate_survey.py trained without fold 0, it uses that
fold and the test hosts. It rewrites the tables of docs/filtered-data.md.
"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from filtered.stars import RealStar, real_stars
from numpy.random import Generator
from pages import rewrite

import fliperclass
from fliperclass.lightcurve import LightCurve
from fliperclass.metadata import Metadata
from fliperclass.simulation import draw_observation, observe, star_from_numax
from fliperclass.simulation.chance import choose, log_uniform
from fliperclass.simulation.instrument.filters import Flattening, draw_flattening, draw_smoothing
from fliperclass.training.hosts import Host, read_hosts
from fliperclass.units import SECONDS_PER_DAY

NOISE_CURVES, SIMULATED_GIANTS = 1000, 150
TOLERANCE = 0.2  # of numax
NO_STAR = ("quiet", "unknown")
FAMILIES = {"median": "Running median", "linear": "Interpolation", "cubic": "Interpolation"}
FAMILIES |= {"savgol": "Savitzky-Golay", "quartic": "Savitzky-Golay", "mean": "Running mean"}
FAMILIES |= {"exponential": "Exponential average"}
MODEL = sys.argv[2] if __name__ == "__main__" and len(sys.argv) > 2 else None


def classified(curves: Iterable[LightCurve]) -> pd.DataFrame:
    """One row per curve, in order. The curves pass the same checks as a user's."""
    checked = [
        LightCurve(c.time_d, c.flux_ppm, teff=c.meta.teff, star_id=f"{n:05}", flux_unit="ppm", time_unit="d")
        for n, c in enumerate(curves)
    ]
    rows = fliperclass.classify(checked, model=MODEL, jobs=1).sort_values("star_id", ignore_index=True)
    return rows.assign(
        detected=rows["oscillations"].eq("detected").to_numpy(bool, na_value=False),
        class_name=rows["class_name"].astype(object).fillna("unknown"),
        **{flag: rows["flags"].fillna("").str.contains(flag) for flag in ("high_pass", "smoothed")},
    )


def share(chosen: Iterable[bool]) -> str:
    return f"{100 * np.mean(chosen):.1f}%"


def table(title: str, heads: list[str], lines: list[list[object]]) -> str:
    cells = [heads, ["---"] + ["--:"] * (len(heads) - 1), *lines]
    return f"{title}\n\n" + "\n".join("| " + " | ".join(map(str, line)) + " |" for line in cells)


def false_flags(stars: list[RealStar], hosts: list[Host]) -> str:
    kepler = [star for star in stars if star.group == "kepler"]
    samples = {
        "Kepler, solar-like": [star.curve for star in kepler if star.label == "solar_like"],
        "Kepler, other classes": [star.curve for star in kepler if star.label != "solar_like"],
        "TESS PDCSAP": [star.curve for star in stars if star.group.startswith("tess")],
        "TESS, uncorrected": [host.curve for host in hosts],
        "The same, as detrended by its publishers": [
            LightCurve.from_ppm(h.curve.time_d, h.flattened_ppm) for h in hosts
        ],
    }
    results = {name: classified(curves) for name, curves in samples.items()}
    lines = [[name, len(rows), share(rows.high_pass), share(rows.smoothed)] for name, rows in results.items()]
    return table("**Real curves that we did not filter.**", ["Sample", "Curves", "`high_pass`", "`smoothed`"], lines)


def white_noise(rng: Generator) -> LightCurve:
    time_d = np.arange(0, 27, choose(rng, {1800: 6, 600: 3, 120: 1}) / SECONDS_PER_DAY)
    time_d = time_d[np.abs(time_d - 13.5) > rng.choice([-1, 0.6])]
    return LightCurve.from_ppm(time_d, rng.normal(0, log_uniform(rng, 50, 5000), len(time_d)), Metadata())


def smoothed_noise(stars: list[RealStar], rng: Generator) -> str:
    smoothings = [draw_smoothing(rng) for _ in range(NOISE_CURVES)]
    rows = classified(smooth(white_noise(rng)) for smooth in smoothings)
    samples = dict(list(rows.groupby([FAMILIES.get(s.kind, "Gaussian and other windows") for s in smoothings])))
    samples["All of these"] = rows
    quiet = [star.curve for star in stars if star.label == "quiet"]
    samples["Real quiet TESS stars, any smoothing"] = classified(draw_smoothing(rng)(curve) for curve in quiet)
    lines = [
        [name, len(rows), share(rows.smoothed), share(~rows.class_name.isin(NO_STAR) | rows.detected)]
        for name, rows in samples.items()
    ]
    title = "**Smoothed noise.** White noise of 50 to 5,000 ppm at 2, 10 and 30 minutes, in windows of 2 to 30 points."
    return table(title, ["Smoothing", "Curves", "`smoothed`", "A star's class, or a detection"], lines)


def giant_line(name: str, curves: list[LightCurve], numax: np.ndarray, flatten: Callable[[], Flattening]) -> list:
    rows = classified(flatten()(curve) for curve in curves)
    off = (rows.numax / numax - 1).abs() > TOLERANCE
    wrong = ~rows.class_name.isin(["solar_like", "unknown"])
    right = rows.detected & ~off
    return [name, len(rows), *map(share, (rows.high_pass, right, rows.class_name == "unknown", wrong | off))]


def flattened_giants(stars: list[RealStar], rng: Generator) -> str:
    giants = [star for star in stars if star.group == "kepler" and star.label == "solar_like" and star.numax < 283]
    curves, numax = [star.curve for star in giants], np.array([star.numax for star in giants])
    lines = [
        giant_line(f"Kepler, {low:g} to {high:g} d", curves, numax, lambda w=(low, high): draw_flattening(rng, *w))
        for low, high in ((0.1, 0.3), (0.3, 1), (1, 2), (2, 5))
    ]
    fast = np.flatnonzero((numax > 30) & classified(curves).detected)
    name, chosen = "Kepler, detected above 30 µHz before, 2 d", [curves[i] for i in fast]
    lines.append(giant_line(name, chosen, numax[fast], lambda: draw_flattening(rng, 2, 2)))
    numax = np.array([log_uniform(rng, 20, 500) for _ in range(SIMULATED_GIANTS)])
    curves = [
        observe(star_from_numax(uhz, rng), draw_observation(rng, cadence_s=120.0, tmag=rng.uniform(6, 9)), rng).curve
        for uhz in numax
    ]
    name = "Simulated TESS at 2 minutes, default `flatten()`"
    lines.append(giant_line(name, curves, numax, lambda: Flattening("savgol", 101 * 120 / SECONDS_PER_DAY)))
    heads = ["Giants and window", "Curves", "`high_pass`", "Detected", "`unknown`", "Wrong class or numax"]
    title = f"**Flattened giants,** with filters of every kind. A numax is right within {TOLERANCE:.0%}."
    return table(title, heads, lines)


def thinned(curve: LightCurve, kept: np.ndarray) -> LightCurve:
    return LightCurve.from_ppm(curve.time_d[kept], curve.flux_ppm[kept], curve.meta)


def in_bins(curve: LightCurve, minutes: float) -> LightCurve:
    """As lightkurve's `bin` makes them: each stands at its middle, wherever its points lie."""
    width_d = minutes / 1440
    numbers, index = np.unique(np.floor((curve.time_d - curve.time_d[0]) / width_d + 1e-9), return_inverse=True)
    flux_ppm = np.bincount(index, curve.flux_ppm) / np.bincount(index)
    return LightCurve.from_ppm(curve.time_d[0] + (numbers + 0.5) * width_d, flux_ppm, curve.meta)


def kept_answers(stars: list[RealStar], rng: Generator) -> str:
    clear = [star for star in stars if star.clear]
    before = classified(star.curve for star in clear)
    variable = np.flatnonzero(~before.class_name.isin([*NO_STAR, "solar_like"]))
    everything = np.arange(0, len(clear), 2)
    slow = np.array([i for i in everything if clear[i].group != "tess_2min"])
    trials = {
        "Every fifth point dropped": (everything, lambda c: thinned(c, np.arange(len(c.time_d)) % 5 > 0)),
        "40% of each 99-minute orbit dropped": (everything, lambda c: thinned(c, c.time_d * 1440 / 98.7 % 1 > 0.4)),
        "30 minutes binned to 10 to 25": (slow, lambda c: in_bins(c, rng.choice([10, 15, 20, 25]))),
        "Binaries, rotators and pulsators, smoothed over up to 10 points": (
            variable,
            lambda c: draw_smoothing(rng, 10)(c),
        ),
    }
    lines = []
    for name, (chosen, treat) in trials.items():
        old, new = before.iloc[chosen].reset_index(), classified(treat(clear[i].curve) for i in chosen)
        same = new.class_name == old.class_name
        fast = ~same & new.class_name.isin(["roap", "sdbv"])
        kept = share(new.detected[old.detected]) if old.detected.sum() >= 20 else ""
        lines.append([name, len(new), share(same), share(~same & (new.class_name == "unknown")), fast.sum(), kept])
    heads = ["Treatment", "Curves", "Same class", "Now `unknown`", "New `roap` or `sdbv`", "Detections kept"]
    return table("**Real stars whose class shows clearly,** against the answer for the untouched curve.", heads, lines)


def main(shared: Path, final: bool) -> None:
    stars, rng = real_stars(shared, {0 if final else 1}), np.random.default_rng(int(final))
    split = "test" if final else "validation"
    hosts = [host for host in read_hosts(shared / "systematics") if host.split == split][::2]
    parts = [smoothed_noise(stars, rng), flattened_giants(stars, rng), kept_answers(stars, rng)]
    sample = (
        f"The real stars are those of fold {int(not final)}, and the uncorrected curves are from the {split} sectors."
    )
    text = "\n\n".join([sample, *parts, false_flags(stars, hosts)])
    print(text)
    rewrite("filtered-data.md", text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), MODEL is not None)

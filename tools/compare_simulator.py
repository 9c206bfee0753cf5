"""Draw real stars beside simulated ones for docs/simulator.md, and print that page's table of speeds.

    python tools/compare_simulator.py STARS_FOLDER

Real stars whose id has a CRC-32 divisible by 5 are left out, so that they can test a model trained on the simulator.
"""

import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

import fliperclass
from fliperclass import simulation
from fliperclass.classes import CLASSES
from fliperclass.features import measure
from fliperclass.outputs.plots.style import FP07_LABEL, INK, TEFF_LABEL, styled
from fliperclass.signal import Segment, segment
from fliperclass.training.splits import fold_of

OUTPUT = Path(__file__).parents[1] / "docs/images/simulated-and-real.png"
STARS_A_CLASS = 400
# The folder of each class's real stars, and the days of them to draw.
ROWS = {
    "solar_like": ("kepler", 12),
    "rotation": ("kepler", 27),
    "gamma_dor": ("kepler", 27),
    "delta_scuti": ("kepler", 2),
    "rr_lyrae": ("kepler", 3),
    "eclipsing": ("tess_30min", 12),
    "quiet": ("tess_30min", 27),
}
IN_PLANE = ("solar_like", "gamma_dor", "delta_scuti", "rr_lyrae")
LIKE_KEPLER = {"level": "noisy", "tmag": 7.5, "gaps": False}


class Star(NamedTuple):
    name: str
    teff: float
    segment: Segment
    traits: np.ndarray  # log10 of the four FliPer values with their noise, and of the highest peak's frequency


def measured(name: str, teff: float, curve: fliperclass.LightCurve) -> Star:
    piece = segment(curve)
    features = measure(piece)
    return Star(name, teff, piece, np.log10([*(features.fliper.values + features.fliper.noise), features.peak_uhz]))


def real_stars(folder: Path, label: str) -> list[Star]:
    group = ROWS[label][0]
    table = pd.read_csv(folder / "labels.csv").query("group == @group and label == @label and clear")
    table = table[table.star_id.map(fold_of) != 0]
    files = {path.name.split(".")[0].split("_")[0]: path for path in (folder / group).iterdir()}
    rows = table.sample(min(len(table), STARS_A_CLASS), random_state=0).itertuples()
    return [measured(row.star_id, row.teff, fliperclass.read(files[row.star_id.replace(" ", "")])) for row in rows]


def simulated_stars(label: str) -> list[Star]:
    rng, stars = np.random.default_rng(0), []
    for _ in range(STARS_A_CLASS):
        star = simulation.draw_star(label, rng)
        fixed = LIKE_KEPLER if ROWS[label][0] == "kepler" else {"tmag": star.tmag}
        how = simulation.draw_observation(rng, cadence_s=1800, product="spoc", **fixed)
        stars.append(measured("simulated", star.catalog_teff, simulation.observe(star, how, rng).curve))
    return stars


def draw_pair(axes: list[Axes], label: str, real: list[Star], simulated: list[Star]) -> None:
    """The real star nearest to its class's median, and the simulated star nearest to that one."""

    def nearest(stars: list[Star], traits: np.ndarray) -> Star:
        return min(stars, key=lambda star: np.abs(star.traits - traits).sum())

    typical = nearest(real, np.median([star.traits for star in real], axis=0))
    pair = (typical, INK), (nearest(simulated, typical.traits), CLASSES[label].colour)
    for (star, colour), in_time, in_frequency in zip(pair, axes[:2], axes[2:], strict=True):
        curve, spectrum = star.segment.curve, star.segment.spectrum
        days = curve.time_d - curve.time_d[0]
        shown = days < ROWS[label][1]
        flux_ppt = np.where(np.diff(days, prepend=0) > 0.3, np.nan, curve.flux_ppm / 1000)
        in_time.plot(days[shown], flux_ppt[shown], color=colour, linewidth=0.5)
        in_time.set_title(f"{CLASSES[label].title}: {star.name}", fontsize=8, pad=2)
        in_frequency.loglog(np.arange(1, len(spectrum.psd)) * spectrum.step_uhz, spectrum.psd[1:], colour, lw=0.4)
    for left, right in (axes[:2], axes[2:]):
        right.sharey(left)
        right.autoscale(axis="y")
        right.tick_params(labelleft=False)
    axes[0].set_ylabel("ppt")
    axes[2].set_ylabel("ppm²/µHz")


def draw_planes(figure: SubFigure, samples: dict[str, dict[str, list[Star]]]) -> None:
    for axes, (title, sample) in zip(figure.subplots(1, 2, sharey=True), samples.items(), strict=True):
        for label in IN_PLANE:
            teff, power = zip(*((star.teff, 10 ** star.traits[0]) for star in sample[label]), strict=True)
            axes.scatter(teff, power, 4, CLASSES[label].colour, linewidths=0, label=CLASSES[label].title)
        axes.set(title=title, xlabel=TEFF_LABEL, xlim=(10_000, 3400), yscale="log")
    figure.axes[0].set_ylabel(f"{FP07_LABEL}, with noise")
    figure.axes[0].legend(markerscale=3, loc="upper right")


def milliseconds_a_star(cadence_s: int, level: str) -> float:
    rng, labels = np.random.default_rng(0), simulation.LABELS * 20
    start = time.process_time()
    for label in labels:
        simulation.observe(simulation.draw_star(label, rng), simulation.Observation(cadence_s, level=level), rng)
    return 1000 * (time.process_time() - start) / len(labels)


def main(folder: Path) -> None:
    real = {label: real_stars(folder, label) for label in ROWS}
    simulated = {label: simulated_stars(label) for label in ROWS}
    with styled():
        figure = Figure((11, 11), layout="constrained")
        top, bottom = figure.subfigures(2, height_ratios=(2.6, 1))
        grid = top.subplots(len(ROWS), 4)
        for axes, label in zip(grid, ROWS, strict=True):
            draw_pair(axes, label, real[label], simulated[label])
        for axes, unit in zip(grid[-1], ["Days"] * 2 + ["Frequency (µHz)"] * 2, strict=True):
            axes.set_xlabel(unit)
        draw_planes(bottom, {"Real Kepler stars": real, "Simulated stars": simulated})
        figure.savefig(OUTPUT, dpi=110)
    print("| Cadence (s) | `noisy` | `sysnoisy` |\n|---|---|---|")
    for cadence_s in (1800, 600, 120, 20):
        times = (f"{milliseconds_a_star(cadence_s, level):.1f}" for level in ("noisy", "sysnoisy"))
        print(f"| {cadence_s} | {' | '.join(times)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The share of simulated oscillators that are found, by numax, magnitude and the number of sectors."""

from functools import partial
from itertools import pairwise, product

import numpy as np
import pandas as pd

from fliperclass import signal, simulation
from fliperclass.parallel import ordered_map
from fliperclass.scaling import HEADROOM
from fliperclass.seismology.detection import detect
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.simulation.chance import log_uniform

NUMAX_EDGES_UHZ = (2, 4, 8, 15, 30, 60, 120, 250, 500, 1000, 2000, 4000)
TMAG_EDGES = tuple(range(2, 16))
SECTORS = (1, 3, 13)
CADENCES_S = (1800.0, 600.0, 120.0)
TOLERANCE = 0.25  # a detection further than this from the true numax is of something else

Cell = tuple[tuple[int, int], tuple[int, int]]  # the ranges of numax and of magnitude


def completeness(
    stars: int, noise: str, cadence_s: float | None = None, seed: int = 0, jobs: int | None = None
) -> pd.DataFrame:
    """Inject so many stars in each cell, and return a row for each cell and number of consecutive sectors.

    Without a cadence, each star has the slowest that holds its envelope.
    """
    cells = list(product(pairwise(NUMAX_EDGES_UHZ), pairwise(TMAG_EDGES)))
    counts = ordered_map(partial(recovered, stars=stars, noise=noise, cadence_s=cadence_s, seed=seed), cells, jobs)
    rows = [
        (sectors, *numax, *tmag, stars, count)
        for (numax, tmag), found in zip(cells, counts, strict=True)
        for sectors, count in zip(SECTORS, found, strict=True)
    ]
    columns = ["sectors", "numax_from", "numax_to", "tmag_from", "tmag_to", "injected", "recovered"]
    return pd.DataFrame(rows, columns=columns).sort_values("sectors", kind="stable", ignore_index=True)


def recovered(cell: Cell, stars: int, noise: str, cadence_s: float | None, seed: int) -> list[int]:
    """How many of a cell's stars are found in their first sector, their first three, and all thirteen."""
    rng = np.random.default_rng([seed, *cell[0], *cell[1]])
    counts = [0] * len(SECTORS)
    for _ in range(stars):
        numax = log_uniform(rng, *cell[0])
        fitting_s = next((step_s for step_s in CADENCES_S if 0.5e6 / step_s > HEADROOM * numax), CADENCES_S[-1])
        how = simulation.Observation(cadence_s or fitting_s, max(SECTORS) * SECTOR_D, rng.uniform(*cell[1]), noise)
        segments = signal.segments(simulation.observe(simulation.star_from_numax(numax, rng), how, rng).curve)
        for place, sectors in enumerate(SECTORS):
            found = detect(segments[:sectors])
            counts[place] += found.oscillations == "detected" and abs(found.numax / numax - 1) < TOLERANCE
    return counts

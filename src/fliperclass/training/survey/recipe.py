"""The shipped survey model: networks learn from the simulator, and then from it and real stars together."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from fliperclass.classes import CLASSES
from fliperclass.errors import InputError, UsageError
from fliperclass.features import FEATURES
from fliperclass.lightcurve import LightCurve
from fliperclass.models.model import Description
from fliperclass.models.survey import Scaling, SurveyModel
from fliperclass.parallel import ordered_map
from fliperclass.signal.sampling import cadence_d
from fliperclass.training.labelled import labelled_stars
from fliperclass.training.splits import generator_of, plane
from fliperclass.training.survey.descent import HIDDEN, Layers, ensemble, fresh_layers, trained
from fliperclass.training.survey.epochs import epoch_of, scaling_of
from fliperclass.training.survey.memory import MOST_REPLAYED, memory_of
from fliperclass.training.survey.real import RealStar, real_sample
from fliperclass.training.survey.rows import Augmented, Rows
from fliperclass.training.survey.simulated import simulated_sample, wide_binary_sample
from fliperclass.version import __version__

NAMES = list(CLASSES)
SIMULATED_SAMPLES = 168_000
MEMBERS = 4
_WIDE_BINARY_SAMPLES = 8000  # the last of them
_SAMPLES_PER_TASK = 2000
_ROWS_PER_EPOCH = 100_000
_EPOCHS_ON_SIMULATED, _EPOCHS_ON_ALL = 25, 20


def rebuild_survey(folder: Path, seed: int, jobs: int) -> SurveyModel:
    stars = real_stars(folder)
    simulated, real = simulated_rows(seed, jobs), real_rows(stars, seed, jobs)
    scaling = scaling_of(simulated, list(FEATURES.meanings))
    model = finished(simulated, real, scaling, pretrained(simulated, scaling, seed, jobs), seed, jobs)
    model.description.training["stars"] = dict(Counter(star.label for star in stars))
    return model


def real_stars(folder: Path) -> list[RealStar]:
    labels = folder / "labels.csv"
    if not labels.is_file():
        raise UsageError(f"{folder} should hold labels.csv and folders of light curves")
    table = pd.read_csv(labels)
    unclear = set(table.star_id[~table.clear])
    kepler = set(table.star_id[table.group == "kepler"])
    stars = []
    for star in labelled_stars(folder, labels):
        curves = [curve for curve in star.data if isinstance(curve, LightCurve)]
        for curve in curves:
            curve.meta.mission = "Kepler" if star.star_id in kepler else "TESS"
        stars.append(RealStar(star.star_id, star.label, star.star_id not in unclear, star.teff, curves))
    return sorted(stars, key=lambda star: star.star_id)


def simulated_rows(seed: int, jobs: int) -> Rows:
    return Rows.joined(ordered_map(partial(_simulated_task, seed), range(SIMULATED_SAMPLES // _SAMPLES_PER_TASK), jobs))


def real_rows(stars: Sequence[RealStar], seed: int, jobs: int) -> Rows:
    return Rows.joined(ordered_map(partial(_samples_of, seed), stars, jobs))


def pretrained(simulated: Rows, scaling: Scaling, seed: int, jobs: int) -> list[Layers]:
    """Networks that have seen no real star."""
    sizes = (len(scaling.centre) + 1, *HIDDEN, len(NAMES))
    fresh = [fresh_layers(sizes, np.random.default_rng([seed, member])) for member in range(MEMBERS)]
    return _all_trained(fresh, simulated, scaling, _EPOCHS_ON_SIMULATED, 2e-3, seed, jobs)


def finished(simulated: Rows, real: Rows, scaling: Scaling, start: list[Layers], seed: int, jobs: int) -> SurveyModel:
    rows, rng = Rows.joined([simulated, real]), np.random.default_rng(seed)
    networks = ensemble(_all_trained(start, rows, scaling, _EPOCHS_ON_ALL, 1e-3, seed + 1, jobs))
    memory = memory_of(epoch_of(rows, scaling, NAMES, 5 * MOST_REPLAYED)(rng)[0], len(scaling.columns), rng)
    plain = rows[(rows.chances.max(axis=1) == 1) & (rows.chances[:, NAMES.index("unknown")] == 0)]
    points = plane([NAMES[k] for k in plain.chances.argmax(axis=1)], plain.teff_k, plain.fp07, seed)
    training = {"simulated_stars": len(simulated), "samples_of_real_stars": len(real), "seed": seed}
    description = Description("survey", __version__, NAMES, list(FEATURES.meanings), [], training, {}, points)
    return SurveyModel(description, scaling, networks, memory)


def _simulated_task(seed: int, task: int) -> Rows:
    wide = task * _SAMPLES_PER_TASK >= SIMULATED_SAMPLES - _WIDE_BINARY_SAMPLES
    return _rows(
        wide_binary_sample if wide else simulated_sample, _SAMPLES_PER_TASK, np.random.default_rng([seed, task])
    )


def _samples_of(seed: int, star: RealStar) -> Rows:
    """Short-cadence stars are few and show what no others can, so each is seen more often."""
    count = 100 if cadence_d(star.curves[0].time_d) < 0.005 else 30 if star.label == "quiet" and star.clear else 20
    rng = generator_of(star.star_id, seed)
    return _rows(partial(real_sample, star), count if star.clear else count // 4, rng)


def _rows(draw: Callable[[Generator], Augmented], count: int, rng: Generator) -> Rows:
    samples = []
    for _ in range(count):
        with suppress(InputError):  # too few points were left, or a quiet star was given no noise
            samples.append(draw(rng))
    return Rows.of([sample for sample in samples if sample.chances], NAMES)


def _all_trained(
    members: list[Layers], rows: Rows, scaling: Scaling, epochs: int, rate: float, seed: int, jobs: int
) -> list[Layers]:
    return list(ordered_map(partial(_one_trained, rows, scaling, epochs, rate, seed), enumerate(members), jobs))


def _one_trained(
    rows: Rows, scaling: Scaling, epochs: int, rate: float, seed: int, member: tuple[int, Layers]
) -> Layers:
    epoch = epoch_of(rows, scaling, NAMES, min(_ROWS_PER_EPOCH, 2 * len(rows)))
    return trained(member[1], epoch, epochs, rate, np.random.default_rng([seed, member[0], 1]))

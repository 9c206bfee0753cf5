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
from fliperclass.features.wide import INPUTS
from fliperclass.lightcurve import LightCurve
from fliperclass.models.model import Description
from fliperclass.models.survey import Scaling, SurveyModel
from fliperclass.parallel import ordered_map
from fliperclass.signal.sampling import cadence_d
from fliperclass.training.labelled import labelled_stars
from fliperclass.training.splits import generator_of, plane
from fliperclass.training.survey.fitting import Layers, committee, fresh_layers, lesson_of, scaling_of, taught
from fliperclass.training.survey.memory import MOST_ANCHORS, memory_of
from fliperclass.training.survey.real import RealStar, real_view
from fliperclass.training.survey.rows import Rows, View
from fliperclass.training.survey.simulated import simulated_view, wide_binary_view
from fliperclass.version import __version__

NAMES = list(CLASSES)
SIMULATED_VIEWS = 168_000
MEMBERS = 4
_WIDE_BINARY_VIEWS = 8000  # the last of them
_VIEWS_A_TASK = 2000
_ROWS_A_PASS = 100_000
_PASSES_ON_SIMULATED, _PASSES_ON_ALL = 25, 20


def rebuild_survey(folder: Path, seed: int, jobs: int) -> SurveyModel:
    stars = real_stars(folder)
    simulated, real = simulated_rows(seed, jobs), real_rows(stars, seed, jobs)
    scaling = scaling_of(simulated)
    model = finished(simulated, real, scaling, schooled(simulated, scaling, seed, jobs), seed, jobs)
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
    return Rows.joined(ordered_map(partial(_simulated_task, seed), range(SIMULATED_VIEWS // _VIEWS_A_TASK), jobs))


def real_rows(stars: Sequence[RealStar], seed: int, jobs: int) -> Rows:
    return Rows.joined(ordered_map(partial(_views_of, seed), stars, jobs))


def schooled(simulated: Rows, scaling: Scaling, seed: int, jobs: int) -> list[Layers]:
    """Networks that have seen no real star."""
    inputs = len(scaling.centre) + 1
    fresh = [fresh_layers(inputs, len(NAMES), np.random.default_rng([seed, member])) for member in range(MEMBERS)]
    return _all_taught(fresh, simulated, scaling, _PASSES_ON_SIMULATED, 2e-3, seed, jobs)


def finished(simulated: Rows, real: Rows, scaling: Scaling, start: list[Layers], seed: int, jobs: int) -> SurveyModel:
    rows, rng = Rows.joined([simulated, real]), np.random.default_rng(seed)
    networks = committee(_all_taught(start, rows, scaling, _PASSES_ON_ALL, 1e-3, seed + 1, jobs))
    memory = memory_of(lesson_of(rows, scaling, NAMES, 5 * MOST_ANCHORS)(rng)[0], rng)
    plain = rows[(rows.chances.max(axis=1) == 1) & (rows.chances[:, NAMES.index("unknown")] == 0)]
    points = plane([NAMES[k] for k in plain.chances.argmax(axis=1)], plain.teff_k, plain.fp07, seed)
    training = {"simulated_stars": len(simulated), "views_of_real_stars": len(real), "seed": seed}
    description = Description("survey", __version__, NAMES, list(INPUTS), [], training, {}, points)
    return SurveyModel(description, scaling, networks, memory)


def _simulated_task(seed: int, task: int) -> Rows:
    wide = task * _VIEWS_A_TASK >= SIMULATED_VIEWS - _WIDE_BINARY_VIEWS
    return _rows(wide_binary_view if wide else simulated_view, _VIEWS_A_TASK, np.random.default_rng([seed, task]))


def _views_of(seed: int, star: RealStar) -> Rows:
    """Short-cadence stars are few and show what no others can, so each is seen more often."""
    count = 100 if cadence_d(star.curves[0].time_d) < 0.005 else 30 if star.label == "quiet" and star.clear else 20
    rng = generator_of(star.star_id, seed)
    return _rows(partial(real_view, star), count if star.clear else count // 4, rng)


def _rows(draw: Callable[[Generator], View], count: int, rng: Generator) -> Rows:
    views = []
    for _ in range(count):
        with suppress(InputError):  # too few points were left, or a quiet star was given no noise
            views.append(draw(rng))
    return Rows.of([view for view in views if view.chances], NAMES)


def _all_taught(
    members: list[Layers], rows: Rows, scaling: Scaling, passes: int, rate: float, seed: int, jobs: int
) -> list[Layers]:
    return list(ordered_map(partial(_one_taught, rows, scaling, passes, rate, seed), enumerate(members), jobs))


def _one_taught(
    rows: Rows, scaling: Scaling, passes: int, rate: float, seed: int, member: tuple[int, Layers]
) -> Layers:
    lesson = lesson_of(rows, scaling, NAMES, min(_ROWS_A_PASS, 2 * len(rows)))
    return taught(member[1], lesson, passes, rate, np.random.default_rng([seed, member[0], 1]))

"""The shipped survey model: networks are pretrained on the simulator, and then trained on it and real data together."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from fliperclass.features import FEATURES
from fliperclass.features.vector import OUTLINE
from fliperclass.models.model import Description
from fliperclass.models.scaling import Scaling
from fliperclass.models.screen import Screen
from fliperclass.models.survey import SurveyModel
from fliperclass.parallel import ordered_map
from fliperclass.training.hosts import SECTORS_SET_ASIDE, read_hosts
from fliperclass.training.splits import plane
from fliperclass.training.survey.descent import HIDDEN, Layers, ensemble, fresh_layers, trained
from fliperclass.training.survey.epochs import epoch_of, learnt, scaling_of
from fliperclass.training.survey.memory import MOST_REPLAYED, memory_of
from fliperclass.training.survey.real import real_stars
from fliperclass.training.survey.rows import Rows
from fliperclass.training.survey.training_set import NAMES, training_set
from fliperclass.version import __version__

MEMBERS = 4
_SCREEN_HIDDEN = (64, 32)
_ROWS_PER_EPOCH = 100_000
_PRETRAINING_EPOCHS, _TRAINING_EPOCHS = 25, 20


def rebuild_survey(stars_folder: Path, hosts_folder: Path, seed: int, jobs: int) -> SurveyModel:
    stars = real_stars(stars_folder)
    rows = training_set(stars, read_hosts(hosts_folder), seed, jobs)
    model = finished(rows, *pretrained(rows, seed, jobs), seed, jobs)
    model.description.training["stars"] = dict(Counter(star.label for star in stars))
    return model


def pretrained(rows: Rows, seed: int, jobs: int) -> tuple[Scaling, list[Layers]]:
    """Networks that have seen no real star and no host of the test sectors, so that validation can start from them."""
    simulated = rows[(rows.star_id == "") & ~np.isin(rows.sector, SECTORS_SET_ASIDE["test"])]
    scaling = scaling_of(simulated, learnt(FEATURES))
    sizes = (len(scaling.centre) + 1, *HIDDEN, len(NAMES))
    fresh = [fresh_layers(sizes, np.random.default_rng([seed, member])) for member in range(MEMBERS)]
    return scaling, _all_trained(fresh, simulated, scaling, _PRETRAINING_EPOCHS, 2e-3, seed, jobs)


def finished(rows: Rows, scaling: Scaling, start: Sequence[Layers], seed: int, jobs: int) -> SurveyModel:
    rng = np.random.default_rng(seed)
    networks = ensemble(_all_trained(start, rows, scaling, _TRAINING_EPOCHS, 1e-3, seed + 1, jobs))
    memory = memory_of(epoch_of(rows, scaling, NAMES, 5 * MOST_REPLAYED)(rng)[0], len(scaling.columns), rng)
    plain = (rows.chances.max(axis=1) == 1) & (rows.chances[:, NAMES.index("unknown")] == 0) & (rows.sector == 0)
    labels = [NAMES[k] for k in rows.chances[plain].argmax(axis=1)]
    points = plane(labels, rows.teff_k[plain], rows.fp07[plain], seed)
    training = {
        "simulated_stars": int(np.sum(rows.star_id == "")),
        "samples_of_real_stars": int(np.sum(rows.star_id != "")),
        "samples_in_real_systematics": int(np.sum(rows.sector > 0)),
        "seed": seed,
    }
    description = Description("survey", __version__, NAMES, learnt(FEATURES), [], training, {}, points)
    return SurveyModel(description, scaling, networks, memory, _screen(rows, rng))


def _screen(rows: Rows, rng: Generator) -> Screen:
    scaling = scaling_of(rows, learnt(OUTLINE))
    start = fresh_layers((len(scaling.centre) + 1, *_SCREEN_HIDDEN, len(NAMES)), rng)
    epoch = epoch_of(rows, scaling, NAMES, min(_ROWS_PER_EPOCH, 2 * len(rows)))
    return Screen(scaling, ensemble([trained(start, epoch, _TRAINING_EPOCHS, 3e-3, rng)]))


def _all_trained(
    members: Sequence[Layers], rows: Rows, scaling: Scaling, epochs: int, rate: float, seed: int, jobs: int
) -> list[Layers]:
    return list(ordered_map(partial(_one_trained, rows, scaling, epochs, rate, seed), enumerate(members), jobs))


def _one_trained(
    rows: Rows, scaling: Scaling, epochs: int, rate: float, seed: int, member: tuple[int, Layers]
) -> Layers:
    epoch = epoch_of(rows, scaling, NAMES, min(_ROWS_PER_EPOCH, 2 * len(rows)))
    return trained(member[1], epoch, epochs, rate, np.random.default_rng([seed, member[0], 1]))

"""What the shipped survey model learns from: how many augmented samples of each kind."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from fliperclass.classes import CLASSES
from fliperclass.errors import InputError
from fliperclass.parallel import ordered_map
from fliperclass.signal.sampling import cadence_d
from fliperclass.training.hosts import Host
from fliperclass.training.splits import generator_of
from fliperclass.training.survey import simulated
from fliperclass.training.survey.real import RealStar, real_sample
from fliperclass.training.survey.rows import Augmented, Rows

NAMES = list(CLASSES)
SAMPLES = {
    "simulated": 95_000,
    "wide binaries": 6000,
    "young rotators": 8000,
    "hosted": 36_000,
    "bare hosts": 20_000,
    "outsiders": 7000,
    "saturated rotators": 4000,
}
SAMPLES_PER_TASK = 1000
# Short-cadence stars are few and show what no others can, so each is seen more often.
SAMPLES_PER_STAR = {"short cadence": 100, "quiet": 22, "unclear": 5, "other": 22}
# Some bright hosts are giants, and the model must not learn that a giant is quiet.
# tools/list_giant_hosts.py finds them.
GIANT_HOSTS = Path(__file__).with_name("giant_hosts.txt")

Draw = Callable[[Generator], Augmented]


def training_set(stars: Sequence[RealStar], hosts: Sequence[Host], seed: int, jobs: int) -> Rows:
    """Each task has a seed of its own, so the rows do not depend on `jobs`."""
    giants = set(GIANT_HOSTS.read_text(encoding="utf-8").splitlines())
    hosts = [host for host in hosts if host.star_id not in giants]
    draws: dict[str, Draw] = {
        "simulated": simulated.simulated_sample,
        "wide binaries": simulated.wide_binary_sample,
        "young rotators": partial(simulated.young_rotator_sample, hosts),
        "saturated rotators": partial(simulated.saturated_rotator_sample, hosts),
        "hosted": partial(simulated.hosted_sample, hosts),
        "bare hosts": partial(simulated.bare_host_sample, hosts),
        "outsiders": partial(simulated.outsider_sample, hosts),
    }
    tasks = enumerate(kind for kind, count in SAMPLES.items() for _ in range(count // SAMPLES_PER_TASK))
    made_up = list(ordered_map(partial(_task, draws, seed), tasks, jobs))
    return Rows.joined([*made_up, *ordered_map(partial(_samples_of, hosts, seed), stars, jobs)])


def _task(draws: dict[str, Draw], seed: int, task: tuple[int, str]) -> Rows:
    return _rows(draws[task[1]], SAMPLES_PER_TASK, np.random.default_rng([seed, task[0]]))


def _samples_of(hosts: Sequence[Host], seed: int, star: RealStar) -> Rows:
    if not star.clear:
        kind = "unclear"
    elif cadence_d(star.curves[0].time_d) < 0.005:
        kind = "short cadence"
    else:
        kind = "quiet" if star.label == "quiet" else "other"
    return _rows(partial(real_sample, star, hosts), SAMPLES_PER_STAR[kind], generator_of(star.star_id, seed))


def _rows(draw: Draw, count: int, rng: Generator) -> Rows:
    samples = []
    for _ in range(count):
        with suppress(InputError):  # too few points were left, or a quiet star was given no noise
            samples.append(draw(rng))
    return Rows.of([sample for sample in samples if sample.chances], NAMES)

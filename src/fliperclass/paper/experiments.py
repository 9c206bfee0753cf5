"""The paper's experiments, and one of ours: whether simulated stars teach a model about real ones."""

import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from fliperclass import pipeline
from fliperclass.classes import KEPLER_GROUPS
from fliperclass.evaluation.scores import group_of, score, score_counts
from fliperclass.known import DEFAULT_TEFF_ERROR_K
from fliperclass.models import load_model
from fliperclass.models.paper import PaperModel
from fliperclass.models.rules import answers
from fliperclass.paper import published
from fliperclass.parallel import count_jobs
from fliperclass.results.columns import FLIPER_COLUMNS
from fliperclass.spectrum import Spectrum
from fliperclass.training.paper import classes_given, fit, score_on
from fliperclass.training.sample import Example, Sample
from fliperclass.training.shipped import KEPLER_SIMULATED_STARS, in_kepler_groups
from fliperclass.training.simulated import Conditions, simulated_sample, simulated_star
from fliperclass.training.splits import fold_of, held_out

KEPLER_SPLITS = 10
KEPLER_TESTS = {"held_out": "With Teff", "held_out_without_teff": "Without Teff", "monte_carlo": "Monte Carlo draws"}
_SHOWN = ("solar_like", "delta_scuti", "gamma_dor", "rr_lyrae", "cepheid", "lpv")
_PI_MEN = "261136679"


class ShownStar(NamedTuple):
    example: Example
    spectrum: Spectrum


def table_1_sample(level: str, seed: int, jobs: int | None) -> Sample:
    """The paper's numbers of stars, at its 30-minute cadence. One seed gives the same stars at every level."""
    return simulated_sample(published.SIMULATED_STARS, _observed_at(level), seed, jobs)


def on_a_split(sample: Sample, seed: int, jobs: int | None) -> dict[str, Any]:
    """Train on 80% of the stars, and score on the rest: with Teff, without it, and under Monte Carlo draws."""
    test = held_out(sample.labels, seed)
    model, unseen = fit(sample.where(~test), seed=seed, jobs=count_jobs(jobs)), sample.where(test)
    return {
        "stars": dict(Counter(sample.labels)),
        **next(iter(model.description.scores["forests"].values())),
        "held_out": score_on(model, unseen),
        "held_out_without_teff": score_on(model, unseen, use_teff=False),
        "monte_carlo": _monte_carlo(model, unseen, seed),
    }


def on_kepler(pulsators: Sample, seed: int, jobs: int | None) -> dict[str, Any]:
    """Tables 3 and 4 from one split, and how the accuracy on the real stars alone varies between splits."""
    sample = in_kepler_groups(pulsators, seed)
    splits = [on_a_split(sample, (seed + k) % 2**32, jobs) for k in range(KEPLER_SPLITS)]
    real = {example.label for example in sample if not example.simulated}

    def on_real_stars(scores: dict[str, Any]) -> dict[str, Any]:
        return score_counts({label: row for label, row in scores["confusion"].items() if label in real})

    tests = {key: [on_real_stars(split[key]) for split in splits] for key in KEPLER_TESTS}
    return splits[0] | {
        "real_stars": dict(Counter(pulsators.labels)),
        "simulated_stars": KEPLER_SIMULATED_STARS,
        "on_real_stars": {
            key: {"right": found[0]["right"], "stars": found[0]["stars"], "accuracy": found[0]["accuracy"]}
            | {"splits": [scores["accuracy"] for scores in found]}
            for key, found in tests.items()
        },
    }


def transfer(pulsators: Sample) -> dict[str, Any]:
    """The shipped `paper` on the real stars, by Table 3's groups; `unseen` is the fifth kept out of all tuning."""
    model = cast(PaperModel, load_model("paper"))

    def scored(sample: Sample) -> dict[str, Any]:
        given = classes_given(model, sample)
        labels, given = ([group_of(name, KEPLER_GROUPS) for name in names] for names in (sample.labels, given))
        return score(labels, given, KEPLER_GROUPS)

    unseen = pulsators.where(fold_of(example.star_id) == 0 for example in pulsators)
    return {"all": scored(pulsators), "unseen": scored(unseen) if unseen else None}


def pi_men(stars: Path) -> dict[str, Any] | None:
    """π Men by both of the paper's models, if its light curves are among the stars."""
    files = sorted(stars.glob(f"*/*{_PI_MEN}*"))
    if not files:
        return None
    rows = {
        name: next(pipeline.inspect(files, catalog=stars / "labels.csv", model=name)).row
        for name in ("paper", "paper-kepler")
    }
    if rows["paper"]["status"] != "ok":
        warnings.warn(f"π Men is left out: {rows['paper']['message']}", stacklevel=2)
        return None
    return {
        "teff": rows["paper"]["teff"],
        "fliper": [rows["paper"][name] for name in FLIPER_COLUMNS],
        "models": {name: {key: row[key] for key in ("class_name", "probability")} for name, row in rows.items()},
    }


def typical_stars(noisy: Sample, seed: int) -> list[ShownStar]:
    """For Figure 1, the star of median power in each of six classes, simulated again for its spectrum."""
    shown = []
    for label in _SHOWN:
        power = noisy.where(name == label for name in noisy.labels).fliper[:, 0]
        number = int(np.argsort(power)[len(power) // 2])
        shown.append(ShownStar(*simulated_star(label, number, _observed_at("noisy"), seed)))
    return shown


def _observed_at(level: str) -> Conditions:
    return [{"level": level, "cadence_s": 1800}]


def _monte_carlo(model: PaperModel, sample: Sample, seed: int) -> dict[str, Any]:
    """Section 5.2: every draw of every star counts as a star."""
    rng, draws, classes = np.random.default_rng(seed), published.MONTE_CARLO_DRAWS, model.description.classes
    drawn = [
        model.drawn_probabilities([star.features], star.teff_k, DEFAULT_TEFF_ERROR_K, None, draws, rng)
        for star in sample
    ]
    scores = score(np.repeat(sample.labels, draws).tolist(), answers(np.vstack(drawn), classes).class_name, classes)
    del scores["accuracy_interval"]  # draws of one star are not independent
    return scores

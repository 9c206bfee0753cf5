"""The recipes of the shipped models."""

from dataclasses import replace
from pathlib import Path

from fliperclass.atomic import check_writable
from fliperclass.classes import KEPLER_GROUPS, PAPER_CLASSES
from fliperclass.errors import UsageError
from fliperclass.evaluation.scores import group_of
from fliperclass.models import Model, save_model
from fliperclass.models.files import MODEL_FILE
from fliperclass.parallel import count_jobs
from fliperclass.training.labelled import labelled_stars
from fliperclass.training.paper import train_paper
from fliperclass.training.pieces import sample_of
from fliperclass.training.sample import Sample
from fliperclass.training.simulated import Conditions, simulated_sample
from fliperclass.training.survey import rebuild_survey

# Not Table 1's counts: its 115 δ Scuti stars are too few to learn from, as the paper itself finds.
PAPER_STARS = dict.fromkeys(PAPER_CLASSES, 1200) | {"solar_like": 4000}
PAPER_CONDITIONS: Conditions = [{"level": "noisy"}, {"level": "noisy"}, {"level": "sysnoisy"}]

# The real stars hold none of these, so the simulator gives as many as the paper's Kepler sample had.
KEPLER_SIMULATED_STARS = {"spb": 26, "beta_cephei": 5}
_LIKE_KEPLER: Conditions = [{"level": "noisy", "cadence_s": 1800, "tmag": 8, "dilution": 0, "gaps": False}]


def rebuild(
    name: str, stars: Path | None, output: Path, seed: int = 0, jobs: int | None = None, hosts: Path | None = None
) -> Model:
    """Train the shipped model of this name and save it. `stars` and `hosts` are the folders of real data."""
    check_writable(output, MODEL_FILE)
    model: Model
    if name == "paper":
        sample = simulated_sample(PAPER_STARS, PAPER_CONDITIONS, seed, jobs)
        model = train_paper(sample, name=name, seed=seed, jobs=count_jobs(jobs))
    elif stars is None:
        raise UsageError(f"{name} learns from real stars: give their folder with --stars")
    elif name == "paper-kepler":
        model = train_paper(in_kepler_groups(kepler_pulsators(stars, seed), seed), name=name, seed=seed)
    else:
        model = rebuild_survey(stars, hosts or stars.resolve().parent / "systematics", seed, count_jobs(jobs))
    save_model(model, output)
    return model


def kepler_pulsators(stars: Path, seed: int) -> Sample:
    """The real Kepler stars of the paper's classes."""
    if not (stars / "labels.csv").is_file() or not (stars / "kepler").is_dir():
        raise UsageError(f"{stars} should hold labels.csv and a folder kepler/ of light curves")
    found = labelled_stars(stars / "kepler", stars / "labels.csv")
    return sample_of((star for star in found if star.label in PAPER_CLASSES), seed)


def in_kepler_groups(pulsators: Sample, seed: int) -> Sample:
    """The sample of the paper's Tables 3 and 4: real pulsators and simulated B stars, in five groups."""
    examples = [*pulsators, *simulated_sample(KEPLER_SIMULATED_STARS, _LIKE_KEPLER, seed)]
    grouped = (replace(example, label=group_of(example.label, KEPLER_GROUPS)) for example in examples)
    return Sample(example for example in grouped if example.label in KEPLER_GROUPS)

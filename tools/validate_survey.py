"""Score the survey model's recipe out of fold, and rewrite the tables of the model card.

    python tools/validate_survey.py DATA

DATA holds stars/, more_stars/, systematics/ and catalogs/. Five models are trained as `rebuild survey` trains one,
each without one fold of the real stars, and all without the hosts of the test sectors.
"""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from pages import rewrite
from survey_tables import tables
from survey_trials import Case, hosted_cases, made_up_cases, real_cases, untrained_cases

from fliperclass.models import save_model
from fliperclass.parallel import count_jobs, ordered_map
from fliperclass.pipeline.answers import answers_for
from fliperclass.training.hosts import SECTORS_SET_ASIDE, read_hosts
from fliperclass.training.splits import FOLDS, fold_of
from fliperclass.training.survey import recipe
from fliperclass.training.survey.real import real_stars
from fliperclass.training.survey.training_set import training_set

SEED = 0  # of the shipped model
TRIAL_SEED = 20190417  # not a seed of any training


def answered(model, cases: Iterable[Case]) -> Iterator[dict]:
    """Through the same calls as `classify`, so that detections and transits count."""
    usable = (case for case in cases if case.analysis.segments)
    while some := list(islice(usable, 64)):
        for case, answer in zip(some, answers_for([case.analysis for case in some], model), strict=True):
            known = {"trial": case.trial, "star_id": case.star_id, "label": case.label, "pair": case.pair}
            detected = case.analysis.seismic.oscillations == "detected"
            yield known | {"answer": answer.class_name, "p": answer.probability, "detected": detected}


def without_fold(rows, start, fold: int, jobs: int = 1):
    in_fold = np.array([bool(star_id) and fold_of(star_id) == fold for star_id in rows.star_id.tolist()])
    return recipe.finished(rows[~in_fold & ~np.isin(rows.sector, SECTORS_SET_ASIDE["test"])], *start, SEED, jobs)


def answers_of_fold(model, stars, hosts, data: Path, fold: int, with_others: bool) -> pd.DataFrame:
    """`with_others` adds the curves that belong to no fold."""
    rng, own = np.random.default_rng([TRIAL_SEED, fold]), [star for star in stars if fold_of(star.star_id) == fold]
    cases = chain(real_cases(own, rng), hosted_cases(own, hosts, rng))
    if with_others:
        cases = chain(cases, untrained_cases(hosts, data / "more_stars"), made_up_cases(data / "catalogs", rng))
    table = pd.DataFrame(answered(model, cases))
    labels = pd.read_csv(data / "stars" / "labels.csv")[["star_id", "group", "clear", "label_basis", "numax"]]
    table = table.merge(labels, how="left").assign(fold=fold, pair=FOLDS * table.pair + fold)
    return table.assign(right=table.answer == table.label, clear=table.clear.eq(True), group=table.group.fillna(""))


def scored_fold(rows, start, stars, hosts, data: Path, keep: Path | None, fold: int) -> pd.DataFrame:
    model = without_fold(rows, start, fold)
    if keep and fold == 0:
        save_model(model, keep)
    return answers_of_fold(model, stars, hosts, data, fold, with_others=fold == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--answers", type=Path, help="write every answer to this CSV file")
    parser.add_argument("--model", type=Path, help="write the model that never saw fold 0 to this file")
    arguments, jobs = parser.parse_args(), count_jobs(None)
    stars, hosts = real_stars(arguments.data / "stars"), read_hosts(arguments.data / "systematics")
    rows = training_set(stars, hosts, SEED, jobs)
    test_hosts = [host for host in hosts if host.split == "test"]
    score = partial(
        scored_fold, rows, recipe.pretrained(rows, SEED, jobs), stars, test_hosts, arguments.data, arguments.model
    )
    table = pd.concat(ordered_map(score, range(FOLDS), jobs), ignore_index=True)
    if arguments.answers:
        table.to_csv(arguments.answers, index=False)
    rewrite("model-card.md", tables(table))


if __name__ == "__main__":
    main()

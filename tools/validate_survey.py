"""Score the survey model's recipe out of fold, and rewrite the tables of the model card.

    python tools/validate_survey.py STARS CATALOGS

It trains six models as `fliperclass rebuild survey` does: five without a fifth of the real stars each, and one
without any real TESS star.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from pages import rewrite
from survey_trials import all_cases

from fliperclass.classes import PAPER_CLASSES
from fliperclass.parallel import count_jobs
from fliperclass.training import splits
from fliperclass.training.survey import recipe
from fliperclass.training.survey.fitting import scaling_of

NAMED = {"TIC 261136679": "π Men", "TIC 425935521": "ζ Tuc", "TIC 265488188": "γ Pav", "TIC 303256075": "Polaris"}


def fold_of(star_ids) -> np.ndarray:
    return np.array([splits.fold_of(star_id) for star_id in star_ids])


def answers(model, cases, teff_k=lambda k: k) -> pd.DataFrame:
    chances = model.predict([c.features for c in cases], teff_k(np.array([c.teff_k for c in cases]))).probabilities
    table = pd.DataFrame([c[:4] for c in cases], columns=["trial", "star_id", "label", "teff"])
    return table.assign(answer=np.array(model.description.classes)[chances.argmax(axis=1)], p=chances.max(axis=1))


def all_answers(by_fold: dict, without_tess, cases, labels: pd.DataFrame) -> pd.DataFrame:
    """Each real star is answered by the model that never saw it; made-up curves are shared among the models."""
    made_up = np.resize(list(by_fold), len(cases))
    folds = np.where([bool(c.star_id) for c in cases], fold_of(c.star_id for c in cases), made_up)
    rng, tables = np.random.default_rng(0), []
    changes = {"no Teff": lambda k: k * np.nan, "wrong Teff": lambda k: k + rng.choice([-1000, 1000], len(k))}
    for fold, model in by_fold.items():
        own = [c for c, f in zip(cases, folds, strict=True) if f == fold]
        plain = [c for c in own if c.trial == "as it is"]
        tables += [answers(model, own), answers(without_tess, plain).assign(trial="no TESS star")]
        tables += [answers(model, plain, change).assign(trial=name) for name, change in changes.items()]
    table = pd.concat(tables).merge(labels[["star_id", "group", "clear", "label_basis"]], how="left")
    return table.assign(right=table.answer == table.label, fold=fold_of(table.star_id), clear=table.clear.eq(True))


def share(hits) -> str:
    return f"{hits.mean():.1%} ({hits.sum():,} of {len(hits):,})" if len(hits) else ""


def calibration_error(table) -> float:
    gaps = (table.right - table.p).groupby((15 * table.p).clip(upper=14).astype(int))
    return gaps.sum().abs().sum() / len(table)


def real_lines(table):
    def of(trial, group=None, clear=True):
        chosen = table[(table.trial == trial) & (table.clear | (not clear))]
        return chosen if group is None else chosen[chosen.group.str.startswith(group)]

    fast, half_hour = of("as it is", "tess_2min"), of("as it is", "tess_30min", clear=False)
    yield "Kepler", of("as it is", "kepler").right
    yield "Kepler, without Teff", of("no Teff", "kepler").right
    yield "Kepler, Teff wrong by 1,000 K", of("wrong Teff", "kepler").right
    yield "Kepler as TESS would see them at Tmag 8 to 12, signal still showing", of("seen by TESS").right
    yield "TESS 30-minute, clear", of("as it is", "tess_30min").right
    yield "TESS 30-minute, clear or not: called `solar_like`", half_hour.answer == "solar_like"
    unclear = half_hour[~half_hour.clear]
    wrong = ~unclear.right & ~unclear.answer.isin(["quiet", "unknown"]) & (unclear.p > 0.9)
    yield "TESS 30-minute, not clear: a wrong class at over 0.9", wrong
    yield "TESS 2-minute, clear", fast.right
    yield "… with published or repository labels", fast.right[fast.label_basis != "model-labelled"]
    yield "… model-labelled", fast.right[fast.label_basis == "model-labelled"]
    yield "… errors that involve `solar_like`", (fast.answer == "solar_like") != (fast.label == "solar_like")
    yield "… without Teff", of("no Teff", "tess_2min").right
    for minutes in (10, 30):
        slow = of(f"{minutes} minutes")
        yield f"… class kept at {minutes} minutes", slow.answer == slow.star_id.map(fast.set_index("star_id").answer)
    yield "TESS, clear, with QLP's trends added", of("qlp").right
    yield "TESS, clear, with TGLC's trends added", of("tglc").right
    yield "Kepler, from the spectrum alone", of("spectrum", "kepler").right
    yield "TESS, clear, from the spectrum alone", of("spectrum", "tess").right
    yield "Trained without real TESS stars: TESS 30-minute, clear", of("no TESS star", "tess_30min").right
    yield "… TESS giants", of("no TESS star", "tess_2min").query("label == 'solar_like' and teff < 5500").right


def made_up_lines(table):
    for label, rebuilt in table[table.trial == "rebuilt"].groupby("label"):
        yield f"Rebuilt from published terms: `{label}` right", rebuilt.right
    for trial in ("white noise", "noise and systematics"):
        for name in ("quiet", "solar_like"):
            yield f"{trial.capitalize()}: called `{name}`", table.answer[table.trial == trial] == name
    for trial in ("nonsense in training", "other nonsense"):
        odd = table[table.trial == trial]
        kinds = ", ".join(odd.label.unique()).replace("_", " ")
        yield f"{trial.capitalize()} ({kinds}): a pulsator at over 0.5", odd.answer.isin(PAPER_CLASSES) & (odd.p > 0.5)


def report(table) -> str:
    lines = ["| Real stars | All five folds | The fold never looked at |", "|---|---|---|"]
    lines += [
        f"| {name} | {share(hits)} | {share(hits[table.fold[hits.index] == 0])} |" for name, hits in real_lines(table)
    ]
    plain = table[table.trial == "as it is"]
    errors = (calibration_error(part) for part in (plain[plain.clear], plain[plain.clear & (plain.fold == 0)]))
    lines += ["| Expected calibration error, clear stars, 15 bins | {:.3f} | {:.3f} |".format(*errors)]
    lines += ["", "| Made-up curves | Share |", "|---|---|"]
    lines += [f"| {name} | {share(hits)} |" for name, hits in made_up_lines(table)]
    lines += ["", "| Star | Label | Clear | Answer | Probability |", "|---|---|---|---|---|"]
    rare = plain.label.isin(["spb", "sdbv", "cepheid", "lpv"]) | plain.star_id.isin(NAMED)
    for star in plain[rare].sort_values(["label", "star_id"]).itertuples():
        name, clear = NAMED.get(star.star_id, star.star_id), "yes" if star.clear else "no"
        lines.append(f"| {name} | `{star.label}` | {clear} | `{star.answer}` | {star.p:.2f} |")
    lines += ["", "| Errors on clear stars | Label → answer |", "|---|---|"]
    for group, wrong in plain[plain.clear & ~plain.right].groupby("group"):
        pairs = (wrong.label + " → " + wrong.answer).value_counts()
        lines.append(f"| {group} | {', '.join(f'{pair} {count}' for pair, count in pairs.items())} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stars", type=Path)
    parser.add_argument("catalogs", type=Path)
    parser.add_argument("--answers", type=Path, help="write every answer to this CSV file")
    arguments, seed, jobs = parser.parse_args(), 0, count_jobs(None)
    stars, labels = recipe.real_stars(arguments.stars), pd.read_csv(arguments.stars / "labels.csv")
    simulated, real = recipe.simulated_rows(seed, jobs), recipe.real_rows(stars, seed, jobs)
    scaling = scaling_of(simulated)
    start = recipe.schooled(simulated, scaling, seed, jobs)

    def trained_on(chosen):
        return recipe.finished(simulated, real[chosen], scaling, start, seed, jobs)

    by_fold = {fold: trained_on(fold_of(real.star_id) != fold) for fold in range(splits.FOLDS)}
    without_tess = trained_on(np.isin(real.star_id, labels.star_id[labels.group == "kepler"]))
    table = all_answers(by_fold, without_tess, all_cases(stars, arguments.catalogs), labels)
    if arguments.answers:
        table.to_csv(arguments.answers, index=False)
    rewrite("model-card.md", report(table))


if __name__ == "__main__":
    main()

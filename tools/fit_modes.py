"""Fit the constants behind Δν, the evolutionary state, mass and radius, and score them for docs/catalogue.md.

    python tools/fit_modes.py SHARED_FOLDER [--validate]

The folder holds `stars`, `more_stars`, `catalogs` and `systematics`. Fold 0 has no part in the fit, and is scored.
While choosing a design, pass --validate: it scores fold 1, fitted on folds 2 to 4, and writes nothing.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from catalogue import priors, stars
from catalogue.calibrating import calibrated
from catalogue.patterns import fit_kinds
from catalogue.scores import tables
from pages import rewrite

from fliperclass.seismology.modes.population import FILE, Population

FITTING_SEED = 2  # the scored stars have the seed of their fold


def fit(shared: Path, cases: Sequence[stars.Case]) -> Population:
    scored = set(stars.published(shared).star_id)
    names = ("yu2018_red_giants", "sayeed2025_dwarfs", "pbjam_prior")
    giants, dwarfs, pbjam = (priors.catalogue(shared, name, scored) for name in names)
    print("For scaling.py:", priors.dnu_relation(giants, dwarfs))
    detected = [case for case in cases if case.found.oscillations == "detected"]
    simulated = [case for case in stars.simulated_dwarfs(FITTING_SEED, 400) if case.found.oscillations == "detected"]
    clean = [
        c for c in detected if c.about["sample"] == stars.KEPLER and abs(np.log(c.found.numax / c.about["numax"])) < 0.2
    ]
    relations = priors.teff_relations(giants), priors.power_relations(clean), priors.dnu_corrections(giants)
    raw = Population(fit_kinds(clean), priors.dwarf_kinds(pbjam, dwarfs), priors.mixture(giants, dwarfs), *relations)
    return calibrated(raw, detected, simulated)


def main(shared: Path, fold: int) -> None:
    giants = list(stars.giants(shared))
    population = fit(shared, [case for case in giants if case.about["fold"] not in (0, fold)])
    scored = [case for case in giants if case.about["fold"] == fold and 10 <= case.about["numax"] <= 250]
    scored += [*stars.others(shared), *stars.without_oscillations(shared, fold), *stars.simulated_dwarfs(fold)]
    text = tables(scored, population)
    print(population.giants[3:], population.dwarfs[3:], population.state, text, sep="\n\n")
    if fold == 0:
        FILE.write_text(population.to_json(), encoding="ascii")
        rewrite("catalogue.md", text)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--validate"]):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), fold=len(sys.argv[2:]))

"""Refit seismology/calibration.json, and print the figures of docs/seismology.md as Markdown.

    python tools/fit_seismology.py STARS_FOLDER

Stars fall into five folds by the CRC-32 of their ids. Each of folds 1 to 4 is scored with constants fitted to the other
three. The constants that are written come from all four, and score the held-out fold 0.
"""

import json
import sys
from itertools import compress
from pathlib import Path

import pandas as pd
from seismic import constants, figures
from seismic.cases import FOLDS, Case, fold_of, real_cases, simulated_cases

from fliperclass.seismology.detection.calibration import SHIPPED


def cross_validate(cases: list[Case]) -> tuple[dict, pd.DataFrame]:
    """The constants for the held-out fold, and every case's result from constants that never saw its star."""
    about = pd.DataFrame([case.about for case in cases])
    about["fold"] = about.star_id.map(fold_of)
    results = []
    for fold in reversed(range(FOLDS)):
        print(f"Fitting without fold {fold}", file=sys.stderr)
        is_seen, is_scored = ~about.fold.isin([0, fold]), about.fold == fold
        seen, scored = list(compress(cases, is_seen)), list(compress(cases, is_scored))
        offsets = constants.fit_offsets(seen)
        fitted = constants.fit_rest(about[is_seen], constants.measure_all(seen, offsets), offsets)
        results.append(constants.judge_all(about[is_scored], constants.measure_all(scored, offsets), fitted))
    return fitted, pd.concat(results).sort_index()


def main(folder: str) -> None:
    fitted, results = cross_validate([*real_cases(Path(folder)), *simulated_cases()])
    SHIPPED.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", encoding="utf-8")
    print(figures.markdown(results))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

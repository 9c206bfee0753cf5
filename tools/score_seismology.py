"""Score the detector on the held-out fifth of the stars and the test sectors, and rewrite docs/seismology.md.

    python tools/score_seismology.py SHARED_FOLDER [FOLD]

Another fold's tables are only printed. Fold 1 goes with the validation sectors: choose designs on it, after
fit_seismology.py has been told to leave it out.
"""

import sys
from pathlib import Path

from pages import rewrite
from seismic import figures
from seismic.sky import Sky


def main(shared: str, fold: str = "0") -> None:
    tables = figures.markdown(figures.results_of(Sky.read(Path(shared), [int(fold)]), int(fold)))
    print(tables)
    if fold == "0":
        rewrite("seismology.md", tables)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])

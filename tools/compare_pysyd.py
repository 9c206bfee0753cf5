"""Compare numax, Δν and the time per star with pySYD and lightkurve on 100 Kepler giants, for docs/catalogue.md.

    python tools/compare_pysyd.py SHARED_FOLDER [PYTHON_WITH_PYSYD]

The giants are evenly spaced by rank of published numax in the held-out fold, whether or not we detect them. Both tools
get the cleaned curve of an export, and the published numax to start from, as their own searches often fail on one
month of data. We get no such help. pySYD needs an environment of its own; without one, its last
results are used.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import lightkurve
import numpy as np
import pandas as pd
from catalogue import stars
from catalogue.scores import markdown
from pages import rewrite

import fliperclass
from fliperclass.outputs.exports import pysyd
from fliperclass.outputs.exports.series import Series, whole_series
from fliperclass.outputs.exports.target import Target
from fliperclass.robust import MAD_TO_SIGMA

STARS = 100
KEPT = Path(__file__).with_name("catalogue") / "pysyd.csv"
IN_ONE_PROCESS = f"""
import sys, time
import pysyd.plots
from pysyd.cli import main
pysyd.plots.make_plots = lambda *args, **options: None  # time the fit alone
for name in sys.argv[1:]:
    sys.argv, start = [*{pysyd.ONE_STAR.split()}, name], time.process_time()
    try:
        main()
    except (Exception, SystemExit):  # a star that it cannot fit
        pass
    print(name, time.process_time() - start, file=open("seconds.txt", "a"), flush=True)
"""


def by_pysyd(series: dict[str, Series], numax: pd.Series, python: str) -> pd.DataFrame:
    names = dict(zip(pysyd.names(list(series)), series, strict=True))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, star_id in names.items():
            pysyd.write_star(folder, name, series[star_id])
        starts = {name: Target((numax[star_id], np.nan), *4 * [(np.nan, np.nan)]) for name, star_id in names.items()}
        pysyd.write_index(folder, starts)
        environment = os.environ | {"MPLBACKEND": "agg", "PYTHONWARNINGS": "ignore"}
        subprocess.run([python, "-c", IN_ONE_PROCESS, *names], cwd=folder, env=environment, check=True)
        rows = []
        for name, seconds in map(str.split, (folder / "seconds.txt").read_text().splitlines()):
            file = next((folder / "results" / name).glob("global*.csv"), None)
            found = {} if file is None else pd.read_csv(file, index_col="parameter").value
            rows.append((names[name], found.get("numax_smooth"), found.get("dnu"), float(seconds)))
    return pd.DataFrame(rows, columns=["star_id", "numax", "dnu", "seconds"])


def by_lightkurve(series: dict[str, Series], published: pd.Series) -> pd.DataFrame:
    """Its background filter and window are widened and narrowed to suit one month, which improves on its defaults."""
    rows = []
    for star_id, each in series.items():
        start = time.process_time()
        curve = lightkurve.LightCurve(time=each.curve[0], flux=1 + 1e-6 * each.curve[1])
        seismology = curve.to_periodogram(normalization="psd").flatten(filter_width=0.2).to_seismology()
        width = min(25.0, 0.6 * published[star_id])
        trials = np.linspace(0.7 * published[star_id], min(1.3 * published[star_id], 280 - width / 2), 60)
        numax, dnu = seismology.estimate_numax(numaxs=trials, window_width=width).value, np.nan
        with suppress(ValueError, IndexError):  # it finds no peak
            dnu = seismology.estimate_deltanu().value
        rows.append((star_id, numax, dnu, time.process_time() - start))
    return pd.DataFrame(rows, columns=["star_id", "numax", "dnu", "seconds"])


def by_us(files: list[Path]) -> pd.DataFrame:
    for _ in range(2):  # the first pass loads the code
        start = time.process_time()
        results = fliperclass.classify(files, jobs=1)
    return results.assign(seconds=(time.process_time() - start) / len(files))


def scores(found: pd.DataFrame, truth: pd.DataFrame) -> dict[str, str]:
    row = {}
    for name, label, limit in (("numax", "numax", 0.1), ("dnu", "Δν", 0.03)):
        miss = (found[name] / found.star_id.map(truth[name]) - 1).dropna().abs()
        row[f"{label} right"], row[f"{label} wrong"] = str((miss < limit).sum()), str((miss >= limit).sum())
        row[f"{label} scatter"] = f"{MAD_TO_SIGMA * miss.median():.1%}"
    return row | {"Time per star": f"{float(f'{1e3 * found.seconds.median():.2g}'):,g} ms"}


def main(shared: Path, python: str | None = None) -> None:
    giants = stars.published(shared).query("group == 'kepler' and fold == 0 and dnu > 0 and 10 <= numax <= 250")
    chosen = giants.sort_values("numax").iloc[((np.arange(STARS) + 0.5) * len(giants) / STARS).astype(int)]
    files = {star["star_id"]: stars.files_of(shared, star)[0] for star in chosen.to_dict("records")}
    series = {
        star_id: whole_series(fliperclass.analyse(file).segments, np.nan, pysyd.FINEST_UHZ)
        for star_id, file in files.items()
    }
    truth = chosen.set_index("star_id")
    if python:
        by_pysyd(series, truth.numax, os.path.abspath(python)).to_csv(KEPT, index=False, float_format="%.5g")  # noqa: PTH100
    found = {
        "fliperclass": by_us(list(files.values())),
        "pySYD 6.10.5": pd.read_csv(KEPT),
        f"lightkurve {lightkurve.__version__}": by_lightkurve(series, truth.numax),
    }
    rewrite("exports.md", markdown({tool: scores(each, truth) for tool, each in found.items()}))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *sys.argv[2:])

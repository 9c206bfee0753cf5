"""Run the real pySYD on an export of ten Kepler giants, and print its numax and time beside ours, as Markdown.

    python tools/compare_pysyd.py STARS_FOLDER PATH_TO_PYSYD

The ten are evenly spaced, by rank of published numax, among the held-out giants whose oscillations we detect.
Times are CPU time without start-up: ours from files to table, and pySYD's from the export to its results and figures.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from seismic.cases import fold_of

import fliperclass
from fliperclass.outputs.exports.pysyd import ONE_STAR

STARS = 10


def cpu_seconds(command: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=os.environ | {"MPLBACKEND": "agg"}, check=False, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(folder: Path, pysyd: str) -> None:
    labels = pd.read_csv(folder / "labels.csv", index_col="star_id")
    giants = labels[(labels.group == "kepler") & labels.numax.between(10, 250) & (labels.index.map(fold_of) == 0)]
    files = [folder / "kepler" / f"{star_id.replace(' ', '')}.csv.gz" for star_id in giants.index]
    for _ in range(2):  # the first pass loads the code
        start = time.process_time()
        results = fliperclass.classify(files, catalog=folder / "labels.csv", jobs=1)
        ours_s = (time.process_time() - start) / len(files)
    results["published"] = results.star_id.map(giants.numax)
    detected = results[results.oscillations == "detected"].sort_values("published")
    chosen = detected.iloc[((np.arange(STARS) + 0.5) * len(detected) / STARS).astype(int)].reset_index(drop=True)

    with tempfile.TemporaryDirectory() as scratch:
        names = fliperclass.export(chosen, "pysyd", scratch, jobs=1).name.astype(int)
        start_up_s = cpu_seconds([pysyd, "--help"], Path(scratch))
        runs_s = [cpu_seconds([pysyd, *ONE_STAR.split()[1:], str(name)], Path(scratch)) for name in names]
        chosen["pysyd"] = names.map(pd.read_csv(Path(scratch, "results", "global.csv"), index_col="star").numax_smooth)

    print("| Star | Published | Ours | pySYD | pySYD over ours |\n| --- | --- | --- | --- | --- |")
    for star in chosen.itertuples():
        ours, ratio = f"{star.numax:.1f} ± {star.numax_err:.1f}", star.pysyd / star.numax - 1
        theirs = f"{star.pysyd:.1f} | {ratio:+.1%}" if np.isfinite(ratio) else "its fit fails |"
        print(f"| {star.star_id} | {star.published:.1f} | {ours} | {theirs} |")
    offsets = chosen.pysyd / chosen.numax - 1
    print(f"\nThe median offset is {offsets.median():+.1%}, or {offsets.abs().median():.1%} without its sign.")
    print(f"A star takes pySYD {np.median(runs_s) - start_up_s:.2f} s, and `classify` {1e3 * ours_s:.1f} ms.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), str(Path(sys.argv[2]).absolute()))

"""Where a star's time goes, measured inside a real run."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch

import numpy as np

import fliperclass
from benchmarks.comparison import STARS
from benchmarks.page import table
from benchmarks.stars import SECTOR_D
from benchmarks.timing import Bench, one_core
from fliperclass.signal.transform import grid_size

STEPS = {
    "Reading": ["pipeline.grouping.opened_ahead", "pipeline.grouping.read_file"],
    "Cleaning and transform": ["analysis.segments"],
    "Features": ["analysis.describe"],
    "Seismology": ["seismology.detect", "seismology.interpret"],
    "Period and flags": ["variability.period", "variability.transits", "variability.flags"],
    "Model": ["pipeline.steps.answers_for"],
    "Filling in the row": ["pipeline.batch.classified"],
}
REST, TOTAL, FLOOR = "Finding, store and table", "**Total**", "Floor: the bytes and one FFT"
ROUNDS = 2


def steps(bench: Bench) -> str:
    columns = {}
    for cadence_s in (120, 1800):
        count = STARS[cadence_s]
        folders = {"All classes": bench.stars.spoc(cadence_s, count), "Quiet": bench.stars.quiet(cadence_s, count)}
        for sample, folder in folders.items():
            with one_core():
                seconds = min((_timed_run(bench, folder) for _ in range(ROUNDS)), key=lambda spent: spent[TOTAL])
                seconds[FLOOR] = min(_floor_s(bench, folder, cadence_s) for _ in range(ROUNDS))
            columns[f"{sample}, {cadence_s} s"] = {name: 1e6 * spent / count for name, spent in seconds.items()}
    rows = [[name, *(f"{us[name]:,.0f}" for us in columns.values())] for name in (*STEPS, REST, TOTAL, FLOOR)]
    return table(["µs per star", *columns], rows)


def _timed_run(bench: Bench, folder: Path) -> dict[str, float]:
    """A step's time leaves out that of the steps within it."""
    spent, under_way, clock = (
        Counter(dict.fromkeys(STEPS, 0.0)),
        ["outside"],
        process_time if bench.cpu_time else perf_counter,
    )

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **options: Any) -> Any:
            under_way.append(name)
            start = clock()
            result = function(*args, **options)
            seconds = clock() - start
            spent[under_way.pop()] += seconds
            spent[under_way[-1]] -= seconds
            return result

        return call

    with ExitStack() as stack:
        for name, targets in STEPS.items():
            for target in (f"fliperclass.{target}" for target in targets):
                stack.enter_context(patch(target, timed(name, resolve_name(target))))
        stack.enter_context(patch("fliperclass.pipeline.run.SMALL_RUN_FILES", 10**9))  # all in this process
        timed(REST, fliperclass.classify)(folder, output=bench.scratch / "out.csv", jobs=1)
    total = -spent.pop("outside")
    return {**spent, TOTAL: total}


def _floor_s(bench: Bench, folder: Path, cadence_s: int) -> float:
    series = np.ones(grid_size(SECTOR_D * 86400 / cadence_s), np.float32)
    return bench.seconds_of(lambda: [(len(path.read_bytes()), len(np.fft.rfft(series))) for path in folder.iterdir()])

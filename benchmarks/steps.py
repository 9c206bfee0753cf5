"""Where a star's time goes, measured inside a real run, and what a whole survey would take."""

import resource
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.page import figure, table
from benchmarks.stars import SECTOR_D
from benchmarks.timing import MODELS, Bench
from fliperclass import features, seismology, signal
from fliperclass.pipeline import batch, grouping
from fliperclass.pipeline.run import run
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.store import store_path
from fliperclass.signal.transform import grid_size

STARS = {120: 260, 600: 520, 1800: 1040}  # by cadence
STEPS = {
    "Reading": (grouping, "read_file"),
    "Cleaning and transform": (signal, "segments"),
    "Features": (features, "measure"),
    "Seismology": (seismology, "analyse"),
    "Model": (batch, "answer"),
}
REST, TOTAL, FLOOR = "Finding, rows, store, writing", "**Total**", "Floor: the bytes and one FFT"
ROUNDS = 3

FULL_FRAME_STARS = {200: 260, 600: 520, 1800: 1040}
SURVEY_STARS = 400_000_000


def steps(bench: Bench) -> str:
    columns = {}
    for model in MODELS:
        for cadence_s, count in STARS.items():
            folder = bench.stars.spoc(cadence_s, count)
            seconds = min((_timed_run(bench, folder, model) for _ in range(ROUNDS)), key=lambda spent: spent[TOTAL])
            seconds[FLOOR] = min(_floor_s(bench, folder, cadence_s) for _ in range(ROUNDS))
            columns[f"`{model}` {cadence_s} s"] = {name: 1e6 * spent / count for name, spent in seconds.items()}
    rows = [[name, *(f"{us[name]:,.0f}" for us in columns.values())] for name in (*STEPS, REST, TOTAL, FLOOR)]
    return table(["µs a star", *columns], rows)


def survey(bench: Bench) -> str:
    """One sector of every star in the full-frame images, by proportion."""
    columns = {}
    for cadence_s, count in FULL_FRAME_STARS.items():
        folder = bench.stars.spoc(cadence_s, count)
        seconds = min(_timed_run(bench, folder, "survey")[TOTAL] for _ in range(ROUNDS))
        read_bytes = sum(path.stat().st_size for path in folder.iterdir())
        columns[f"{cadence_s} s"] = [SURVEY_STARS / count * total for total in (seconds / 3600, read_bytes / 1e12)]
    rows = [[name, *(figure(both[k]) for both in columns.values())] for k, name in enumerate(["Core-hours", "TB read"])]
    return table(["400 million stars, at", *columns], rows) + "\n\n" + _coordination(bench)


def _coordination(bench: Bench, count: int = 10_000) -> str:
    """What one run needs, however many workers it has. Here the time is always CPU time."""
    folder, settings, output = bench.stars.linked(count), Settings.of("survey"), bench.scratch / "out.csv"
    main_s, workers_s = -time.process_time(), -_children_s()
    with suppress(KeyboardInterrupt), run(folder, settings, output=output, jobs=1):
        raise KeyboardInterrupt  # which leaves the store behind
    main_s, workers_s = main_s + time.process_time(), workers_s + _children_s()
    csv_bytes, store_bytes = (path.stat().st_size / count for path in (output, store_path(output)))
    store_path(output).unlink()
    return (
        f"A star takes {csv_bytes:.0f} bytes of CSV, and {store_bytes:.0f} in the store of an unfinished run. "
        f"The main process spends {1e6 * main_s / count:.0f} µs on it, so at 1800 s one run can keep about "
        f"{workers_s / main_s:.0f} cores busy."
    )


def _children_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _timed_run(bench: Bench, folder: Path, model: str) -> dict[str, float]:
    spent, clock = Counter[str](), bench.clock

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **options: Any) -> Any:
            start = clock()
            result = function(*args, **options)
            spent[name] += clock() - start
            return result

        return call

    settings = Settings.of(model)
    with ExitStack() as stack:
        for name, (module, function) in STEPS.items():
            stack.enter_context(patch.object(module, function, timed(name, getattr(module, function))))
        start = clock()
        with run(folder, settings, output=bench.scratch / "out.csv", in_process_up_to=10**9) as finished:
            problems = finished.summary.problems
        total = clock() - start
    if problems:
        raise SystemExit(problems[0])
    return {**spent, REST: total - spent.total(), TOTAL: total}


def _floor_s(bench: Bench, folder: Path, cadence_s: int) -> float:
    series = np.ones(grid_size(SECTOR_D * 86400 / cadence_s), np.float32)
    start = bench.clock()
    for path in folder.iterdir():
        path.read_bytes()
        np.fft.rfft(series)
    return bench.clock() - start

"""Every command and every public call, on a small and on a large input."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import fliperclass
from benchmarks.page import figure, table
from benchmarks.stars import curve
from benchmarks.timing import FLIPERCLASS, Bench, Command, one_core

FOUR_YEARS_D = 1460
LONG_TABLE_ROWS = 100_000
CALL_BUDGET_S = 0.1


def commands(bench: Bench) -> str:
    stars, out = bench.stars, bench.scratch / "made"

    def results(count: int) -> Path:
        fliperclass.classify(stars.spoc(1800, count), output=(path := bench.scratch / f"results-{count}.csv"))
        return path

    def long_table(count: int) -> Path:
        return _repeated(results(130), count)

    def other(*words: object, suffix: str = "") -> Command:
        return [*FLIPERCLASS, *words, "-o", out / f"output{suffix}"]

    def train(method: str, count: int) -> Command:
        return other("train", stars.spoc(1800, count), "--labels", stars.labels(count), "--method", method)

    def evaluate(count: int) -> Command:
        return [*FLIPERCLASS, "evaluate", long_table(count), "--labels", stars.labels(count)]

    # The numbers of stars in the small and the large input, and the command for so many.
    cases: dict[str, tuple[int, int, Callable[[int], Command]]] = {
        "`classify`, FITS at 20 s": (1, 26, lambda n: bench.classify(stars.spoc(20, n))),
        "`classify`, gzipped FITS at 120 s": (1, 78, lambda n: bench.classify(stars.gzipped(n))),
        "`classify`, CSV at 120 s": (1, 130, lambda n: bench.classify(stars.text(120, n))),
        "`classify`, CSV at 1800 s": (1, 520, lambda n: bench.classify(stars.text(1800, n))),
        "`classify`, irregular CSV near 600 s": (1, 130, lambda n: bench.classify(stars.text(600, n, jitter=0.45))),
        "`classify`, four-year CSV at 1800 s": (1, 26, lambda n: bench.classify(stars.text(1800, n, FOUR_YEARS_D))),
        "`classify`, spectra as CSV": (1, 260, lambda n: bench.classify(stars.spectra(n))),
        "`classify --draws 100`": (1, 260, lambda n: bench.classify(stars.spoc(1800, n), "--draws", 100)),
        "`peaks`": (1, 260, lambda n: other("peaks", stars.spoc(1800, n), suffix=".csv")),
        "`simulate`": (1, 260, lambda n: other("simulate", "--stars", n)),
        "`train --method paper`": (130, 1040, partial(train, "paper")),
        "`train --method survey`": (130, 260, partial(train, "survey")),
        "`evaluate`": (130, LONG_TABLE_ROWS, evaluate),
        "`plot`, to PDF": (1, 13, lambda n: other("plot", stars.spoc(1800, n), suffix=".pdf")),
        "`report`, every star plotted": (1, 13, lambda n: other("report", results(n))),
        "`report --plots 0`": (130, LONG_TABLE_ROWS, lambda n: other("report", long_table(n), "--plots", 0)),
        "`export --to pysyd`": (1, 260, lambda n: other("export", results(n), "--to", "pysyd", "--min-probability", 0)),
    }
    rows = []
    for name, (few, many, command) in cases.items():
        costs = []
        for count in (few, many):
            out.mkdir()
            costs.append(bench.measure(command(count)))
            shutil.rmtree(out)
        small, large = costs
        each_ms = 1e3 * (large.seconds - small.seconds) / (many - few)
        seconds = [figure(cost.seconds) for cost in costs]
        rows.append([name, f"{few:,} / {many:,}", " / ".join(seconds), f"{each_ms:.3g}", f"{large.peak_mib:.0f}"])
        print(*rows[-1], sep="   ", file=sys.stderr)  # the section takes minutes
    return table(["Command", "Stars", "Seconds", "ms per further star", "Peak MiB"], rows)


def calls(bench: Bench) -> str:
    by_cadence = {f"{cadence_s} s": _star_calls(bench, cadence_s) for cadence_s in (1800, 120, 20)}
    by_rows = {f"{count:,} rows": _table_calls(bench, count) for count in (130, LONG_TABLE_ROWS)}
    tables = []
    for heading, columns in (("ms per call, for one sector at", by_cadence), ("ms per call, for", by_rows)):
        names = next(iter(columns.values()))
        with one_core():
            rows = [[name, *(figure(_median_ms(bench, each[name])) for each in columns.values())] for name in names]
        tables.append(table([heading, *columns], rows))
    return "\n\n".join(tables)


def _star_calls(bench: Bench, cadence_s: int) -> dict[str, Callable[[], object]]:
    (path,) = bench.stars.sectors(cadence_s, 1).iterdir()
    star, quiet = (curve(1, cadence_s, label=label) for label in ("solar_like", "quiet"))
    spectrum, flux = fliperclass.power_spectrum(star), 1 + 1e-6 * star.flux_ppm
    return {
        "`read(path)`": lambda: fliperclass.read(path),
        "`LightCurve(time, flux)`": lambda: fliperclass.LightCurve(star.time_d, flux),
        "`power_spectrum(curve)`": lambda: fliperclass.power_spectrum(star),
        "`fliper(spectrum)`": lambda: fliperclass.fliper(spectrum),
        "`analyse(curve)`": lambda: fliperclass.analyse(star),
        "`analyse(curve).seismic`": lambda: fliperclass.analyse(star).seismic,
        "`analyse(curve).peaks`": lambda: fliperclass.analyse(star).peaks,
        "`classify(curve)`, a quiet star": lambda: fliperclass.classify(quiet),
        "`classify(curve)`": lambda: fliperclass.classify(star),
        "`classify(path)`": lambda: fliperclass.classify(path),
        "`classify(curve, draws=100)`": lambda: fliperclass.classify(star, draws=100),
        "`FliperFeatures().fit_transform([curve])`": lambda: fliperclass.FliperFeatures().fit_transform([star]),
        "`plot(curve)`": lambda: fliperclass.plot(star),
    }


def _table_calls(bench: Bench, count: int) -> dict[str, Callable[[], object]]:
    fliperclass.classify(bench.stars.spoc(1800, 130), output=bench.scratch / "results.csv")
    results, labels = (
        fliperclass.read_results(_repeated(bench.scratch / "results.csv", count)),
        bench.stars.labels(count),
    )
    calls: dict[str, Callable[[], object]] = {}
    for suffix in (".csv", ".ecsv", ".parquet", ".fits"):
        path = bench.scratch / f"table-{count}{suffix}"
        calls[f"`write_table`, {suffix}"] = partial(fliperclass.write_table, results, path)
        calls[f"`read_results`, {suffix}"] = partial(fliperclass.read_results, path)
    rows = results[["fp07", "fp7", "fp20", "fp50", "teff"]].to_numpy()
    classifier = fliperclass.FliperClassifier().fit(rows[:130], results["class_name"][:130])
    calls["`FliperClassifier.predict`"] = partial(classifier.predict, rows)
    return calls | {"`evaluate`": partial(fliperclass.evaluate, results, labels)}


def _median_ms(bench: Bench, call: Callable[[], object]) -> float:
    """Quick calls are repeated, so that the first one's imports do not count."""
    seconds: list[float] = []
    while sum(seconds[1:]) < CALL_BUDGET_S and (len(seconds) != 1 or seconds[0] < 10 * CALL_BUDGET_S):
        seconds.append(bench.seconds_of(call))
    return 1e3 * median(seconds[1:] or seconds)


def _repeated(results: Path, count: int) -> Path:
    """A table of so many rows, each with an id of its own."""
    path = results.with_name(f"repeated-{count}.csv")
    if not path.exists():
        rows = fliperclass.read_results(results)
        rows = rows.iloc[[n % len(rows) for n in range(count)]]
        fliperclass.write_table(rows.assign(star_id=[f"TIC {n + 1}" for n in range(count)]), path)
    return path

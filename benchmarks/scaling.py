"""From the start of the command to many files, two cores and a very long star."""

import sys

from benchmarks.page import figure, table
from benchmarks.timing import FLIPERCLASS, MODELS, Bench

FEW, MANY = 10_000, 100_000


def start(bench: Bench) -> str:
    one = bench.stars.spoc(120, 1)
    commands = {
        "`--help`": [*FLIPERCLASS, "--help"],
        "`import fliperclass`": [sys.executable, "-c", "import fliperclass"],
        **{f"One 120 s file, `{model}`": bench.classify(one, "--model", model) for model in MODELS},
        "The same, with a catalogue": bench.classify(one, "--catalog", bench.stars.labels(1000)),
    }
    costs = bench.fastest(commands, rounds=3)
    no_cache = ["env", f"NUMBA_CACHE_DIR={bench.scratch / 'kernels'}"]
    costs["The first run after installing, which compiles"] = bench.measure([*no_cache, *bench.classify(one)])
    rows = [[name, figure(seconds), f"{peak_mib:.0f}"] for name, (seconds, peak_mib) in costs.items()]
    return table(["From a cold start", "Seconds", "Peak MiB"], rows)


def scaling(bench: Bench) -> str:
    alone = min(bench.measure(bench.classify(bench.stars.linked(1))) for _ in range(2))
    few, many, both = (
        bench.measure(bench.classify(bench.stars.linked(count)), cores)
        for count, cores in ((FEW, 1), (MANY, 1), (MANY, 2))
    )
    few_ms, many_ms = (1e3 * (cost.seconds - alone.seconds) / count for cost, count in ((few, FEW), (many, MANY)))
    long = bench.measure(bench.classify(bench.stars.sectors(20, 30)))
    growth = f"{many_ms / few_ms - 1:+.0%} time a star, {many.peak_mib / few.peak_mib - 1:+.0%} memory"
    speed_up = "" if bench.cpu_time else f"{many.seconds / both.seconds:.2f}× one core"
    runs = [
        (f"{FEW:,} files", 1, few, f"{figure(few_ms)} ms a star"),
        (f"{MANY:,} files", 1, many, growth),
        (f"{MANY:,} files", 2, both, speed_up),
        ("One star, 30 sectors at 20 s", 1, long, ""),
    ]
    rows = [[name, cores, figure(cost.seconds), f"{cost.peak_mib:.0f}", note] for name, cores, cost, note in runs]
    return table(["Input", "Cores", "Seconds", "Peak MiB", ""], rows)

"""From the start of the command to many files, two cores and a very long star."""

import sys

from benchmarks.page import figure, table
from benchmarks.timing import FLIPERCLASS, Bench

FEW, MANY = 10_000, 100_000
SURVEY_STARS = 400_000_000  # in TESS's full-frame images


def start(bench: Bench) -> str:
    one = bench.stars.spoc(120, 1)
    commands = {
        "`--help`": [*FLIPERCLASS, "--help"],
        "`import fliperclass`": [sys.executable, "-c", "import fliperclass"],
        "One file at 120 s": bench.classify(one),
        "The same, with a catalogue": bench.classify(one, "--catalog", bench.stars.labels(1000)),
    }
    costs = bench.fastest(commands, rounds=3)
    no_cache = ["env", f"NUMBA_CACHE_DIR={bench.scratch / 'kernels'}", *bench.classify(bench.stars.spoc(1800, 13))]
    costs["The first run after installing: a star of each class, on two cores"] = bench.measure(no_cache, cores=2)
    rows = [[name, figure(cost.seconds), figure(cost.cpu_s), f"{cost.peak_mib:.0f}"] for name, cost in costs.items()]
    return table(["From a cold start", "Seconds", "CPU seconds", "Peak MiB"], rows)


def scaling(bench: Bench) -> str:
    alone, few, many = (
        bench.measure(bench.classify(bench.stars.linked(count)), cores)
        for count, cores in ((FEW, 1), (FEW, 2), (MANY, 2))
    )
    row_bytes = (bench.scratch / "out.csv").stat().st_size / MANY
    long = bench.measure(bench.classify(bench.stars.sectors(20, 30)))
    runs = [(f"{FEW:,} files", 1, alone), (f"{FEW:,} files", 2, few), (f"{MANY:,} files", 2, many)]
    runs += [("One star, 30 sectors at 20 s", 1, long)]
    rows = [
        [name, cores, figure(cost.seconds), figure(cost.cpu_s), f"{cost.peak_mib:.0f}"] for name, cores, cost in runs
    ]
    star_s, main_s = (many.cpu_s - few.cpu_s) / (MANY - FEW), (many.main_s - few.main_s) / (MANY - FEW)
    return (
        f"{table(['Input', 'Cores', 'Seconds', 'CPU seconds', 'Peak MiB'], rows)}\n\n"
        f"Each further star takes {figure(1e3 * star_s)} ms of CPU time and {row_bytes:.0f} bytes of CSV. "
        f"The main process spends {1e6 * main_s:.1f} µs of that, so one run can keep about {star_s / main_s:.0f} cores "
        f"busy. In proportion, one such sector of {SURVEY_STARS // 10**6} million stars takes "
        f"{SURVEY_STARS * star_s / 3600:.0f} core-hours."
    )

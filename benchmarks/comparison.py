"""Files to table, beside the pipelines that an astronomer would otherwise write."""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

import fliperclass
from benchmarks import peers as their
from benchmarks.page import figure, table
from benchmarks.timing import MODELS, Bench
from fliperclass.cli import main

ROUNDS = 3
STARS = {120: 325, 600: 650, 1800: 1040}  # by cadence
FEW = 13  # one of each class
STARS_FOR_USUAL = 12


def peers(bench: Bench) -> str:
    """On copies of one real file at each cadence."""
    folders = {f"{cadence_s} s": bench.stars.copies(cadence_s, count) for cadence_s, count in STARS.items()}
    return _table(bench, "Per star, at a cadence of", folders, ("usual", "tuned", *MODELS))


def classes(bench: Bench) -> str:
    """On distinct stars of every class."""
    folders = {f"Simulated, {cadence_s} s": bench.stars.spoc(cadence_s, count) for cadence_s, count in STARS.items()}
    if bench.stars.shared:
        folders["In real systematics, 1800 s"] = bench.stars.in_hosts(STARS[1800])
    return _table(bench, "Per star", folders, ("tuned", *MODELS))


def giants(bench: Bench) -> str:
    folder, catalog = bench.stars.real_giants()
    rows = fliperclass.classify(folder, catalog=catalog, jobs=1)
    found = [
        f"{(rows[name].notna() & (rows[name] != '')).sum():,}"
        for name in ("numax", "dnu", "evolutionary_state", "mass")
    ]
    cost_ms = _costs_ms(bench, folder, ["survey"], "--catalog", catalog)["survey"]
    headings = ["Giants", "ms per star", "With numax", "With Δν", "With a state", "With a mass"]
    return table(headings, [[f"{len(rows):,}", figure(cost_ms), *found]])


def _table(bench: Bench, heading: str, folders: Mapping[str, Path], contenders: Sequence[str]) -> str:
    costs = [_costs_ms(bench, folder, contenders) for folder in folders.values()]

    def cell(who: str, ms: dict[str, float]) -> str:
        return f"{figure(ms[who])} ms" + f" (**{ms['tuned'] / ms[who]:.1f}×**)" * (who in MODELS)

    return table([heading, *folders], [[f"`{who}`", *(cell(who, ms) for ms in costs)] for who in contenders])


def _costs_ms(bench: Bench, folder: Path, contenders: Sequence[str], *options: object) -> dict[str, float]:
    """What each further star costs: the difference between a run on many and a run on few, on one core."""
    files = sorted(folder.iterdir())
    counts = {who: (2, STARS_FOR_USUAL) if who == "usual" else (FEW, len(files)) for who in contenders}
    for model in set(contenders) & set(MODELS):
        fliperclass.classify(files[:100], model=model, jobs=1)  # so that no worker has code to load
    runs = {
        (who, count): partial(_run, who, bench.stars.first(folder, count), bench.scratch, options)
        for who, pair in counts.items()
        for count in pair
    }
    best = bench.fastest_calls(runs, ROUNDS)
    return {who: 1e3 * (best[who, many] - best[who, few]) / (many - few) for who, (few, many) in counts.items()}


def _run(who: str, folder: Path, scratch: Path, options: Sequence[object]) -> None:
    if who in their.PEERS:
        their.classify(who, folder, scratch / "peer.csv")
        return
    words = ["classify", folder, "--model", who, "--jobs", 1, "-o", scratch / "out.csv", *options]
    try:
        with redirect_stderr(said := io.StringIO()):
            main(list(map(str, words)))
    except SystemExit as end:
        if end.code:  # an error row costs less than an answer
            raise SystemExit(said.getvalue()) from None

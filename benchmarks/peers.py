"""Files to table, beside the pipelines that an astronomer would otherwise write."""

import json
import subprocess
import sys

from benchmarks.page import figure, table
from benchmarks.timing import FLIPERCLASS, MODELS, Bench

STARS = {120: 700, 600: 1500, 1800: 2500}  # by cadence
FEW = 13


def peer(bench: Bench) -> str:
    """On distinct simulated stars of every class."""
    costs = {}
    for cadence_s, many in STARS.items():
        commands = {}
        for count in (FEW, many):
            folder = bench.stars.spoc(cadence_s, count)
            commands["tuned", count] = [sys.executable, bench.peers / "peers.py", "tuned", folder, bench.scratch / "p"]
            commands |= {(model, count): bench.classify(folder, "--model", model) for model in MODELS}
        best = bench.fastest(commands, rounds=2)
        costs[f"{cadence_s} s"] = {
            who: 1e3 * (best[who, many].seconds - best[who, FEW].seconds) / (many - FEW) for who in ("tuned", *MODELS)
        }
    return _table(costs)


def real(bench: Bench) -> str:
    """On copies of real archive files, by the peers' own script, which always uses the wall clock."""
    command = [sys.executable, bench.peers / "compare.py", *FLIPERCLASS, *MODELS]
    return _table(json.loads(subprocess.check_output(command).splitlines()[-1]))


def _table(costs: dict[str, dict[str, float]]) -> str:
    def cell(who: str, ms: dict[str, float]) -> str:
        return f"{figure(ms[who])} ms" + f" (**{ms['tuned'] / ms[who]:.1f}×**)" * (who in MODELS)

    contenders = next(iter(costs.values()))
    rows = [[f"`{who}`", *(cell(who, ms) for ms in costs.values())] for who in contenders]
    return table(["A star, at a cadence of", *costs], rows)

"""Whole processes, timed from outside, and tables of the results."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Command = Sequence[object]

FLIPERCLASS = [sys.executable, "-m", "fliperclass"]

# A child inherits its parent's record of peak memory, so a small process stands between this one and the command.
_STOPWATCH = """
import json, os, resource, subprocess, sys, time
os.sched_setaffinity(0, json.loads(sys.argv[1]))
start = time.perf_counter()
subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, check=True)
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024]))
"""


class Cost(NamedTuple):
    seconds: float
    peak_mib: float  # of the largest process


def classify(path: Path, output: Path, *options: object) -> Command:
    return [*FLIPERCLASS, "classify", path, "-o", output, *options]


def measure(command: Command, cores: int) -> Cost:
    """Run a command on so many cores. It must succeed: for `classify`, every star must get a class."""
    allowed = json.dumps(sorted(os.sched_getaffinity(0))[-cores:])
    done = subprocess.run([sys.executable, "-S", "-c", _STOPWATCH, allowed, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return Cost(*json.loads(done.stdout))


def fastest(commands: Mapping[Key, tuple[Command, int]], rounds: int) -> dict[Key, Cost]:
    """The best of some rounds for each (command, cores). They take turns, so that a slow spell falls on all alike."""
    costs = [{key: measure(*command) for key, command in commands.items()} for _ in range(rounds)]
    return {key: min(one[key] for one in costs) for key in commands}


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for cells in (headings, ["---", *["---:"] * (len(headings) - 1)], *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

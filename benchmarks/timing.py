"""Whole processes, timed from outside."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.stars import Stars

Key = TypeVar("Key")
Command = Sequence[object]

FLIPERCLASS = [str(Path(sys.executable).with_name("fliperclass"))]
MODELS = ("paper", "survey")

# A child inherits its parent's record of peak memory, so a small process stands between this one and the command.
_STOPWATCH = """
import json, os, resource, subprocess, sys, time
os.sched_setaffinity(0, json.loads(sys.argv[1]))
start = time.perf_counter()
status = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([status, time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
"""


class Cost(NamedTuple):
    seconds: float
    peak_mib: float  # of the largest process


@dataclass(frozen=True)
class Bench:
    stars: Stars
    scratch: Path  # for outputs
    cpu_time: bool  # instead of the wall clock, for a busy machine
    peers: Path | None

    @property
    def clock(self) -> Callable[[], float]:
        return time.process_time if self.cpu_time else time.perf_counter

    def classify(self, path: Path, *options: object) -> Command:
        return [*FLIPERCLASS, "classify", path, "-o", self.scratch / "out.csv", *options]

    def measure(self, command: Command, cores: int = 1) -> Cost:
        """Run a command on so many cores. It must succeed: for `classify`, every star must get a class."""
        allowed = json.dumps(sorted(os.sched_getaffinity(0))[-cores:])
        words = [sys.executable, "-S", "-c", _STOPWATCH, allowed, *map(str, command)]
        done = subprocess.run(words, capture_output=True, text=True, check=True)
        status, wall_s, cpu_s, peak_mib = json.loads(done.stdout)
        if status and "\nExported " not in done.stderr:  # `export` may leave out a star that its tool cannot take
            raise SystemExit(done.stderr or f"{command} ended with status {status}")
        return Cost(cpu_s if self.cpu_time else wall_s, peak_mib)

    def fastest(self, commands: Mapping[Key, Command], rounds: int) -> dict[Key, Cost]:
        """The best of some rounds, on one core. The commands take turns, so that a slow spell falls on all alike."""
        costs = [{key: self.measure(command) for key, command in commands.items()} for _ in range(rounds)]
        return {key: min(one[key] for one in costs) for key in commands}

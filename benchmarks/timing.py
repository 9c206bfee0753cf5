"""Clocks for whole processes and for calls."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from benchmarks.stars import Stars

Key = TypeVar("Key")
Command = Sequence[object]

FLIPERCLASS = [sys.executable, "-m", "fliperclass"]
MODELS = ("paper", "survey")

# A child inherits its parent's record of peak memory, so a small process stands between this one and the command.
# It reads the command's own CPU time, without its workers', between the command's end and its removal.
_STOPWATCH = """
import json, os, resource, subprocess, sys, time
os.sched_setaffinity(0, json.loads(sys.argv[1]))
start = time.perf_counter()
command = subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL)
os.waitid(os.P_PID, command.pid, os.WEXITED | os.WNOWAIT)
wall_s = time.perf_counter() - start
ticks = open(f"/proc/{command.pid}/stat").read().rpartition(")")[2].split()[11:13]
main_s, status = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), command.wait()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([status, wall_s, used.ru_utime + used.ru_stime, main_s, used.ru_maxrss / 1024]))
"""
_IMPORT_ALL = """
import fliperclass, importlib, pkgutil
for module in pkgutil.walk_packages(fliperclass.__path__, "fliperclass."):
    importlib.import_module(module.name)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_s: float  # of all its processes
    main_s: float  # CPU time of the main process alone
    peak_mib: float  # of the largest process


@dataclass(frozen=True)
class Bench:
    stars: Stars
    scratch: Path  # for outputs
    cpu_time: bool  # instead of the wall clock, for a busy machine

    def clock(self) -> float:
        if not self.cpu_time:
            return time.perf_counter()
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def classify(self, path: Path, *options: object) -> Command:
        return [*FLIPERCLASS, "classify", path, "-o", self.scratch / "out.csv", *options]

    def measure(self, command: Command, cores: int = 1) -> Cost:
        """Run a command on so many cores. It must succeed: for `classify`, every star must get a class."""
        allowed = json.dumps(sorted(os.sched_getaffinity(0))[-cores:])
        words = [sys.executable, "-S", "-c", _STOPWATCH, allowed, *map(str, command)]
        done = subprocess.run(words, capture_output=True, text=True, check=True)
        status, wall_s, cpu_s, main_s, peak_mib = json.loads(done.stdout)
        if status and "Exported " not in done.stderr:  # `export` may leave out a star that its tool cannot take
            raise SystemExit(done.stderr or f"{command} ended with status {status}")
        return Cost(cpu_s if self.cpu_time else wall_s, cpu_s, main_s, peak_mib)

    def fastest(self, commands: Mapping[Key, Command], rounds: int) -> dict[Key, Cost]:
        """The best of some rounds, on one core. The commands take turns, so that a slow spell falls on all alike."""
        costs = [{key: self.measure(command) for key, command in commands.items()} for _ in range(rounds)]
        return {key: min(one[key] for one in costs) for key in commands}

    def fastest_calls(self, calls: Mapping[Key, Callable[[], object]], rounds: int) -> dict[Key, float]:
        """The same for calls in this process, in seconds."""
        with one_core():
            costs = [{key: self.seconds_of(call) for key, call in calls.items()} for _ in range(rounds)]
        return {key: min(one[key] for one in costs) for key in calls}

    def seconds_of(self, call: Callable[[], object]) -> float:
        start = self.clock()
        call()
        return self.clock() - start


def keep_bytecode(folder: Path) -> None:
    """Commands start as after pip, which compiles every module. Without that, importing takes twice as long."""
    os.environ.update(
        PYTHONPYCACHEPREFIX=os.environ.get("PYTHONPYCACHEPREFIX", str(folder)), PYTHONDONTWRITEBYTECODE=""
    )
    subprocess.run([sys.executable, "-c", _IMPORT_ALL], check=True)


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        os.sched_setaffinity(0, cores)

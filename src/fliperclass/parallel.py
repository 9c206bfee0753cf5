"""Worker processes that keep their order, use one thread each, and can die one at a time.

The executors of `concurrent.futures` and loky lose their whole pool with one worker, and cannot say which item was the
cause. loky's also starts each worker afresh, which adds a second to every run.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from multiprocessing.connection import wait
from typing import Any, NamedTuple, TypeVar

import loky
from loky.backend.reduction import dumps
from threadpoolctl import threadpool_limits

from fliperclass.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

# A fork starts at once, with the model and the catalogue already in memory, but is safe only on Linux.
FORK = sys.platform == "linux"
LEAD_PER_JOB = 8  # how far workers may run ahead of a slow item, which bounds memory
_LOCKING = {"fliperclass", "numba", "llvmlite", "importlib", "_frozen_importlib"}  # with locks that a worker needs
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Raised(NamedTuple):
    error: Exception


def count_jobs(jobs: int | None) -> int:
    """The number of processes to use; by default, one for each core that this process may use, in a container too."""
    if jobs is None:
        return _cores(frozenset(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None)
    if jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    return jobs


@cache
def _cores(allowed: frozenset[int] | None) -> int:
    """Reading a container's quota takes as long as a star, so it is done once for each set of allowed cores."""
    return loky.cpu_count()


def can_start_workers() -> bool:
    """False inside a worker, ours or another library's: a daemon may have no children."""
    return not multiprocessing.current_process().daemon


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None) -> Iterator[Result]:
    """Like `map`, on `jobs` processes. Items are drawn lazily; one job or one item needs no process."""
    jobs = count_jobs(jobs)
    return map(function, items) if jobs == 1 else offloaded_map(function, items, jobs)


def offloaded_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """`ordered_map` that spares this process the work, even with one job."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2 or not can_start_workers():
        return map(function, chain(first, items))
    return guarded_map(function, chain(first, items), jobs, _give_up)


def guarded_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int,
    on_death: Callable[[Item], Result],
    lead: int = 0,
) -> Iterator[Result]:
    """`ordered_map`, always in workers. If one dies, `on_death(item)` stands in for its result.

    `lead` is how many results may wait for a slower one, if not the usual few for each job.
    """
    pool = _Pool(function, on_death)
    numbered = enumerate(items)
    finished: dict[int, Any] = {}
    due = 0
    try:
        while True:
            room = min(jobs - len(pool.busy), max(0, (lead or LEAD_PER_JOB * jobs) - len(finished)))
            for number, item in islice(numbered, room):
                pool.give(number, item)
            if due in finished:
                result = finished.pop(due)
                if isinstance(result, Raised):
                    raise result.error
                yield result
                due += 1
            elif not pool.busy:
                return
            finished.update(pool.collect(block=due not in finished))
    finally:
        pool.close()


@cache
def prepare_worker() -> None:
    """Keep this process to one thread, since its siblings have the other cores."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # for libraries that load later
    threadpool_limits(1)
    # Once glibc has freed a block this large, it reuses smaller ones, instead of mapping fresh pages for each star.
    bytes(31 << 20)


def _give_up(item: object) -> Any:
    raise ChildProcessError("a worker process died, perhaps for lack of memory: try fewer jobs")


class _Pool:
    """Workers, started as they are needed, each with a pipe of its own and one item at a time."""

    def __init__(self, function: Callable[[Any], Any], on_death: Callable[[Any], Any]) -> None:
        self.function, self.on_death = function, on_death
        self.packed = b""
        self.processes: dict[Any, Any] = {}  # by pipe
        self.busy: dict[Any, tuple[int, Any]] = {}

    def give(self, number: int, item: Any) -> None:
        pipe = next((pipe for pipe in self.processes if pipe not in self.busy), None) or self._start()
        self.busy[pipe] = number, item
        with suppress(ConnectionError):  # `collect` notices the death
            pipe.send(item)

    def collect(self, block: bool) -> Iterator[tuple[int, Any]]:
        pipe: Any
        for pipe in wait(list(self.busy), None if block else 0) if self.busy else ():
            number, item = self.busy.pop(pipe)
            try:
                result = pipe.recv()
            except (EOFError, OSError):
                self._stop(pipe)
                result = self.on_death(item)
            yield number, result

    def close(self) -> None:
        for pipe in list(self.processes):
            self._stop(pipe)

    def _start(self) -> Any:
        ours, theirs = multiprocessing.Pipe()
        context: Any
        args: tuple[Any, ...]
        if FORK and _can_fork():
            context, args = multiprocessing.get_context("fork"), (self.function, theirs, os.getpid())
        else:  # unlike "spawn", loky does not run the user's script again
            self.packed = self.packed or bytes(
                dumps(self.function)
            )  # so that no start waits for the imports of the last
            context, args = loky.backend.get_context("loky"), (self.packed, theirs, None)
        process = context.Process(target=_serve, args=args, daemon=True)
        with _interrupts_held():
            process.start()
            self.processes[ours] = process
        theirs.close()
        return ours

    def _stop(self, pipe: Any) -> None:
        process = self.processes.pop(pipe)
        process.terminate()
        process.join()
        pipe.close()


def _can_fork() -> bool:
    """A fork inherits the locks of other threads, with nobody to release them. Idle ones, as in Jupyter, hold none."""
    others = sys._current_frames()
    del others[threading.get_ident()]
    packages = {
        str(frame.f_globals.get("__name__")).partition(".")[0]
        for top in others.values()
        for frame, _ in traceback.walk_stack(top)
    }
    return threading.current_thread() is threading.main_thread() and not packages & _LOCKING


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C waits until the block ends, and never reaches a worker that is started within it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(function: Any, pipe: Any, forked_from: int | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if forked_from:
        threading.Thread(target=_exit_with, args=(forked_from,), daemon=True).start()
    else:
        function = pickle.loads(function)
    gc.freeze()  # the collector then leaves the parent's objects, and so its pages, alone
    gc.set_threshold(50_000)  # loading numba's compiler makes many objects and no garbage
    prepare_worker()
    with suppress(EOFError, ConnectionError):  # the parent has gone
        while True:
            pipe.send(_attempt(function, pipe.recv()))


def _attempt(function: Callable[[Any], Any], item: Any) -> Any:
    try:
        return function(item)
    except Exception as error:  # raised again in the parent
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return Raised(error)


def _exit_with(parent: int) -> None:
    """Leave no worker behind a killed parent. A fork holds both ends of its pipe, so it never sees it close."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)

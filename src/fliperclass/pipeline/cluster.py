"""The same batches on a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from fliperclass.errors import UsageError, import_extra
from fliperclass.parallel import prepare_worker
from fliperclass.version import __version__

CONNECT_TIMEOUT_S = 10
LEAD_PER_THREAD = 4  # batches under way, so that no worker waits for the network
RECOUNT_EVERY = 16  # batches, since workers come and go under a job queue


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    """A client for an address or a cluster object. A client that the caller owns is left open."""
    distributed = import_extra("distributed", "dask")
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        yield client


def cluster_map(
    client: Any, function: Callable[[Any], Any], items: Iterable[Any], on_death: Callable[[Any], Any], alone: bool
) -> Iterator[Any]:
    """Like `parallel.guarded_map`. Dask blames all that a dead worker held, so suspects are best run `alone`."""
    from distributed import KilledWorker

    def result(item: Any, future: Any) -> Any:
        try:
            return future.result()
        except KilledWorker:
            return on_death(item)
        except CancelledError as error:
            raise ConnectionError("the Dask scheduler was lost") from error

    shared, lead = None, 1
    under_way: deque[tuple[Any, Any]] = deque()
    for number, item in enumerate(items):
        shared = shared or _share(client, function)
        if number % RECOUNT_EVERY == 0 and not alone:
            lead = LEAD_PER_THREAD * max(1, sum(client.nthreads().values()))
        # Inside a partial, Dask does not search the item for other tasks.
        under_way.append((item, client.submit(partial(_run, __version__, item), shared, pure=False)))
        while len(under_way) >= lead:
            yield result(*under_way.popleft())
    while under_way:
        yield result(*under_way.popleft())


def _share(client: Any, function: Callable[[Any], Any]) -> Any:
    """Send the model and the catalogue once. As a task's result, they outlive the workers that hold them."""
    if not client.nthreads():
        warnings.warn("the Dask scheduler has no workers yet; waiting for one", stacklevel=1)
        client.wait_for_workers(1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(partial(_keep, function), pure=False)


def _keep(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return function


def _run(version: str, item: Any, function: Callable[[Any], Any]) -> Any:
    if version != __version__:
        raise UsageError(f"a Dask worker has fliperclass {__version__}, but this is {version}: install the same on all")
    prepare_worker()
    return function(item)

"""A whole run: list the files, classify them in batches, merge, and write the table."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from fliperclass.atomic import check_writable, replacing
from fliperclass.errors import UsageError
from fliperclass.parallel import can_start_workers, count_jobs, guarded_map
from fliperclass.pipeline.batch import Batch, Outcome, chunks, classify_batch, lost_batch
from fliperclass.pipeline.cluster import cluster_map, connect
from fliperclass.pipeline.own_files import OwnFiles
from fliperclass.pipeline.progress import Progress
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import flatten, sources
from fliperclass.pipeline.store import Store, Summary, open_store
from fliperclass.results.writing import writer_for

# A batch is worth about a tenth of a second: little to lose, yet enough to hide what a batch itself costs.
BATCH_STARS = 128
BATCH_BYTES = 2**26

Work = Callable[[Batch], list[Outcome]]
Runner = Callable[[Work, Iterable[Batch], Work, bool], Iterable[list[Outcome]]]  # work, batches, on_death, alone


class Finished(NamedTuple):
    lines: Callable[[], Iterator[bytes]]
    summary: Summary
    resumed: int  # files that an earlier attempt had done


@contextmanager
def run(
    inputs: Any,
    settings: Settings,
    *,
    output: Path | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
    in_process_up_to: int = 0,
) -> Iterator[Finished]:
    """Classify `inputs`, and write `output`. The rows can be read for as long as the block lasts.

    A run of at most `in_process_up_to` files starts no worker, which is quicker where the caller has run before.
    """
    jobs = count_jobs(jobs)
    if output is not None:
        write = writer_for(output)
        check_writable(output)
    inputs = list(flatten(inputs))
    lists = [Path(item[1:]) for item in inputs if isinstance(item, str) and item.startswith("@")]
    own = OwnFiles(output, [*settings.files, *filter(Path.is_file, lists)])
    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connect(scheduler))
        store = stack.enter_context(open_store(output))
        with Progress(progress) as bar:
            found = bar.listing(own.left_out_of(sources(inputs, settings.options)))
            store.begin(found, "" if output is None else settings.fingerprint(), settings.per_file)
            resumed, total = store.count_files()
            small = total - resumed <= in_process_up_to
            runner = partial(cluster_map, client) if client else _local_runner(0 if small else jobs)
            _work(store, settings, runner, bar)
            if store.regroup():
                _work(store, settings, runner, bar)
        summary = store.summary()
        summary = summary._replace(skipped=summary.skipped + len(own.met))
        _check(summary, settings)
        if output is not None:
            try:
                with replacing(output, tag="draft") as draft:
                    write(draft, settings.columns, store.lines)
            except OSError as error:
                raise OSError(f"cannot write {output}: {error}. The same command will go on from here") from error
        yield Finished(store.lines, summary, resumed)


def _local_runner(jobs: int) -> Runner:
    if jobs and can_start_workers():
        return lambda function, batches, on_death, alone: guarded_map(function, batches, jobs, on_death)
    return lambda function, batches, on_death, alone: map(function, batches)


def _work(store: Store, settings: Settings, runner: Runner, bar: Progress) -> None:
    """Give every file a row. A batch whose worker died is left pending, and then tried star by star."""
    for alone in (False, True):
        done, total = store.count_files()
        if done == total:
            return
        bar.start(done, total)
        on_death: Work = partial(lost_batch, settings) if alone else lambda batch: []
        batches = chunks(store.pending(), lambda group: group, 1 if alone else BATCH_STARS, BATCH_BYTES)
        for outcomes in runner(partial(classify_batch, settings), batches, on_death, alone):
            store.add(outcomes)
            bar.advance(sum(len(outcome.paths) for outcome in outcomes))


def _check(summary: Summary, settings: Settings) -> None:
    if not summary.stars:
        others = f" ({summary.skipped:,} other file{'s' * (summary.skipped > 1)} skipped)" if summary.skipped else ""
        raise UsageError(f"no light curve was found{others}")
    if settings.catalog is not None and not summary.catalogued:
        warnings.warn(
            f"{settings.catalog.name} lists none of these stars, so it was not used: check its ids", stacklevel=1
        )

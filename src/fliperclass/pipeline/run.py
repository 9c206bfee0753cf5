"""A whole run: list the files, classify them in batches, merge, and write the table."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, islice
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from fliperclass.atomic import check_writable, replacing
from fliperclass.errors import UsageError
from fliperclass.inputs.finding import Names
from fliperclass.parallel import can_start_workers, count_jobs, guarded_map, offloaded_map
from fliperclass.pipeline.batch import Batch, Outcome, classify_batch, classify_groups, lost_batch
from fliperclass.pipeline.cluster import cluster_map, connect
from fliperclass.pipeline.ledger import Ledger, Summary
from fliperclass.pipeline.listing import Listing
from fliperclass.pipeline.own_files import OwnFiles
from fliperclass.pipeline.progress import Progress
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Source, flatten, source_pages, sources_in
from fliperclass.pipeline.store import open_store
from fliperclass.precompile import compile_usual
from fliperclass.results.batches import schema_of, streams_of
from fliperclass.results.signs import table_kind
from fliperclass.results.writing import Rows, writer_for

if TYPE_CHECKING:
    import pandas

# A batch is worth a few tenths of a second: little to lose, yet enough to hide what a batch itself costs.
BATCH_STARS = 512
BATCH_BYTES = 2**27
FEWEST_BATCH_STARS = 32  # batches shrink to this where there are too few stars to keep every worker busy
BATCHES_PER_JOB = 4
TEXT_ROWS = 2048  # that a worker turns into CSV at a time
SMALL_RUN_FILES = 500  # done sooner than workers load the compiled code that a Python session may hold already
MOST_FILES_OF_A_STAR = 1000  # with `teff`, more are refused before they are read
_ONE_TEFF = "teff is for one star, and these inputs hold several: give their temperatures in a catalog"

Pages = Iterable[Names | list[Source]]
Work = Callable[[Batch], Outcome | None]
Runner = Callable[[Work, Iterable[Batch], Work, bool], Iterable[Outcome | None]]  # work, batches, on_death, alone


class Finished(NamedTuple):
    rows: Rows
    summary: Summary
    resumed: int  # files that an earlier attempt had done


def table_of(
    inputs: Any, settings: Settings, *, output: Path | None, jobs: int | None, scheduler: Any, progress: bool
) -> "pandas.DataFrame":
    """A run whose rows are returned. One curve or file needs no list and no store, which would cost more than it."""
    from fliperclass.results.frames import as_frame, frame_of

    jobs, items = count_jobs(jobs), list(flatten(inputs))
    pages: Pages = source_pages(items, settings.options)
    if len(items) == 1 and output is None and scheduler is None:
        first = list(islice(pages, 2))
        if len(first) == 1 and len(first[0].names if isinstance(first[0], Names) else first[0]) == 1:
            group = sources_in(first[0])
            compile_usual(jobs)
            if len(group) == 1 and (rows := [row for _, row in classify_groups(settings, [group])]):
                if settings.catalog is not None and not settings.catalog.contains([rows[0]["star_id"]])[0]:
                    _warn_of_unused(settings.catalog.name)
                return frame_of(rows, settings.columns)
        pages = chain(first, pages)
    with _run(items, pages, settings, output, jobs, scheduler, progress, SMALL_RUN_FILES) as finished:
        return as_frame(finished.rows.parts())


def run(
    inputs: Any,
    settings: Settings,
    *,
    output: Path | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> AbstractContextManager[Finished]:
    """Classify `inputs` in workers, and write `output`. The rows can be read for as long as the block lasts."""
    items = list(flatten(inputs))
    return _run(items, source_pages(items, settings.options), settings, output, jobs, scheduler, progress, 0)


@contextmanager
def _run(
    items: list[Any],
    pages: Pages,
    settings: Settings,
    output: Path | None,
    jobs: int | None,
    scheduler: Any,
    progress: bool,
    in_process_up_to: int,
) -> Iterator[Finished]:
    jobs, kind = count_jobs(jobs), table_kind(settings.columns)
    lists = [Path(item[1:]) for item in items if isinstance(item, str) and item.startswith("@")]
    own = OwnFiles(output, [*settings.files, *filter(Path.is_file, lists)])
    if output is not None:
        write = writer_for(output)
        check_writable(output, kind)
    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connect(scheduler))
        store = stack.enter_context(open_store(output))
        with Progress(progress) as bar:
            bar.start_finding()
            listing = stack.enter_context(closing(Listing(pages, own, partial(offloaded_map, jobs=jobs), bar.advance)))
            if len(listing) > MOST_FILES_OF_A_STAR and not isnan(settings.teff):
                raise UsageError(_ONE_TEFF)
            if settings.per_file:
                listing.stars[:] = 0
            fingerprint = "" if output is None or listing.has_curves else settings.fingerprint()
            ledger = Ledger(listing, store, fingerprint, schema_of(settings.columns))
            left = len(ledger.pending())
            if left and not client:
                compile_usual(jobs)
            runner = partial(cluster_map, client) if client else _local_runner(jobs if left > in_process_up_to else 0)
            _work(ledger, settings, runner, jobs, bar)
            if ledger.regroup():
                _work(ledger, settings, runner, jobs, bar)
        summary = ledger.summary()
        try:
            _check(summary, settings)
        except UsageError:
            store.discard()
            raise
        rows = Rows(settings.columns, ledger.parts, partial(_in_workers, jobs))
        if output is not None:
            store.save()
            try:
                with replacing(output, kind, tag="draft" if store.locked else None) as draft:
                    write(draft, rows)
            except OSError as error:
                raise OSError(f"cannot write {output}: {error}. The same command will go on from here") from error
        yield Finished(rows, summary, len(listing) - left)


def _in_workers(jobs: int, function: Callable[[pa.Table], Any], parts: Iterable[pa.Table]) -> Iterator[Any]:
    """Like `map`. Pickling the tables would take the main process longer than packing them as Arrow does."""
    packed = (piece for part in parts for piece in streams_of(part, TEXT_ROWS))
    return offloaded_map(lambda stream: function(pa.ipc.open_stream(stream).read_all()), packed, jobs)


def _local_runner(jobs: int) -> Runner:
    if jobs and can_start_workers():
        return lambda function, batches, on_death, alone: guarded_map(function, batches, jobs, on_death)
    return lambda function, batches, on_death, alone: map(function, batches)


def _work(ledger: Ledger, settings: Settings, runner: Runner, jobs: int, bar: Progress) -> None:
    """Give every file a row. A batch whose worker died is left pending, and then tried star by star."""
    for alone in (False, True):
        pending, total = ledger.pending(), len(ledger.listing)
        if not len(pending):
            return
        bar.start(total - len(pending), total)
        stars = min(BATCH_STARS, max(FEWEST_BATCH_STARS, len(pending) // (BATCHES_PER_JOB * jobs)))
        batches = ledger.listing.batches(pending, 1 if alone else stars, BATCH_BYTES)
        on_death: Work = partial(lost_batch, settings) if alone else lambda batch: None
        for outcome in filter(None, runner(partial(classify_batch, settings), batches, on_death, alone)):
            ledger.add(outcome)
            bar.advance(len(outcome.places))


def _check(summary: Summary, settings: Settings) -> None:
    if not summary.stars:
        others = f" ({summary.skipped:,} other file{'s' * (summary.skipped > 1)} skipped)" if summary.skipped else ""
        raise UsageError(f"no light curve was found{others}")
    if summary.stars > 1 and not isnan(settings.teff):
        raise UsageError(_ONE_TEFF)
    if settings.catalog is not None and not summary.catalogued:
        _warn_of_unused(settings.catalog.name)


def _warn_of_unused(catalog: str) -> None:
    warnings.warn(f"{catalog} lists none of these stars, so it was not used: check its ids", stacklevel=1)

"""The coherent peaks of many stars, as one table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fliperclass.analysis import Analysis
from fliperclass.atomic import OutputKind, check_writable, replacing
from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.parallel import ordered_map
from fliperclass.pipeline.grouping import StarData, stars, unexpected
from fliperclass.pipeline.steps import known_of, problems_of
from fliperclass.results.batches import schema_of
from fliperclass.results.columns import Column
from fliperclass.results.signs import table_kind
from fliperclass.results.writing import PART_ROWS, Rows, writer_for
from fliperclass.variability import Peaks, peaks

COLUMNS = (
    Column("star_id", str, "the star", ""),
    Column("peak", int, "its rank in amplitude, from 1", ""),
    Column("frequency", float, "frequency", "uHz"),
    Column("frequency_err", float, "its standard error", "uHz"),
    Column("frequency_per_day", float, "the same frequency in cycles per day", "d-1"),
    Column("frequency_per_day_err", float, "its standard error", "d-1"),
    Column("amplitude", float, "half of the range of the sinusoid, as observed", "ppm"),
    Column("amplitude_err", float, "its standard error", "ppm"),
    Column("phase", float, "of a cosine at the epoch", "rad"),
    Column("phase_err", float, "its standard error", "rad"),
    Column("epoch", float, "the mean time of the data", "d"),
    Column("snr", float, "the amplitude over the mean amplitude of the noise around it", ""),
    Column("resolved", int, "0 within 1.5 / span of another peak, else 1", ""),
    Column("combination", str, "the harmonic or combination that it is, such as 2f1 or f1+f3", ""),
)


class Listed(NamedTuple):
    star_id: str
    peaks: Peaks | None
    problems: list[str]


class Counts(NamedTuple):
    stars: int
    peaks: int
    problems: int


def write_peaks(
    inputs: Any, output: Path, options: ReadOptions, *, snr: float, jobs: int | None, report: Callable[[str], None]
) -> Counts:
    """Write a row for each peak of each star. A file that cannot be used is reported, and the others go on."""
    write, kind = writer_for(output), OutputKind("an earlier table of peaks", _is_peak_table)
    check_writable(output, kind)
    schema, batches, count, problems = schema_of(COLUMNS), [], 0, 0
    for star_id, found, messages in ordered_map(partial(_list, snr=snr), stars(inputs, options), jobs):
        count, problems = count + (found is not None), problems + len(messages)
        for message in messages:
            report(message)
        if found is not None and len(found.peak):
            values = found._replace(resolved=found.resolved.astype(np.int64))._asdict()
            batches.append(pa.record_batch({"star_id": [star_id] * len(found.peak)} | values, schema))
    if not count:
        raise UsageError("no light curve could be used" if problems else "no light curve was found")
    table = pa.Table.from_batches(batches, schema).combine_chunks()
    with replacing(output, kind) as draft:
        write(draft, Rows(COLUMNS, lambda: (table.slice(row, PART_ROWS) for row in range(0, len(table), PART_ROWS))))
    return Counts(count, len(table), problems)


def _is_peak_table(path: Path) -> bool:
    """Any table of ours may replace a result table, but that would lose a whole run to a slip in a file's name."""
    return table_kind(COLUMNS).recognises(path) and not table_kind(()).recognises(path)


def _list(star: StarData, snr: float) -> Listed:
    problems, found = star.errors, None
    try:
        ((known, _),) = known_of([star], None)
        analysis = Analysis(star.star_id, star.data, known)
        problems = problems_of(star, analysis)
        found = peaks(analysis.segments, snr=snr) if analysis.segments else None
    except Exception as error:  # one star must not end a survey
        problems = [*problems, f"{star.star_id}: {error if isinstance(error, InputError) else unexpected(error)}"]
    return Listed(star.star_id, found, problems)

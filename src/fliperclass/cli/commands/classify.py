"""`fliperclass classify`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fliperclass.cli.options import catalog_option, jobs_option, model_option, read_options, teff_option
from fliperclass.interrupts import INTERRUPTED
from fliperclass.results.columns import FLAGS

if TYPE_CHECKING:
    from fliperclass.pipeline.run import Finished

EPILOG = "\n".join(
    [
        "\b\nExamples:",
        "  fliperclass classify star_lc.fits                                one star, shown on the terminal",
        "  fliperclass classify sector*/ --catalog tic.csv -o stars.csv     a star's sectors give one row",
        '  fliperclass classify "TIC 261136679"                             download it from MAST',
        "  fliperclass classify curves/ --flux-unit ppm -o stars.parquet    say what the files do not",
        "\n\b\nFlags in a row:",
        *(f"  {name:18} {meaning}" for name, meaning in FLAGS.items()),
        "\n\b\nExit status:",
        "  0  every light curve was classified",
        "  1  some could not be; the table is complete, and their rows say why",
        "  2  the call is wrong, or no light curve was found",
    ]
)


@click.command("classify", epilog=EPILOG, short_help="Classify light curves: one row per star.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@catalog_option
@teff_option
@model_option
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a .csv, .ecsv, .parquet or .fits table. If the run is interrupted, the same command goes on where "
    "it stopped. Without -o, a terminal gets the main columns and a pipe gets CSV.",
)
@jobs_option
@click.option("--per-file", is_flag=True, help="Give each file a row, instead of each star.")
@click.option(
    "--draws",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Classify N draws from each star's errors, and give the share that keep its class as `stability`.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler, such as tcp://node1:8786.")
@read_options
def command(
    paths: tuple[str, ...],
    catalog: str | None,
    teff: float | None,
    model: str | None,
    output: Path | None,
    jobs: int | None,
    per_file: bool,
    draws: int,
    scheduler: str | None,
    **reading: Any,
) -> None:
    """Classify light curves, and test each for solar-like oscillations.

    PATH is a file, a folder (searched recursively), a glob, @list.txt with one path per line, a URL such as
    s3://bucket/folder/, or a star's name such as "TIC 261136679". Only a URL or a name uses the network.

    Files with one TIC, KIC or EPIC id are one star. In a folder, files that are plainly something else are skipped
    and counted. A file that cannot be used gets a row that says why, and the run goes on.
    """
    started = time.monotonic()
    try:
        from fliperclass.inputs import ReadOptions
        from fliperclass.pipeline.run import run
        from fliperclass.pipeline.settings import Settings

        settings = Settings.of(model, catalog, ReadOptions(**reading), per_file, draws, teff)
        progress = sys.stderr.isatty()
        with run(paths, settings, output=output, jobs=jobs, scheduler=scheduler, progress=progress) as finished:
            if output is None:
                _print_table(finished)
    except KeyboardInterrupt:
        _say("Interrupted." + " Give the same command again to go on from here." * (output is not None))
        sys.exit(INTERRUPTED)
    _print_summary(finished, output, time.monotonic() - started)
    sys.exit(1 if finished.summary.problems else 0)


def _print_table(finished: "Finished") -> None:
    from fliperclass.results.terminal import readable_lines
    from fliperclass.results.writing import stream_csv

    if sys.stdout.isatty():
        for line in readable_lines(finished.rows.parts()):
            click.echo(line)
        click.echo()
    else:
        stream_csv(sys.stdout.buffer, finished.rows)
        sys.stdout.buffer.flush()


def _print_summary(finished: "Finished", output: Path | None, seconds: float) -> None:
    summary = finished.summary
    _say(f"Classified {summary.stars - summary.errors:,} of {_count(summary.stars, 'star')} in {seconds:.1f} s.")
    for name, count in summary.classes.items():
        _say(f"  {count:>{len(f'{summary.stars:,}')},}  {name}")
    if finished.resumed:
        _say(f"Resumed: {_count(finished.resumed, 'file')} had been done before.")
    if summary.skipped:
        _say(f"Other files skipped, as not light curves: {summary.skipped:,}")
    if summary.errors:
        _say(f"Stars that could not be classified: {summary.errors:,}")
    if summary.file_failed:
        _say(f"Stars classified without one of their files (flag file_failed): {summary.file_failed:,}")
    for problem in summary.problems:
        _say(f"  {problem}")
    if more := summary.errors + summary.file_failed - len(summary.problems):
        _say(f"  and {more:,} more: see the column `message`")
    if output is not None:
        _say(f"Wrote {output}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _say(text: str) -> None:
    from fliperclass.results.terminal import printable

    click.echo(printable(text), err=True)

"""`fliperclass peaks`."""

from pathlib import Path
from typing import Any

import click

from fliperclass.cli.options import jobs_option, read_options


@click.command("peaks", short_help="List the coherent peaks of pulsators: one row per peak.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a .csv, .ecsv, .parquet or .fits table.",
)
@click.option(
    "--snr",
    type=click.FloatRange(3, 1e6),
    default=4.8,
    show_default=True,
    metavar="X",
    help="The least amplitude of a peak, over the mean amplitude of the noise around it. Lower values admit noise.",
)
@jobs_option
@read_options
def command(paths: tuple[str, ...], output: Path, snr: float, jobs: int | None, **options: Any) -> None:
    """List the coherent peaks of each star, by prewhitening its light curve.

    A row holds a peak's frequency, amplitude and phase with their errors, its signal-to-noise ratio, and the harmonic
    or combination that it is. A star's sectors are fitted together. Exits with 1 if a file could not be used.

    \b
    Example:
      fliperclass peaks pulsators/ -o peaks.csv
    """
    from fliperclass.inputs import ReadOptions
    from fliperclass.pipeline.peak_table import write_peaks

    def report(problem: str) -> None:
        click.echo(f"Left out {problem}", err=True)

    counts = write_peaks(list(paths), output, ReadOptions(**options), snr=snr, jobs=jobs, report=report)
    click.echo(f"Wrote {counts.peaks:,} peak(s) of {counts.stars:,} star(s) to {output}", err=True)
    raise SystemExit(1 if counts.problems else 0)

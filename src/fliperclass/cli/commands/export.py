"""fliperclass export"""

from pathlib import Path
from typing import Any

import click

from fliperclass.cli.options import jobs_option


@click.command("export")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--to", required=True, type=click.Choice(["pysyd", "pbjam"], case_sensitive=False), help="The tool.")
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), metavar="DIR", help="A new folder.")
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Take the stars whose p_solar_like is at least P, whether or not their oscillations were detected.",
)
@click.option("--labels", metavar="FILE", help="Take the stars labelled solar_like here, as saved by the report.")
@click.option("--catalog", metavar="FILE", help="A table of the teff, teff_err and bp_rp that the results lack.")
@jobs_option
def command(results: Path, to: str, output: Path, **options: Any) -> None:
    """Hand the stars with detected oscillations to pySYD or PBjam.

    Writes each star's cleaned curve, full-resolution spectrum and starting values, as that tool expects them. The
    light curves are read again from the files that RESULTS names. Exits with 1 if a chosen star had to be left out.

    \b
    Example:
      fliperclass export stars.csv --to pysyd -o seismic/
    """
    from fliperclass.outputs.exports.run import INDEX, TOOLS, export

    index = export(results, to, output, **options)
    left_out = index[index["message"] != ""]
    for star in left_out.head(10).itertuples():
        click.echo(f"Left out {star.star_id}: {star.message}", err=True)
    click.echo(f"Exported {len(index) - len(left_out)} of {len(index)} stars; {output / INDEX} lists them.", err=True)
    click.echo(f"In {output}, run: {TOOLS[to].COMMAND}", err=True)
    raise SystemExit(1 if len(left_out) else 0)

"""fliperclass simulate"""

from pathlib import Path
from typing import Any

import click

from fliperclass.classes import CLASSES
from fliperclass.cli.options import jobs_option, seed_option


@click.command("simulate", context_settings={"show_default": True})
@click.option("--output", "-o", required=True, type=Path, metavar="DIR", help="A new or empty folder.")
@click.option("--stars", type=click.IntRange(min=1), default=130, metavar="N", help="How many stars in all.")
@click.option(
    "--class",
    "classes",
    multiple=True,
    type=click.Choice([name for name in CLASSES if name != "unknown"], case_sensitive=False),
    metavar="NAME",
    help="A class, such as solar_like; repeat it for several. The stars take them in turn.  [default: all thirteen]",
)
@click.option(
    "--noise",
    type=click.Choice(["clean", "noisy", "sysnoisy"], case_sensitive=False),
    default="noisy",
    help="The star alone, with white noise, or with the systematics of TESS too.",
)
@click.option("--cadence", "cadence_s", default=1800.0, metavar="SECONDS", help="TESS has 20, 120, 200, 600 and 1800.")
@click.option("--days", default=27.4, metavar="DAYS", help="The length of each curve.")
@click.option("--tmag", type=float, metavar="MAG", help="One magnitude for all.  [default: typical of each class]")
@seed_option
@jobs_option
def command(output: Path, **options: Any) -> None:
    """Make TESS light curves of stars whose truth is known.

    Writes a FITS file for each star, and a labels.csv that train, evaluate and classify --catalog take as it is.

    \b
    Example:
      fliperclass simulate -o giants/ --stars 500 --class solar_like --noise sysnoisy
    """
    from fliperclass.simulation.files import LABELS_FILE, simulate

    labels = simulate(output, **options)
    click.echo(f"Simulated {len(labels):,} star{'s' * (len(labels) > 1)}; see {output / LABELS_FILE}", err=True)

"""fliperclass completeness"""

from pathlib import Path
from typing import Any

import click

from fliperclass.cli.options import jobs_option, seed_option


@click.command("completeness", context_settings={"show_default": True})
@click.option("--output", "-o", required=True, type=Path, metavar="FILE", help="The map: .png, .pdf or .svg.")
@click.option("--stars", type=click.IntRange(min=1), default=20, metavar="N", help="Stars in each of its 143 cells.")
@click.option(
    "--noise",
    type=click.Choice(["noisy", "sysnoisy"], case_sensitive=False),
    default="sysnoisy",
    help="White noise alone, or with the systematics of PDCSAP flux too.",
)
@click.option(
    "--cadence",
    "cadence_s",
    type=click.FloatRange(20, 1800),
    metavar="SECONDS",
    help="One cadence for all.  [default: 1800, 600 or 120, the slowest that holds the star's envelope]",
)
@seed_option
@jobs_option
def command(output: Path, **options: Any) -> None:
    """Map the share of oscillators that TESS would find.

    Simulates stars from 2 to 4,000 µHz and from magnitude 2 to 15, and tests each in 1, 3 and 13 sectors. The counts
    go to standard output as CSV. Takes a few minutes.

    \b
    Example:
      fliperclass completeness -o map.png > counts.csv
    """
    from fliperclass.atomic import FIGURE, check_writable
    from fliperclass.outputs.plots.completeness import save_map
    from fliperclass.outputs.plots.drawing import SUFFIXES
    from fliperclass.simulation.completeness import completeness

    if output.suffix.lower() not in SUFFIXES:
        raise click.BadParameter(f"the name of a plot must end in {', '.join(SUFFIXES)}", param_hint="--output")
    check_writable(output, FIGURE)
    table = completeness(**options)
    save_map(table, output)
    click.echo(table.to_csv(index=False, lineterminator="\n"), nl=False)
    click.echo(f"Wrote {output}", err=True)

from functools import partial
from pathlib import Path

import click

from fliperclass.cli.options import jobs_option, seed_option


@click.command("reproduce", short_help="Repeat the paper's tables and figures.")
@click.option("-o", "--output", required=True, type=Path, metavar="DIR", help="The folder for the tables and figures.")
@click.option(
    "--stars",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of real labelled stars, with its labels.csv and kepler/. Without it, the simulated part runs.",
)
@seed_option
@jobs_option
def command(output: Path, stars: Path | None, seed: int, jobs: int | None) -> None:
    """Repeat the experiments of Bugnet et al. (2019), and set each result beside the paper's.

    Writes Tables 1 to 4, the Monte Carlo test and the out-of-bag error to reproduction.md and reproduction.json,
    and Figures 1 to 3 as PNG. Takes a few minutes.

    \b
    Example:
      fliperclass reproduce -o paper/ --stars stars/
    """
    from fliperclass.paper import reproduce
    from fliperclass.paper.tables import summary_text

    results = reproduce(output, stars, seed=seed, jobs=jobs, say=partial(click.echo, err=True))
    click.echo(summary_text(results))
    click.echo(f"Wrote {output / 'reproduction.md'} and its figures", err=True)

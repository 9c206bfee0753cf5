from pathlib import Path

import click

from fliperclass.cli.options import jobs_option, seed_option


@click.command("rebuild", short_help="Train a shipped model again.")
@click.argument("name", type=click.Choice(["paper", "paper-kepler", "survey"]))
@click.option(
    "--stars",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of real labelled stars, with its labels.csv. `paper` needs none.",
)
@click.option(
    "-o", "--output", type=Path, metavar="FILE", help="Where to write the model.  [default: over the shipped one]"
)
@seed_option
@jobs_option
def command(name: str, stars: Path | None, output: Path | None, seed: int, jobs: int | None) -> None:
    """Train a shipped model again, from the simulator and real stars.

    \b
    Example:
      fliperclass rebuild paper-kepler --stars stars/ -o paper-kepler.npz
    """
    from fliperclass.evaluation.text import training_text
    from fliperclass.models import model_path
    from fliperclass.training.shipped import rebuild

    output = output or model_path(name)
    click.echo(training_text(rebuild(name, stars, output, seed, jobs).description))
    click.echo(f"Wrote {output}", err=True)

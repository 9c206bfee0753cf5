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
    "--hosts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of real uncorrected curves, for `survey`.  [default: systematics, beside --stars]",
)
@click.option("-o", "--output", type=Path, metavar="FILE", help="Where to write the model.  [default: NAME.npz]")
@seed_option
@jobs_option
def command(
    name: str, stars: Path | None, hosts: Path | None, output: Path | None, seed: int, jobs: int | None
) -> None:
    """Train a shipped model again, from the simulator and real stars.

    \b
    Example:
      fliperclass rebuild paper-kepler --stars stars/ -o paper-kepler.npz
    """
    from fliperclass.evaluation.text import training_text
    from fliperclass.training.shipped import rebuild

    output = output or Path(f"{name}.npz")
    click.echo(training_text(rebuild(name, stars, output, seed, jobs, hosts).description))
    click.echo(f"Wrote {output}", err=True)

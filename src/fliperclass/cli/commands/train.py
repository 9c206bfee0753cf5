from typing import Any

import click

from fliperclass.cli.options import jobs_option, read_options, seed_option


@click.command("train")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--labels", required=True, metavar="FILE", help="A table with an id column, `label` and, if known, `teff`."
)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write, such as mine.npz.")
@click.option(
    "--method",
    type=click.Choice(["survey", "paper"]),
    default="survey",
    show_default=True,
    help="survey: the features of the default model. paper: a random forest on four FliPer values and Teff.",
)
@click.option("--base", metavar="NAME|FILE", help="Add these stars to what a survey model knows: --base survey.")
@click.option("--no-teff", is_flag=True, help="Leave Teff out of the inputs.")
@click.option(
    "--extra-column",
    "extra_columns",
    multiple=True,
    metavar="NAME",
    help="A numeric column of the labels file to use as an input, such as a Gaia luminosity. May be repeated. "
    "`classify` then reads it from --catalog.",
)
@seed_option
@jobs_option
@read_options
def command(paths: tuple[str, ...], labels: str, output: str, no_teff: bool, **options: Any) -> None:
    """Train a model on your own labelled light curves.

    The class names are yours to choose. Prints the accuracy on stars that were held out and, for the paper's
    method, the out-of-bag error and the importance of each input.

    \b
    Examples:
      fliperclass train curves/ --labels labels.csv -o mine.npz
      fliperclass train curves/ --labels vetted.csv --base survey -o mine.npz
      fliperclass classify others/ --model mine.npz
    """
    from fliperclass.evaluation.text import training_text
    from fliperclass.training.api import train

    model = train(list(paths), labels, output, use_teff=not no_teff, progress=True, **options)
    click.echo(training_text(model.description))
    click.echo(f"Wrote {output}", err=True)

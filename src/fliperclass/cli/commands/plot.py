import sys
from typing import Any

import click

from fliperclass.cli.options import catalog_option, jobs_option, model_option, read_options, teff_option


@click.command("plot")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("-o", "--output", required=True, metavar="FILE", help="The figure to write: .png, .pdf or .svg.")
@catalog_option
@teff_option
@model_option
@click.option("--per-file", is_flag=True, help="Draw each file apart, instead of each star.")
@jobs_option
@read_options
def command(paths: tuple[str, ...], output: str, **options: Any) -> None:
    """Classify a star and draw why it got its class.

    Shows the light curve, the power spectrum with its fit, the folded curve, amplitude spectrum or echelle diagram, the
    star among the training classes, and the probabilities. With several stars, a PDF gets a page for each, and
    star.png becomes star_TIC_123.png and so on.

    \b
    Examples:
      fliperclass plot "TIC 261136679" -o star.png
      fliperclass plot candidates/ --catalog tic.csv -o candidates.pdf
    """
    from fliperclass.outputs.plots.drawing import save_plots
    from fliperclass.results.terminal import printable

    files, problems = save_plots(list(paths), output, **options)
    for line in [*problems, *(f"Wrote {file}" for file in files)]:
        click.echo(printable(line), err=True)
    sys.exit(1 if problems else 0)

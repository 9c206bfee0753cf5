from typing import Any

import click

from fliperclass.cli.options import jobs_option

PROBLEMS_SHOWN = 5


def _count_or_all(ctx: click.Context, option: click.Parameter, text: str) -> int | None:
    return None if text.lower() == "all" else click.IntRange(min=0)(text, option, ctx)


@click.command("report")
@click.argument("results", metavar="RESULTS")
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write. Open its index.html.")
@click.option(
    "--plots", default="500", show_default=True, callback=_count_or_all, metavar="N|all", help="How many stars to plot."
)
@click.option(
    "--order",
    type=click.Choice(["uncertain", "confident", "random"]),
    default="uncertain",
    show_default=True,
    help="Which stars to plot first.",
)
@click.option("--class", "classes", multiple=True, metavar="NAME", help="Plot only this class. May be repeated.")
@click.option("--flag", "flags", multiple=True, metavar="WORD", help="Plot only stars with this flag. May be repeated.")
@click.option("--detected", is_flag=True, help="Plot only stars whose oscillations were detected.")
@click.option("--star", "stars", multiple=True, metavar="ID", help="Plot this star too. May be repeated.")
@click.option(
    "--labels",
    multiple=True,
    metavar="FILE",
    help="Start with the verdicts of this labels file. Repeat it to merge several and see where they disagree.",
)
@click.option(
    "--rows",
    type=click.IntRange(min=1),
    default=200_000,
    show_default=True,
    metavar="N",
    help="The most stars that the table holds. The overview always covers all.",
)
@click.option("--model", metavar="FILE", help="The model that made RESULTS, if its file has moved since.")
@jobs_option
def command(results: str, output: str, **options: Any) -> None:
    """Make a web page to look through results and vet them.

    It opens from disk, with no server and no network: an overview, a table to search, sort and filter, and each
    star's plots. Verdicts are given from the keyboard, and download as a labels file for `train` and `evaluate`.
    Building again into the same folder keeps them.

    \b
    Examples:
      fliperclass report stars.csv -o report/
      fliperclass report stars.csv -o giants/ --class solar_like --plots all
      fliperclass report stars.csv -o merged/ --labels mine.csv --labels theirs.csv
    """
    from fliperclass.outputs.report import report
    from fliperclass.results.terminal import printable

    page, scope, problems = report(results, output, **options)
    lines = [scope]
    if problems:
        lines.append(f"Stars whose plots are missing or incomplete: {len(problems):,}. Each says why in the report.")
        lines += [f"  {problem}" for problem in list(dict.fromkeys(problems))[:PROBLEMS_SHOWN]]
    for line in [*lines, f"Open {page}"]:
        click.echo(printable(line), err=True)

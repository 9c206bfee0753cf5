import json

import click


@click.command("evaluate")
@click.argument("results", metavar="RESULTS")
@click.option(
    "--labels",
    required=True,
    metavar="FILE",
    help="A table with an id column and any of label, numax, logg, dnu, state (rgb or heb), and period, orbital_period "
    "or rotation_period in days.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON for a script to read.")
def command(results: str, labels: str, as_json: bool) -> None:
    """Score a result table against known labels.

    Prints the confusion matrix, each class's precision and recall, and the accuracy with its 95% interval. Stars that
    failed or are `unknown` count as wrong. numax, log g, Δν, periods and evolutionary states are scored where the
    labels list them. Scores mean something only for stars that the model was not trained on.

    \b
    Example:
      fliperclass classify curves/ -o stars.csv
      fliperclass evaluate stars.csv --labels labels.csv
    """
    from fliperclass.evaluation.results import evaluate
    from fliperclass.evaluation.text import evaluation_text

    report = evaluate(results, labels)
    click.echo(json.dumps(report, indent=2) if as_json else evaluation_text(report))

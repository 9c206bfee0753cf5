"""A static site for looking through a result table and vetting it. It needs no server and no network."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from fliperclass.errors import UsageError
from fliperclass.outputs.report.figures import draw_all
from fliperclass.outputs.report.folder import PAGE, drafting
from fliperclass.outputs.report.page import write_page
from fliperclass.outputs.report.selection import Selection
from fliperclass.results import read_results


class Report(NamedTuple):
    page: Path  # open this in a browser
    scope: str  # which stars were plotted and listed, in words
    problems: list[str]  # one for each selected star whose plots are missing or incomplete


def report(
    results: pd.DataFrame | str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    plots: int | None = 200,
    order: str = "uncertain",
    classes: Sequence[str] | str = (),
    flags: Sequence[str] | str = (),
    detected: bool = False,
    stars: Sequence[str] | str = (),
    rows: int = 200_000,
    model: Any = None,
    jobs: int | None = None,
) -> Report:
    """Write a report on a table from `classify`, or its file, into the folder `output`.

    Plots are made for the named `stars` and for the first `plots` others (None for all) that are of one of `classes`,
    carry one of `flags` and are `detected`, in the `order` "uncertain", "confident" or "random".
    The page's table holds at most `rows` stars. `model` is needed only if the model's file has moved.
    """
    most = sys.maxsize if plots is None else plots
    selection = Selection(most, rows, order, _listed(classes), _listed(flags), detected, _listed(stars))
    if isinstance(results, pd.DataFrame):
        table, title = results.reset_index(drop=True), Path(output).resolve().name
    else:
        table, title = read_results(results), Path(results).name
    if table.empty:
        raise UsageError("the result table has no rows")
    plotted, listed = selection.choose(table)
    scope = selection.describe(table, plotted, listed)
    with drafting(Path(output), table["star_id"]) as draft:
        drawn = draw_all(table.iloc[plotted], draft.files, model, jobs)
        write_page(draft, table, listed, drawn, title, scope)
    return Report(Path(output) / PAGE, scope, [problem for problem in drawn["plot_problem"] if problem])


def _listed(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(names)

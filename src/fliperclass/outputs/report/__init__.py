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
from fliperclass.outputs.report.labels import read_verdicts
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
    plots: int | None = 500,
    order: str = "uncertain",
    classes: Sequence[str] | str = (),
    flags: Sequence[str] | str = (),
    detected: bool = False,
    stars: Sequence[str] | str = (),
    labels: Any = (),
    rows: int = 200_000,
    model: Any = None,
    jobs: int | None = None,
) -> Report:
    """Write a report on a result table into a folder.

    Parameters
    ----------
    results : DataFrame or path
        A table from `classify`, or its file.
    output : path
        The folder. An earlier report there is replaced, and its verdicts are kept.
    plots : int or None
        How many stars to plot besides the named `stars`; None for all.
    order : {"uncertain", "confident", "random"}
        Which stars are plotted first.
    classes, flags : str or sequence of str
        Plot only stars of one of these classes, and with one of these flags.
    detected : bool
        Plot only stars whose oscillations were detected.
    stars : str or sequence of str
        Ids of stars that are always plotted. A bare number will do if one star has it.
    labels : path, table or list of them
        Labels files whose verdicts the page starts with. Where they disagree, the page shows both.
    rows : int
        The most stars in the page's table.
    model : path or model, optional
        The model that made the results, if its file has moved.
    jobs : int, optional
        Processes that draw the plots; by default one per core.

    Returns
    -------
    Report
        The `page` to open, the `scope` of the plots in words, and the `problems` of single stars.

    Examples
    --------
    >>> fliperclass.report("stars.csv", "report/", classes="solar_like", labels=["a.csv", "b.csv"])  # doctest: +SKIP
    """
    most = sys.maxsize if plots is None else plots
    selection = Selection(most, rows, order, _listed(classes), _listed(flags), detected, _listed(stars))
    table = read_results(results)
    title = Path(output).resolve().name if isinstance(results, pd.DataFrame) else Path(results).name
    if table.empty:
        raise UsageError("the result table has no rows")
    plotted, listed = selection.choose(table)
    verdicts = [read_verdicts(one) for one in (labels if isinstance(labels, list | tuple) else [labels])]
    with drafting(Path(output), table["star_id"]) as draft:
        drawn = draw_all(table.iloc[plotted], draft, model, jobs)
        scope = selection.describe(table, plotted, listed, missing=len(drawn) - int(drawn["drawn"].sum()))
        write_page(draft, table, listed, drawn, verdicts, title, scope)
    return Report(Path(output) / PAGE, scope, [problem for problem in drawn["problem"] if problem])


def _listed(names: Sequence[str] | str) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str | int) else names)]

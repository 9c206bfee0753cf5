"""The paper's tables and figures, made again from the rest of the package."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fliperclass.atomic import FIGURE, FIGURE_METADATA, check_writable, marked, replacing
from fliperclass.errors import UsageError
from fliperclass.outputs.plots.style import styled
from fliperclass.paper import experiments, figures
from fliperclass.paper.tables import markdown
from fliperclass.simulation.instrument.observation import LEVELS
from fliperclass.training.shipped import kepler_pulsators
from fliperclass.version import __version__

FORMAT = 1
_RESULTS, _PAGE, _FIGURES = "reproduction.json", "reproduction.md", ("figure1.png", "figure2.png", "figure3.png")
_KINDS = {
    _RESULTS: marked("an earlier reproduction", '"simulated": {'),
    _PAGE: marked("an earlier reproduction", "# Bugnet et al. (2019), reproduced"),
    **dict.fromkeys(_FIGURES, FIGURE),
}


def reproduce(
    output: str | os.PathLike[str],
    stars: str | os.PathLike[str] | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    say: Callable[[str], object] = lambda step: None,
) -> dict[str, Any]:
    """Run the paper's experiments, write their tables and figures into a folder, and return the numbers.

    Parameters
    ----------
    output : path
        The folder to write into.
    stars : path, optional
        The folder of real labelled stars. Without it, only the simulated part runs.
    seed : int
        Fixes the simulated stars, the splits and the forests.
    jobs : int, optional
        Processes to use; by default, one per core.
    say : callable, optional
        Is given a line of text as each step begins.

    Examples
    --------
    >>> fliperclass.reproduce("paper/")["simulated"]["noisy"]["held_out"]["accuracy"]  # doctest: +SKIP
    """
    folder = Path(output)
    _prepare(folder)
    results: dict[str, Any] = {"format": FORMAT, "version": __version__, "seed": seed}
    if stars is not None:
        say("Measuring and classifying the Kepler pulsators")
        pulsators = kepler_pulsators(Path(stars), seed)
        results["kepler"] = experiments.on_kepler(pulsators, seed, jobs)
        results["transfer"] = experiments.transfer(pulsators)
        results["pi_men"] = experiments.pi_men(Path(stars))
    results["simulated"], samples = {}, {}
    for level in LEVELS:
        say(f"Simulating and classifying the stars of Table 1: {level}")
        samples[level] = experiments.table_1_sample(level, seed, jobs)
        results["simulated"][level] = experiments.on_a_split(samples[level], seed, jobs)
    with replacing(folder / _RESULTS, _KINDS[_RESULTS]) as draft:
        draft.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    with replacing(folder / _PAGE, _KINDS[_PAGE]) as draft:
        draft.write_text(markdown(results), encoding="utf-8")
    shown = experiments.typical_stars(samples["noisy"], seed)
    with styled():
        drawn = figures.spectra(shown), figures.plane(samples["noisy"], shown, results), figures.importances(results)
        for name, figure in zip(_FIGURES, drawn, strict=True):
            with replacing(folder / name, FIGURE) as draft:
                figure.savefig(draft, dpi=150, metadata=FIGURE_METADATA)
    return results


def _prepare(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file: give a folder")
    folder.mkdir(parents=True, exist_ok=True)
    for name, kind in _KINDS.items():
        check_writable(folder / name, kind)

"""From inputs to figures, and from figures to files."""

import os
import re
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from fliperclass.atomic import check_writable, replacing
from fliperclass.errors import InputError, UsageError
from fliperclass.outputs.plots.star import star_figure
from fliperclass.outputs.plots.style import styled
from fliperclass.pipeline import Inspection, inspect

SUFFIXES = (".png", ".pdf", ".svg")


class Saved(NamedTuple):
    files: list[Path]
    problems: list[str]  # one for each star with a file that could not be used


def plot(source: Any, **options: Any) -> Figure:
    """Classify one star and draw why. Takes what `classify` takes: paths, a star's name, lightkurve objects or curves.

    `options` are `catalog`, `model` and those for reading. Raises InputError if the star cannot be classified.
    """
    star, *others = islice(inspect(source, **options), 2)
    if others:
        names = f"{star.row['star_id']!r} and {others[0].row['star_id']!r}"
        raise UsageError(f"plot draws one star, and was given {names} at least: call it for each, or use save_plots")
    if star.row["status"] != "ok":
        raise InputError(star.row["message"])
    return star_figure(star)


def save_plots(source: Any, output: str | os.PathLike[str], **options: Any) -> Saved:
    """Draw every star. A PDF gets a page for each; in other formats, several stars get a file each."""
    output = Path(output)
    if output.suffix.lower() not in SUFFIXES:
        raise UsageError(f"{output}: the name of a plot must end in {', '.join(SUFFIXES)}")
    check_writable(output)
    saved = Saved([], [])
    stars = inspect(source, **options)
    first = list(islice(stars, 2))
    classified = _classified(chain(first, stars), saved.problems)
    if output.suffix.lower() == ".pdf":
        saved.files.extend(_save_pages(classified, output))
    else:
        taken: set[str] = set()
        for star in classified:
            path = _own_name(output, star.row["star_id"], taken) if len(first) > 1 else output
            with replacing(path) as draft:
                star_figure(star).savefig(draft)
            saved.files.append(path)
    return saved


def _classified(stars: Iterator[Inspection], problems: list[str]) -> Iterator[Inspection]:
    for star in stars:
        if star.row["message"]:
            problems.append(star.row["message"])
        if star.row["status"] == "ok":
            yield star


def _save_pages(stars: Iterator[Inspection], output: Path) -> list[Path]:
    first = next(stars, None)
    if first is None:
        return []
    with replacing(output) as draft, styled(), PdfPages(draft) as pages:
        for star in chain([first], stars):
            pages.savefig(star_figure(star))
    return [output]


def _own_name(output: Path, star_id: str, taken: set[str]) -> Path:
    """`star.png` becomes `star_TIC_123.png`, with a number if ids differ too little for a file system."""
    base = re.sub(r"[^\w.+-]+", "_", star_id)[:60]
    name = next(name for name in chain([base], (f"{base}_{n}" for n in count(2))) if name.casefold() not in taken)
    taken.add(name.casefold())
    return output.with_stem(f"{output.stem}_{name}")

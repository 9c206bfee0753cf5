"""From inputs to figures, and from figures to files."""

import io
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from fliperclass.atomic import FIGURE, FIGURE_METADATA, check_writable, replacing
from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.outputs.plots.star import star_figure
from fliperclass.outputs.plots.style import printable
from fliperclass.parallel import ordered_map
from fliperclass.pipeline.grouping import StarData, one_star, stars
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.steps import classified

SUFFIXES = (".png", ".pdf", ".svg")


class Saved(NamedTuple):
    files: list[Path]
    problems: list[str]  # one for each star with a file that could not be used


class _Drawn(NamedTuple):
    star_id: str
    image: bytes  # empty if the star could not be classified
    problem: str


def plot(
    source: Any, *, catalog: Any = None, teff: float | None = None, model: Any = None, **read_options: Any
) -> Figure:
    """Classify one star, and draw its data, what was measured and why it got its class.

    Parameters
    ----------
    source : path, star's name, light curve, spectrum, or a list of these
        One star, as in `analyse`. It may have several sectors.
    catalog, teff, model, **read_options
        As in `classify`.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    InputError
        If the star cannot be classified.

    Examples
    --------
    >>> fliperclass.plot("giant_lc.fits", teff=4800).savefig("giant.pdf")  # doctest: +SKIP
    """
    settings = Settings.of(model, catalog, ReadOptions(**read_options), teff=teff)
    (star,) = classified([one_star(source, settings.options)], settings)
    if star.row["status"] != "ok":
        raise InputError(star.row["message"])
    return star_figure(star)


def save_plots(
    source: Any,
    output: str | os.PathLike[str],
    *,
    catalog: Any = None,
    teff: float | None = None,
    model: Any = None,
    per_file: bool = False,
    jobs: int | None = None,
    **read_options: Any,
) -> Saved:
    """Classify and draw every star.

    Parameters
    ----------
    source : anything that `classify` takes
    output : path
        A .pdf file gets one page per star. With .png and .svg, several stars get one file each, named after them.
    catalog, teff, model, per_file, jobs, **read_options
        As in `classify`.

    Returns
    -------
    Saved
        The `files` that were written, and the `problems` of stars with a file that could not be used.

    Examples
    --------
    >>> fliperclass.save_plots("candidates/", "candidates.pdf", catalog="tic.csv")  # doctest: +SKIP
    """
    output = Path(output)
    suffix = output.suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"{output}: the name of a plot must end in {', '.join(SUFFIXES)}")
    check_writable(output, FIGURE)
    settings = Settings.of(model, catalog, ReadOptions(**read_options), per_file, 0, teff)
    found = stars(source, settings.options, per_file)
    first = list(islice(found, 2))
    if teff is not None and len({star.star_id for star in first}) > 1:
        raise UsageError("one temperature was given for several stars: give each its own in a catalogue")
    saved = Saved([], [])
    drawn = ordered_map(partial(_draw, settings=settings, kind=suffix[1:]), chain(first, found), jobs)
    if suffix == ".pdf":
        saved.files.extend(_save_pages(_with_images(drawn, saved.problems), output))
        return saved
    taken: set[str] = set()
    for star in _with_images(drawn, saved.problems):
        path = _own_name(output, star.star_id, taken) if len(first) > 1 else output
        with replacing(path, FIGURE) as draft:
            draft.write_bytes(star.image)
        saved.files.append(path)
    return saved


def _draw(data: StarData, settings: Settings, kind: str) -> _Drawn:
    (star,) = classified([data], settings)
    row, image = star.row, io.BytesIO()
    if row["status"] == "ok":
        star_figure(star).savefig(image, format=kind, metadata=FIGURE_METADATA)
    failed = row["status"] != "ok" or "file_failed" in row["flags"]
    return _Drawn(row["star_id"], image.getvalue(), row["message"] if failed else "")


def _with_images(drawn: Iterator[_Drawn], problems: list[str]) -> Iterator[_Drawn]:
    for star in drawn:
        if star.problem:
            problems.append(star.problem)
        if star.image:
            yield star


def _save_pages(drawn: Iterator[_Drawn], output: Path) -> list[Path]:
    from pypdf import PdfWriter

    document = PdfWriter()
    for star in drawn:
        document.append(io.BytesIO(star.image), outline_item=printable(star.star_id, 80))
    if not document.pages:
        return []
    document.add_metadata({f"/{name}": text for name, text in FIGURE_METADATA.items()})
    with replacing(output, FIGURE) as draft:
        document.write(draft)
    return [output]


def _own_name(output: Path, star_id: str, taken: set[str]) -> Path:
    """`star.png` becomes `star_TIC_123.png`, with a number if ids differ too little for a file system."""
    base = re.sub(r"[^\w.+-]+", "_", star_id)[:60]
    name = next(name for name in chain([base], (f"{base}_{n}" for n in count(2))) if name.casefold() not in taken)
    taken.add(name.casefold())
    return output.with_stem(f"{output.stem}_{name}")

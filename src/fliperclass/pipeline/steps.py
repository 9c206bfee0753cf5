"""From stars to rows: analyse, ask the model, and measure what the class calls for.

Each step runs over several stars before the next begins. That keeps its code in the processor's cache, which
saves up to 15% of the time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING

import numpy as np

from fliperclass.analysis import Analysis
from fliperclass.inputs.ids import file_name
from fliperclass.known import KnownParameters
from fliperclass.models import Model
from fliperclass.pipeline import rows
from fliperclass.pipeline.answers import Answer, answers_for
from fliperclass.pipeline.grouping import StarData, unexpected
from fliperclass.pipeline.settings import Settings
from fliperclass.results.columns import INPUT_PREFIX, PROBABILITY_PREFIX, Row
from fliperclass.units import Floats

if TYPE_CHECKING:
    from fliperclass.inputs import Catalog


@dataclass(slots=True)
class Inspection:
    """A star's row, with what it was made from. If the row is an error, there is no analysis."""

    row: Row
    model: Model
    analysis: Analysis | None = None
    extra: Floats | None = None  # the catalogue columns that the model reads
    answer: Answer | None = None


def classified(stars: Sequence[StarData], settings: Settings) -> list[Inspection]:
    """Finished rows. Never raises: a fault gives its star an error row."""
    try:
        inspections = list(_analysed(stars, settings))
        _answer([star for star in inspections if star.analysis], settings)
    except Exception as error:  # one star must not end a survey: find it, and classify the others
        if len(stars) > 1:
            return [found for star in stars for found in classified([star], settings)]
        return [Inspection(rows.failed(rows.new(stars[0], settings), settings, unexpected(error)), settings.model)]
    return inspections


def known_of(
    stars: Sequence[StarData], catalog: "Catalog | None", teff_k: float = nan
) -> Iterator[tuple[KnownParameters, dict[str, float]]]:
    """What is known of each star, and its whole row of the catalogue."""
    looked_up = {} if catalog is None else catalog.lookup([star.star_id for star in stars])
    columns = {name: values.tolist() for name, values in looked_up.items()}
    for number, star in enumerate(stars):
        catalogued = {name: values[number] for name, values in columns.items()}
        yield KnownParameters.of([data.meta for data in star.data], catalogued, teff_k), catalogued


def problems_of(star: StarData, analysis: Analysis) -> list[str]:
    """The file and the cause, for each file that could not be read or analysed."""
    return star.errors + [f"{file_name(data.meta.file) or star.star_id}: {error}" for data, error in analysis.unusable]


def _analysed(stars: Sequence[StarData], settings: Settings) -> Iterator[Inspection]:
    """A file that cannot be used is named in the message, and costs the star only its own segments."""
    known = list(known_of(stars, settings.catalog, settings.teff))
    analyses = [Analysis(star.star_id, star.data, each) for star, (each, _) in zip(stars, known, strict=True)]
    extra_columns = settings.model.description.extra_columns
    for star, analysis, (_, catalogued) in zip(stars, analyses, known, strict=True):
        row = rows.new(star, settings)
        problems = problems_of(star, analysis)
        row["status"], row["message"] = "ok" if analysis.data else "error", "; ".join(problems + star.notes)
        row["flags"] = "file_failed" if problems and analysis.data else ""
        rows.describe_star(row, analysis.known)
        extra = {INPUT_PREFIX + name: catalogued.get(name, nan) for name in extra_columns}
        row.update(extra)
        if star.data:
            rows.describe_data(row, analysis.data or star.data)
        values = np.array(list(extra.values())) if extra else None
        yield Inspection(row, settings.model, analysis if analysis.data else None, values)


def _answer(stars: Sequence[Inspection], settings: Settings) -> None:
    if not stars:
        return
    model, analyses = settings.model, [star.analysis for star in stars if star.analysis]
    for analysis in analyses:
        _ = analysis.detection
    seismics = [analysis.seismic for analysis in analyses]
    extra = None if stars[0].extra is None else np.array([star.extra for star in stars])
    names = [PROBABILITY_PREFIX + name for name in model.description.classes]
    for star, analysis, seismic, answer in zip(
        stars, analyses, seismics, answers_for(analyses, model, extra), strict=True
    ):
        row, known, star.answer, analysis.class_name = star.row, analysis.known, answer, answer.class_name
        row["class_name"], row["probability"], row["second_class"] = answer[:3]
        rows.describe_signal(row, analysis)
        rows.describe_oscillations(row, seismic)
        row["period"], row["period_err"] = analysis.period, analysis.period_err
        row.update(zip(names, answer.probabilities, strict=True))
        row["flags"] = rows.joined([*answer.flags, *rows.flags_of(row, analysis), row["flags"]])
        if settings.draws:
            row["stability"] = model.stability(
                answer.features, known.teff, known.teff_err, star.extra, settings.draws, answer.false_alarm
            )

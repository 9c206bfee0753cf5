"""From stars to rows: clean and transform, measure, test for oscillations, and ask the model.

Each step runs over several stars before the next begins. That keeps its code in the processor's cache, which
saves up to 15% of the time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from fliperclass import features, seismology, signal
from fliperclass.errors import InputError
from fliperclass.features.summary import Features
from fliperclass.inputs.ids import file_name
from fliperclass.models import Model
from fliperclass.models.rules import answers
from fliperclass.pipeline import rows
from fliperclass.pipeline.grouping import Star, unexpected
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Data
from fliperclass.results.columns import PROBABILITY_PREFIX, Row
from fliperclass.seismology import Seismic
from fliperclass.signal.segment import Segment
from fliperclass.units import Floats


@dataclass(slots=True)
class Inspection:
    """A star's row, with everything that it was made from. If the row is an error, there are no features."""

    row: Row
    model: Model
    data: list[Data] = field(default_factory=list)  # as read
    segments: list[Segment] = field(default_factory=list)
    features: list[Features] = field(default_factory=list)  # one a segment
    seismic: Seismic | None = None
    extra: Floats | None = None  # the catalogue columns that the model reads

    def without_arrays(self) -> "Inspection":
        """All that the model needs."""
        return Inspection(self.row, self.model, [], [], self.features, self.seismic, self.extra)


def measure(stars: Sequence[Star], settings: Settings) -> list[Inspection]:
    """Everything but the model's answers. Never raises: a fault gives its star an error row."""
    try:
        return _measure(stars, settings)
    except Exception as error:  # one star must not end a survey: find it, and measure the others
        if len(stars) > 1:
            return [found for star in stars for found in measure([star], settings)]
        return [Inspection(rows.failed(rows.new(stars[0], settings), settings, unexpected(error)), settings.model)]


def answer(measured: Sequence[Inspection], settings: Settings) -> None:
    """Complete the rows with the model's answers, in one call for all. Never raises either."""
    good = [star for star in measured if star.features]
    try:
        if good:
            _answer(good, settings)
    except Exception as error:
        if len(good) > 1:
            for star in good:
                answer([star], settings)
        else:
            good[0].row, good[0].features = rows.failed(good[0].row, settings, unexpected(error)), []


def _measure(stars: Sequence[Star], settings: Settings) -> list[Inspection]:
    measured = list(_identified(stars, settings))
    pieces = [[_segments(data) for data in star.data] for star in stars]
    for star, found, segments in zip(stars, measured, pieces, strict=True):
        _add_features(found, star, segments)
    for found in measured:
        if found.data:
            found.seismic = seismology.analyse(found.segments, found.row["teff"], found.row["teff_err"])
    for star, found in zip(stars, measured, strict=True):
        if star.data:
            rows.describe_data(found.row, found.data or star.data)
        if found.data:
            rows.describe_signal(found.row, found.segments, found.features)
    return measured


def _identified(stars: Sequence[Star], settings: Settings) -> Iterator[Inspection]:
    looked_up = {} if settings.catalog is None else settings.catalog.lookup([star.star_id for star in stars])
    columns = {name: values.tolist() for name, values in looked_up.items()}
    for number, star in enumerate(stars):
        row = rows.new(star, settings)
        extra = rows.describe_star(row, star, {name: values[number] for name, values in columns.items()}, settings)
        for data in star.data:
            data.meta.teff, data.meta.mag = row["teff"], row["mag"]
        yield Inspection(row, settings.model, extra=extra)


def _segments(data: Data) -> list[Segment] | InputError:
    try:
        return signal.segments(data)
    except InputError as error:
        return error


def _add_features(found: Inspection, star: Star, pieces: Sequence[list[Segment] | InputError]) -> None:
    """A file that cannot be used is named in the message, and costs the star only its own segments."""
    errors = star.errors.copy()
    for data, segments in zip(star.data, pieces, strict=True):
        try:
            if isinstance(segments, InputError):
                raise segments
            found.features += [features.measure(segment, found.model.needs_wide) for segment in segments]
            found.segments += segments
            found.data.append(data)
        except InputError as error:
            errors.append(f"{file_name(data.meta.file) or star.star_id}: {error}")
    found.row["status"], found.row["message"] = "ok" if found.data else "error", "; ".join(errors)


def _answer(stars: Sequence[Inspection], settings: Settings) -> None:
    model, classes = settings.model, settings.model.description.classes
    extra = None if stars[0].extra is None else np.array([star.extra for star in stars])
    prediction = model.predict([star.features for star in stars], np.array([star.row["teff"] for star in stars]), extra)
    best, probability, second = answers(prediction.probabilities, classes)
    names = [PROBABILITY_PREFIX + name for name in classes]
    each = zip(
        stars, best, probability.tolist(), second, prediction.probabilities.tolist(), prediction.flags, strict=True
    )
    for star, class_name, chance, second_class, chances, flags in each:
        row = star.row
        if settings.draws:
            row["stability"] = model.stability(star.features, row["teff"], row["teff_err"], star.extra, settings.draws)
        row["class_name"], row["probability"], row["second_class"] = class_name, chance, second_class
        row.update(zip(names, chances, strict=True))
        if flags:
            row["flags"] = rows.joined([*flags, *row["flags"].split(";")])
        if star.seismic is not None:
            rows.describe_oscillations(row, star.seismic)

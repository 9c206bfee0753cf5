"""From one star's data to its row: what is measured star by star, then what the model says of a batch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import isnan, nan, sqrt

import numpy as np

from fliperclass import features, seismology, signal
from fliperclass.compiled import kernel
from fliperclass.errors import InputError
from fliperclass.features.summary import Features
from fliperclass.inputs.ids import file_name
from fliperclass.lightcurve import LightCurve
from fliperclass.models import Model
from fliperclass.models.rules import answers
from fliperclass.outputs.columns import INPUT_PREFIX, PROBABILITY_PREFIX, Row
from fliperclass.outputs.tables.records import files_of, join_files
from fliperclass.pipeline.grouping import Star, unexpected
from fliperclass.pipeline.settings import Settings, catalog_columns
from fliperclass.pipeline.sources import Data
from fliperclass.seismology import Seismic
from fliperclass.signal.segment import Segment
from fliperclass.units import Floats

SHORT_D = 10.0
LONG_GAP_D = 180.0  # longer than a lost Kepler quarter, shorter than the wait for the next TESS year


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


def measure(star: Star, settings: Settings) -> Inspection:
    """Everything but the model's answer. Never raises: a fault gives an error row."""
    try:
        return _measure(star, settings)
    except Exception as error:  # one star must not end a survey
        return Inspection(error_row(star, settings, unexpected(error)), settings.model)


def answer(measured: Sequence[Inspection], settings: Settings) -> None:
    """Complete the rows with the model's answers, in one call for all."""
    good = [star for star in measured if star.features]
    try:
        if good:
            _answer(good, settings)
    except Exception as error:  # find the star at fault, and answer the others
        if len(good) > 1:
            for star in good:
                answer([star], settings)
        else:
            good[0].row, good[0].features = _failed(good[0].row, settings, unexpected(error)), []


def error_row(star: Star, settings: Settings, cause: str) -> Row:
    return _failed(_new_row(star, settings), settings, cause)


def _failed(row: Row, settings: Settings, cause: str) -> Row:
    names = ", ".join(map(file_name, files_of(row))) or row["star_id"]
    kept = {"star_id": row["star_id"], "files": row["files"]}
    return settings.blank_row | kept | {"status": "error", "message": f"{names}: {cause}"}


def _new_row(star: Star, settings: Settings) -> Row:
    row = settings.blank_row.copy()
    row["star_id"] = star.star_id
    row["files"] = join_files([source.path for source in star.sources if source.given is None])
    return row


def _measure(star: Star, settings: Settings) -> Inspection:
    row = _new_row(star, settings)
    found = Inspection(row, settings.model)
    errors = star.errors.copy()
    found.extra = _identify(row, star, settings)
    for data in star.data:
        try:
            segments = signal.segments(data)
            found.features += [features.measure(segment, settings.model.needs_wide) for segment in segments]
            found.segments += segments
            found.data.append(data)
        except InputError as error:
            errors.append(f"{file_name(data.meta.file) or star.star_id}: {error}")
    row["status"], row["message"] = "ok" if found.data else "error", "; ".join(errors)
    if star.data:
        _describe_data(row, found.data or star.data)
    if found.data:
        found.seismic = seismology.analyse(found.segments, row["teff"], row["teff_err"])
        _describe_signal(row, found)
    return found


def _identify(row: Row, star: Star, settings: Settings) -> Floats | None:
    """Fill in the star's position, Teff and magnitude, and return the model's other inputs."""
    teff = teff_err = mag = ra = dec = nan
    for data in reversed(star.data):  # the earliest header that has a value wins
        meta = data.meta
        teff, mag = _either(meta.teff, teff), _either(meta.mag, mag)
        ra, dec = _either(meta.ra, ra), _either(meta.dec, dec)
    source, extra = "" if isnan(teff) else "header", None
    if settings.catalog is not None:
        found = settings.catalog.lookup([star.star_id])
        known = {name: float(found[name][0]) if name in found else nan for name in catalog_columns(settings.model)}
        if not isnan(known["teff"]):
            teff, teff_err, source = known["teff"], known["teff_err"], "catalog"
        mag, row["bp_rp"] = _either(known["mag"], mag), known["bp_rp"]
        if names := settings.model.description.extra_columns:
            extra = np.array([known[name] for name in names])
            row.update({INPUT_PREFIX + name: known[name] for name in names})
    for data in star.data:
        data.meta.teff, data.meta.mag = teff, mag
    row.update(ra=ra, dec=dec, teff=teff, teff_err=teff_err, teff_source=source, mag=mag)
    return extra


def _either(value: float, otherwise: float) -> float:
    return otherwise if isnan(value) else value


def _describe_data(row: Row, used: Sequence[Data]) -> None:
    n_points, squares, span_d, crowding = 0, 0.0, 0.0, []
    for data in used:
        if isinstance(data, LightCurve):
            count, (variance, days) = len(data.time_d), _variance_and_days(data.time_d, data.flux_ppm)
        else:
            count, variance, days = len(data.psd) - 1, float(data.psd.sum()) * data.step_uhz, data.span_d
        n_points, squares, span_d = n_points + count, squares + count * variance, span_d + days
        if not isnan(data.meta.crowdsap):
            crowding.append(data.meta.crowdsap)
    row["n_points"], row["rms_ppm"], row["span_d"] = n_points, sqrt(squares / max(n_points, 1)), span_d
    row["crowdsap"] = sum(crowding) / len(crowding) if crowding else nan
    row["sectors"] = _joined([str(data.meta.sector) for data in used if data.meta.sector is not None])
    row["flux_column"] = _joined([data.meta.flux_column for data in used])


@kernel
def _variance_and_days(time_d: Floats, flux_ppm: Floats) -> tuple[float, float]:
    total = squares = days = 0.0
    for i in range(1, len(time_d)):
        offset, step = flux_ppm[i] - flux_ppm[0], time_d[i] - time_d[i - 1]
        total += offset
        squares += offset * offset
        days += step if step < LONG_GAP_D else 0.0
    count = max(len(time_d), 1)
    return max(squares / count - (total / count) ** 2, 0.0), days


def _describe_signal(row: Row, found: Inspection) -> None:
    whole = found.features[0] if len(found.features) == 1 else features.combine(found.features)
    fliper = whole.fliper
    row["n_segments"], row["cadence_s"] = len(found.segments), _median_cadence_s(found)
    row["fp07"], row["fp7"], row["fp20"], row["fp50"] = fliper.values.tolist()
    row["fp07_err"], row["fp7_err"], row["fp20_err"], row["fp50_err"] = fliper.errors.tolist()
    row["noise"], row["peak_frequency"], row["peak_amplitude"] = fliper.noise, whole.peak_uhz, whole.peak_ppm
    row["flags"] = (
        ";noise_dominated" * bool(fliper.noise_dominated)
        + ";noise_estimated" * bool(fliper.noise_estimated)
        + ";short" * bool(row["span_d"] < SHORT_D)
        + ";file_failed" * bool(row["message"])
    )[1:]


def _median_cadence_s(found: Inspection) -> float:
    if len(found.segments) == 1:
        return found.segments[0].spectrum.cadence_s
    cadences = np.array([segment.spectrum.cadence_s for segment in found.segments])
    points = np.array([part.observed_d for part in found.features]) / cadences
    return float(np.quantile(cadences, 0.5, weights=points, method="inverted_cdf"))


def _answer(stars: Sequence[Inspection], settings: Settings) -> None:
    model, about = settings.model, settings.model.description
    extra = None if stars[0].extra is None else np.array([star.extra for star in stars])
    prediction = model.predict([star.features for star in stars], np.array([star.row["teff"] for star in stars]), extra)
    best, probability, second = answers(prediction.probabilities, about.classes)
    names = [PROBABILITY_PREFIX + name for name in about.classes]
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
            row["flags"] = _joined([*flags, *row["flags"].split(";")])
        if star.seismic is not None:
            _describe_oscillations(row, star.seismic)


def _describe_oscillations(row: Row, seismic: Seismic) -> None:
    row["oscillations"] = seismic.oscillations
    row["detection_snr"], row["false_alarm"] = seismic.detection_snr, seismic.false_alarm
    if row["class_name"] == "solar_like" or seismic.oscillations == "detected":
        row["numax"], row["numax_err"] = seismic.numax, seismic.numax_err
        row["logg"], row["logg_err"] = seismic.logg, seismic.logg_err


def _joined(words: Iterable[str]) -> str:
    return ";".join(dict.fromkeys(filter(None, words)))

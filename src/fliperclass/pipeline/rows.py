"""What a row says of its star, of its data and of what was measured."""

from collections.abc import Iterable, Mapping, Sequence
from math import isnan, nan, sqrt

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.features import combine
from fliperclass.features.summary import Features
from fliperclass.inputs.ids import file_name
from fliperclass.lightcurve import LightCurve
from fliperclass.pipeline.grouping import Star
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Data
from fliperclass.results.columns import INPUT_PREFIX, Row
from fliperclass.results.records import files_of, join_files
from fliperclass.seismology import Seismic
from fliperclass.signal.segment import Segment
from fliperclass.units import Floats

SHORT_D = 10.0
LONG_GAP_D = 180.0  # longer than a lost Kepler quarter, shorter than the wait for the next TESS year


def new(star: Star, settings: Settings) -> Row:
    row = settings.blank_row.copy()
    row["star_id"] = star.star_id
    row["files"] = join_files([source.path for source in star.sources if source.given is None])
    return row


def failed(row: Row, settings: Settings, cause: str) -> Row:
    """An error row for the same star and files."""
    names = ", ".join(map(file_name, files_of(row))) or row["star_id"]
    kept = {"star_id": row["star_id"], "files": row["files"]}
    return settings.blank_row | kept | {"status": "error", "message": f"{names}: {cause}"}


def describe_star(row: Row, star: Star, known: Mapping[str, float], settings: Settings) -> Floats | None:
    """Position, Teff and magnitude, from what the catalogue knows or else from headers. Returns the extra inputs."""
    for data in reversed(star.data):  # the earliest header that has a value wins
        meta = data.meta
        row["ra"], row["dec"] = _either(meta.ra, row["ra"]), _either(meta.dec, row["dec"])
        row["mag"] = _either(meta.mag, row["mag"])
        if not isnan(meta.teff):
            row["teff"], row["teff_source"] = meta.teff, meta.teff_source
    if known:
        row["mag"], row["bp_rp"] = _either(known.get("mag", nan), row["mag"]), known.get("bp_rp", nan)
        if not isnan(known.get("teff", nan)):
            row.update(teff=known["teff"], teff_err=known.get("teff_err", nan), teff_source="catalog")
    extra = {INPUT_PREFIX + name: known.get(name, nan) for name in settings.model.description.extra_columns}
    row.update(extra)
    return np.array(list(extra.values())) if extra else None


def _either(value: float, otherwise: float) -> float:
    return otherwise if isnan(value) else value


def describe_data(row: Row, used: Sequence[Data]) -> None:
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
    row["sectors"] = joined([str(data.meta.sector) for data in used if data.meta.sector is not None])
    row["flux_column"] = joined([data.meta.flux_column for data in used])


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


def describe_signal(row: Row, segments: Sequence[Segment], features: Sequence[Features]) -> None:
    whole = combine(features)
    fliper = whole.fliper
    row["n_segments"], row["cadence_s"] = len(segments), _median_cadence_s(segments, features)
    row["fp07"], row["fp7"], row["fp20"], row["fp50"] = fliper.values.tolist()
    row["fp07_err"], row["fp7_err"], row["fp20_err"], row["fp50_err"] = fliper.errors.tolist()
    row["noise"], row["peak_frequency"], row["peak_amplitude"] = fliper.noise, whole.peak_uhz, whole.peak_ppm
    row["flags"] = (
        ";noise_dominated" * bool(fliper.noise_dominated)
        + ";noise_estimated" * bool(fliper.noise_estimated)
        + ";short" * bool(row["span_d"] < SHORT_D)
        + ";file_failed" * bool(row["message"])
    )[1:]


def _median_cadence_s(segments: Sequence[Segment], features: Sequence[Features]) -> float:
    if len(segments) == 1:
        return segments[0].spectrum.cadence_s
    cadences = np.array([segment.spectrum.cadence_s for segment in segments])
    points = np.array([part.observed_d for part in features]) / cadences
    return float(np.quantile(cadences, 0.5, weights=points, method="inverted_cdf"))


def describe_oscillations(row: Row, seismic: Seismic) -> None:
    row["oscillations"] = seismic.oscillations
    row["detection_snr"], row["false_alarm"] = seismic.detection_snr, seismic.false_alarm
    if row["class_name"] == "solar_like" or seismic.oscillations == "detected":
        row["numax"], row["numax_err"] = seismic.numax, seismic.numax_err
        row["logg"], row["logg_err"] = seismic.logg, seismic.logg_err


def joined(words: Iterable[str]) -> str:
    return ";".join(dict.fromkeys(filter(None, words)))

"""What a row says of its star, of its data and of what was measured."""

from collections.abc import Iterable, Sequence
from math import isnan, nan, sqrt

import numpy as np

from fliperclass import variability
from fliperclass.analysis import Analysis
from fliperclass.compiled import kernel
from fliperclass.features.summary import Features
from fliperclass.inputs.ids import file_name
from fliperclass.known import KnownParameters
from fliperclass.lightcurve import LightCurve
from fliperclass.pipeline.grouping import StarData
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.sources import Data
from fliperclass.results.columns import DETECTION_COLUMNS, SEISMIC_COLUMNS, Row
from fliperclass.results.records import files_of, join_files
from fliperclass.seismology import Seismic
from fliperclass.signal.segment import Segment
from fliperclass.units import Floats

SHORT_D = 10.0
LONG_GAP_D = 180.0  # longer than a lost Kepler quarter, shorter than the wait for the next TESS year
_ALL_SEISMIC_COLUMNS = [*DETECTION_COLUMNS, *SEISMIC_COLUMNS]


def new(star: StarData, settings: Settings) -> Row:
    row = settings.blank_row.copy()
    row["star_id"] = star.star_id
    row["files"] = join_files([source.path for source in star.sources if source.given is None])
    return row


def failed(row: Row, settings: Settings, cause: str) -> Row:
    """An error row for the same star and files."""
    names = ", ".join(map(file_name, files_of(row))) or row["star_id"]
    kept = {"star_id": row["star_id"], "files": row["files"]}
    return settings.blank_row | kept | {"status": "error", "message": f"{names}: {cause}"}


def describe_star(row: Row, known: KnownParameters) -> None:
    row["teff"], row["teff_err"], row["teff_source"] = known.teff, known.teff_err, known.teff_source
    row["ra"], row["dec"], row["mag"], row["bp_rp"] = known.ra, known.dec, known.mag, known.bp_rp
    row["catalog_radius"], row["catalog_logg"] = known.radius, known.logg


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
    row["flux_unit"] = joined([data.meta.flux_unit for data in used])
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


def describe_signal(row: Row, star: Analysis) -> None:
    whole, segments, features = star.summary, star.segments, star.features
    fliper = whole.fliper
    row["n_segments"], row["cadence_s"] = len(segments), _median_cadence_s(segments, features)
    row["fp07"], row["fp7"], row["fp20"], row["fp50"] = fliper.values.tolist()
    row["fp07_err"], row["fp7_err"], row["fp20_err"], row["fp50_err"] = fliper.errors.tolist()
    row["noise"], row["peak_frequency"], row["peak_amplitude"] = fliper.noise, whole.peak_uhz, whole.peak_ppm


def flags_of(row: Row, star: Analysis) -> list[str]:
    """The flags that do not come from the model."""
    raised = {
        "noise_dominated": star.summary.fliper.noise_dominated,
        "noise_estimated": star.summary.fliper.noise_estimated,
        "short": row["span_d"] < SHORT_D,
        "unit_assumed": any(data.meta.unit_assumed for data in star.data),
        "high_pass": 2 * sum(segment.passband.high_pass for segment in star.segments) > len(star.segments),
        "smoothed": 2 * sum(segment.passband.smoothed for segment in star.segments) > len(star.segments),
        "blend": star.seismic.blend,
        "transits": star.class_name != "eclipsing" and star.transits is not None,
    }
    second_signals = variability.flags(star.segments, star.class_name, star.periodicity)
    return [flag for flag, is_raised in raised.items() if is_raised] + second_signals


def _median_cadence_s(segments: Sequence[Segment], features: Sequence[Features]) -> float:
    if len(segments) == 1:
        return segments[0].spectrum.cadence_s
    cadences = np.array([segment.spectrum.cadence_s for segment in segments])
    points = np.array([part.observed_d for part in features]) / cadences
    return float(np.quantile(cadences, 0.5, weights=points, method="inverted_cdf"))


def describe_oscillations(row: Row, seismic: Seismic) -> None:
    """An estimate from granulation means something only in a solar-like star."""
    applies = row["class_name"] == "solar_like" or seismic.oscillations == "detected"
    for column in _ALL_SEISMIC_COLUMNS if applies else DETECTION_COLUMNS:
        row[column.name] = getattr(seismic, column.name)


def joined(words: Iterable[str]) -> str:
    return ";".join(dict.fromkeys(filter(None, words)))

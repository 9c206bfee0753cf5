"""The columns and flags of a result table. Help, docs and file metadata all come from here."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import nan
from typing import Any, NamedTuple

Row = dict[str, Any]  # by column name


class Column(NamedTuple):
    name: str
    kind: type  # str, int or float
    meaning: str
    unit: str = ""  # as astropy spells it


MISSING = {str: "", int: None, float: nan}
POWER = "ppm2 / uHz"
PROBABILITY_PREFIX, INPUT_PREFIX = "p_", "input_"
FLIPER_COLUMNS = {"fp07": 0.7, "fp7": 7, "fp20": 20, "fp50": 50}  # with the µHz that each starts from


def _with_error(name: str, meaning: str, unit: str = "") -> tuple[Column, Column]:
    return Column(name, float, meaning, unit), Column(f"{name}_err", float, f"1-sigma error of {name}", unit)


_ANSWER = [
    Column(
        "star_id", str, "from the header, else a mission id in the file's name, else that name (with folders if shared)"
    ),
    Column("files", str, "absolute paths or URLs, joined by ';' (a ';' within one is doubled)"),
    Column("ra", float, "right ascension, from the header", "deg"),
    Column("dec", float, "declination, from the header", "deg"),
    Column("sectors", str, "sectors, quarters or campaigns used, joined by ';'"),
    Column("crowdsap", float, "share of the aperture's light that is this star's; the mean over its files"),
    Column("status", str, "'ok' or 'error'"),
    Column("message", str, "the file and the cause, for each file that could not be used or was left out"),
    Column("class_name", str, "the most probable class"),
    Column("probability", float, "probability of that class"),
    Column("second_class", str, "the runner-up, if any other class has a probability above zero"),
]
_EVIDENCE = [
    Column("flags", str, "cautions and second signals, joined by ';'"),
    Column("teff", float, "effective temperature, as used", "K"),
    Column("teff_err", float, "its error, from the catalogue", "K"),
    Column("teff_source", str, "'catalog', 'header', 'given' (as teff=) or empty"),
    Column("mag", float, "magnitude in the mission's band, as used", "mag"),
    Column("bp_rp", float, "Gaia colour, from the catalogue; handed on to PBjam", "mag"),
    Column("catalog_radius", float, "radius, from the catalogue or else the header", "solRad"),
    Column("catalog_logg", float, "log g, from the catalogue or else the header", "dex"),
    Column("flux_column", str, "the column that was read; several are joined by ';'"),
    Column("flux_unit", str, "the unit in which the flux was read; several are joined by ';'"),
    Column("n_points", int, "good points, after the quality mask and before cleaning; for a spectrum, its bins"),
    Column("rms_ppm", float, "standard deviation of those points; for a spectrum, the root of its integral", "ppm"),
    Column("n_segments", int, "sector-length pieces whose evidence was combined"),
    Column("span_d", float, "days covered: first point to last in each file, less any gap of over 180 days", "d"),
    Column("cadence_s", float, "median step between points", "s"),
    *(
        column
        for name, start in FLIPER_COLUMNS.items()
        for column in _with_error(
            name, f"FliPer value: mean power from {start} to 277 microhertz, less the noise", POWER
        )
    ),
    Column("noise", float, "photon noise", POWER),
    Column("peak_frequency", float, "frequency of the highest peak", "uHz"),
    Column("peak_amplitude", float, "amplitude of the highest peak", "ppm"),
]
# These are the fields of `seismology.Seismic`, by the same names.
DETECTION_COLUMNS = [
    Column("oscillations", str, "solar-like oscillations: 'detected', 'not_detected' or 'out_of_range'"),
    Column("refusal", str, "why a fit with oscillations was refused; empty if it was accepted or nothing was there"),
    Column("detection_snr", float, "power of the fitted envelope over that of the background beneath it"),
    Column("false_alarm", float, "share of stars without oscillations that would show as much"),
]
SEISMIC_COLUMNS = [
    *_with_error("numax", "frequency of maximum power, if the star is solar-like or 'detected'", "uHz"),
    Column("numax_source", str, "'oscillations', or 'granulation' for an estimate without a detection"),
    *_with_error("logg", "log10 of the surface gravity in cm/s2, from numax and Teff", "dex"),
    *_with_error("dnu", "large frequency separation, measured from the modes", "uHz"),
    Column("evolutionary_state", str, "of a giant: 'rgb' (red-giant branch) or 'heb' (core helium burning)"),
    Column("p_heb", float, "probability that a giant burns helium in its core"),
    *_with_error("radius", "radius, from the scaling relations", "solRad"),
    *_with_error("mass", "mass, from the scaling relations", "solMass"),
    Column("mass_source", str, "'dnu', or 'catalog_radius' for a mass from numax, Teff and a known radius"),
    *_with_error("envelope_height", "height of the oscillation envelope above the background", POWER),
    *_with_error("envelope_width", "full width of the envelope at half its height", "uHz"),
    *_with_error("envelope_amplitude", "amplitude of the oscillations", "ppm"),
    *_with_error("granulation_amplitude_1", "rms of the slower granulation term", "ppm"),
    *_with_error("granulation_frequency_1", "characteristic frequency of the slower granulation term", "uHz"),
    *_with_error("granulation_amplitude_2", "rms of the faster granulation term", "ppm"),
    *_with_error("granulation_frequency_2", "characteristic frequency of the faster granulation term", "uHz"),
]
_VARIABILITY = [
    *_with_error("period", "orbital period of a binary, rotation period of a rotator, main period of a pulsator", "d"),
    Column("stability", float, "with --draws: the share of Monte Carlo draws that keep the class"),
]
_RESULTS = [*_EVIDENCE, *DETECTION_COLUMNS, *SEISMIC_COLUMNS, *_VARIABILITY]
_PROVENANCE = [
    Column("model", str, "the model's name and version"),
    Column("model_file", str, "where the model was loaded from, if it is not a shipped one"),
    Column("read_options", str, "the reading options that were given, as JSON"),
]

COLUMNS = {column.name: column for column in (*_ANSWER, *_RESULTS, *_PROVENANCE)}

FLAGS = {
    "no_teff": "no temperature was known, so the star was classified without one",
    "hybrid": "both pressure and gravity modes show",
    "noise_dominated": "no FliPer band stands clear of the noise",
    "noise_estimated": "signal fills the top of the spectrum, so the noise is from flux errors or magnitude",
    "unfamiliar": "the star is unlike those that the model was trained on",
    "signal_erased": "the archive's correction removed a large slow variation: try --flux-column SAP_FLUX",
    "short": "the data cover under 10 days",
    "segments_disagree": "a fair part of the data, taken alone, gives another class",
    "unit_assumed": "the flux lies around zero and states no unit; flux_unit says what was taken",
    "high_pass": "slow variation was filtered out before the curve was read",
    "smoothed": "fast variation was filtered out, or the curve was interpolated",
    "blend": "the star's known radius, log g or Teff rules the oscillations out, or two giants show",
    "transits": "shallow dips like a planet's show beside the class",
    "flares": "flares show beside the class",
    "pulsation": "coherent pulsation shows beside the class",
    "file_failed": "one of the star's files could not be used; the message says why",
}


def column_named(name: str) -> Column | None:
    """A result column, those that depend on the model included."""
    if name in COLUMNS:  # first, since p_heb is not the probability of a class
        return COLUMNS[name]
    if name.startswith(PROBABILITY_PREFIX):
        return _probability_column(name.removeprefix(PROBABILITY_PREFIX))
    if name.startswith(INPUT_PREFIX):
        return Column(name, float, f"the catalogue's {name.removeprefix(INPUT_PREFIX)}, which the model reads")
    return None


def result_columns(classes: Sequence[str], extra_columns: Sequence[str] = ()) -> list[Column]:
    """The columns of one model's table, in order. If the model has a class "heb", p_heb is its probability."""
    probabilities = [_probability_column(name) for name in classes]
    taken = {column.name for column in probabilities}
    results = [column for column in _RESULTS if column.name not in taken]
    inputs = filter(None, (column_named(INPUT_PREFIX + name) for name in extra_columns))
    return [*_ANSWER, *probabilities, *results, *inputs, *_PROVENANCE]


def classes_in(column_names: Iterable[str]) -> list[str]:
    """The classes whose probabilities a table holds. The p_heb that follows evolutionary_state is not one."""
    return [
        name.removeprefix(PROBABILITY_PREFIX)
        for before, name in pairwise(["", *column_names])
        if name.startswith(PROBABILITY_PREFIX) and (before, name) != ("evolutionary_state", "p_heb")
    ]


def _probability_column(class_name: str) -> Column:
    return Column(PROBABILITY_PREFIX + class_name, float, f"probability of the class {class_name}")

"""The columns and flags of a result table. Help, docs and file metadata all come from here."""

from collections.abc import Sequence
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

_ANSWER = [
    Column("star_id", str, "from the header, else a mission id in the file's name, else that name without suffixes"),
    Column("files", str, "absolute paths or URLs, joined by ';' (a ';' within one is doubled)"),
    Column("ra", float, "right ascension, from the header", "deg"),
    Column("dec", float, "declination, from the header", "deg"),
    Column("sectors", str, "sectors, quarters or campaigns used, joined by ';'"),
    Column("crowdsap", float, "share of the aperture's light that is this star's; the mean over its files"),
    Column("status", str, "'ok' or 'error'"),
    Column("message", str, "the file and the cause, for each file that could not be used"),
    Column("class_name", str, "the most probable class"),
    Column("probability", float, "probability of that class"),
    Column("second_class", str, "the runner-up, if any other class has a probability above zero"),
]
_EVIDENCE = [
    Column("flags", str, "cautions, joined by ';'"),
    Column("teff", float, "effective temperature, as used", "K"),
    Column("teff_err", float, "its error, from the catalogue", "K"),
    Column("teff_source", str, "'catalog', 'header' or empty"),
    Column("mag", float, "magnitude in the mission's band, as used", "mag"),
    Column("bp_rp", float, "Gaia colour, from the catalogue; handed on to PBjam", "mag"),
    Column("flux_column", str, "the column that was read; several are joined by ';'"),
    Column("n_points", int, "good points, after the quality mask and before cleaning; for a spectrum, its bins"),
    Column("rms_ppm", float, "standard deviation of those points; for a spectrum, the root of its integral", "ppm"),
    Column("n_segments", int, "sector-length pieces whose evidence was combined"),
    Column("span_d", float, "days covered: first point to last in each file, less any gap of over 180 days", "d"),
    Column("cadence_s", float, "median step between points", "s"),
    *(
        column
        for name, start in FLIPER_COLUMNS.items()
        for column in (
            Column(name, float, f"FliPer value: mean power from {start} to 277 microhertz, less the noise", POWER),
            Column(f"{name}_err", float, f"error of {name}", POWER),
        )
    ),
    Column("noise", float, "photon noise", POWER),
    Column("peak_frequency", float, "frequency of the highest peak", "uHz"),
    Column("peak_amplitude", float, "amplitude of the highest peak", "ppm"),
    Column("oscillations", str, "solar-like oscillations: 'detected', 'not_detected' or 'out_of_range'"),
    Column("detection_snr", float, "power of the fitted hump over that of the background beneath it"),
    Column("false_alarm", float, "share of stars without oscillations that would show as much"),
    Column("numax", float, "frequency of maximum power, if the star is solar-like or 'detected'", "uHz"),
    Column("numax_err", float, "error of numax", "uHz"),
    Column("logg", float, "log10 of the surface gravity in cm/s2, from numax and Teff", "dex"),
    Column("logg_err", float, "error of logg", "dex"),
    Column("stability", float, "with --draws: the share of Monte Carlo draws that keep the class"),
]
_PROVENANCE = [
    Column("model", str, "the model's name and version"),
    Column("model_file", str, "where the model was loaded from, if it is not a shipped one"),
    Column("read_options", str, "the reading options that were given, as JSON"),
]

COLUMNS = {column.name: column for column in (*_ANSWER, *_EVIDENCE, *_PROVENANCE)}

FLAGS = {
    "no_teff": "no temperature was known, so the star was classified without one",
    "hybrid": "both pressure and gravity modes show",
    "noise_dominated": "no FliPer band stands clear of the noise",
    "noise_estimated": "signal fills the top of the spectrum, so the noise is from flux errors or magnitude",
    "unfamiliar": "the star is unlike those that the model was trained on",
    "signal_erased": "the archive's correction removed a large slow variation: try --flux-column SAP_FLUX",
    "short": "the data cover under 10 days",
    "segments_disagree": "a fair part of the data, taken alone, gives another class",
    "file_failed": "one of the star's files could not be used; the message says why",
}


def column_named(name: str) -> Column | None:
    """A result column, those that depend on the model included."""
    if name.startswith(PROBABILITY_PREFIX):
        return Column(name, float, f"probability of the class {name.removeprefix(PROBABILITY_PREFIX)}")
    if name.startswith(INPUT_PREFIX):
        return Column(name, float, f"the catalogue's {name.removeprefix(INPUT_PREFIX)}, which the model reads")
    return COLUMNS.get(name)


def result_columns(classes: Sequence[str], extra_columns: Sequence[str] = ()) -> list[Column]:
    """The columns of one model's table, in order."""
    probabilities = filter(None, (column_named(PROBABILITY_PREFIX + name) for name in classes))
    inputs = filter(None, (column_named(INPUT_PREFIX + name) for name in extra_columns))
    return [*_ANSWER, *probabilities, *_EVIDENCE, *inputs, *_PROVENANCE]

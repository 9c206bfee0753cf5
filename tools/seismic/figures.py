"""Tables of how well the seismic analysis does, from results that are all out of fold."""

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from seismic.cases import LENGTHS

REAL = ("kepler", "tess_30min", "tess_2min", "other")
PULSATORS = ("delta_scuti", "gamma_dor", "rr_lyrae", "cepheid", "spb", "sdbv")
NUMAX_EDGES_UHZ = (3, 5, 10, 50, 200, 400, 1500, 4200)


def markdown(results: pd.DataFrame) -> str:
    results = results.assign(detected=results.oscillations == "detected", held_out=results.fold == 0)
    sections = {
        "Real Kepler stars": _kepler(results),
        "False alarms": _false_alarms(results),
        "Real stars that are detected but not labelled solar-like": _surprises(results),
        "Real TESS stars with a published numax": _tess(results),
        "Simulated oscillators": _simulated(results),
    }
    return "\n\n".join(f"### {title}\n\n{table}" for title, table in sections.items())


def _kepler(results: pd.DataFrame) -> str:
    kepler, giants = results[results["sample"] == "kepler"], results[results.numax_true.between(10, 250)]
    groups = {}
    for title, sample in (("Giants, 10 to 250 µHz", "kepler"), ("With TESS noise, Tmag 8 to 10", "kepler, TESS noise")):
        stars = giants[giants["sample"] == sample]
        groups |= {title: stars[~stars.held_out], f"{title}, held out": stars[stars.held_out]}
    groups["With TESS faults and dilution, Tmag 6 to 12"] = giants[giants["sample"] == "kepler, TESS faults"]
    groups["With simulated eclipses of 0.8 to 15%"] = giants[giants["sample"] == "kepler, eclipsed"]
    for low, high in ((5, 10), (250, 400), (400, 600), (600, 4200)):
        groups[f"{low} to {high} µHz"] = kepler[kepler.numax_true.between(low, high, inclusive="right")]
    return _table(groups, _accuracy)


def _simulated(results: pd.DataFrame) -> str:
    stars = results[results["sample"] == "oscillating"]
    groups = {
        f"{low} to {high} µHz, {length}": stars[stars.numax_true.between(low, high) & (stars.length == length)]
        for low, high in pairwise(NUMAX_EDGES_UHZ)
        for length in LENGTHS[:2]
    }
    groups[f"All, {LENGTHS[2]}"] = stars[stars.length == LENGTHS[2]]
    groups["All, with the modes taken out"] = results[results["sample"] == "granulation"]
    return _table(groups, _accuracy)


def _false_alarms(results: pd.DataFrame) -> str:
    real = results[results["sample"].isin(REAL)]
    groups = {
        "Real quiet stars": real[real.label == "quiet"],
        "Real rotators": real[real.label == "rotation"],
        "Real binaries": real[real.label == "eclipsing"],
        "Real classical pulsators": real[real.label.isin(PULSATORS)],
        "All four": real[~real.label.isin(["solar_like", "lpv"])],
        "Real Kepler dwarfs above 600 µHz": real[(real["sample"] == "kepler") & (real.numax_true > 600)],
    }
    modeless = results[results.has_modes.eq(False)]
    for sample, title in (
        ("granulation", "granulation"),
        ("white noise", "white noise"),
        ("impostor", "other classes"),
    ):
        for length, stars in modeless[modeless["sample"] == sample].groupby("length", sort=False):
            groups[f"Simulated {title}, {length}"] = stars

    def shares(stars: pd.DataFrame) -> dict[str, str]:
        parts = {"Detected": stars[~stars.held_out], "Detected, held out": stars[stars.held_out]}
        return {key: f"{p.detected.sum()} of {len(p):,} ({p.detected.mean():.1%})" for key, p in parts.items()}

    return _table(groups, shares)


def _surprises(results: pd.DataFrame) -> str:
    stars = results[results["sample"].isin(REAL) & results.detected & (results.label != "solar_like")]
    rows = [
        (s.star_id, s.label, _number(s.teff, ".0f"), f"{s.numax:.1f}", f"{s.false_alarm:.0e}")
        for s in stars.sort_values("false_alarm").itertuples()
    ]
    return _lines(("Star", "Label", "Teff", "numax", "False alarm"), rows)


def _tess(results: pd.DataFrame) -> str:
    stars = results[(results["sample"] == "tess_2min") & (results.numax_true > 0)].sort_values("numax_true")
    stars = stars.assign(offset=stars.numax / stars.numax_true - 1)
    rows = [
        (
            s.star_id + " (held out)" * s.held_out,
            f"{s.numax_true:.1f}",
            f"{s.numax:.1f} ± {s.numax_err:.1f}" if s.numax > 0 else "",
            _number(s.offset, "+.1%"),
            s.oscillations,
        )
        for s in stars.itertuples()
    ]
    offsets = stars.offset[stars.numax_true < 250]
    summary = f"The giants' median offset is {offsets.median():+.1%}, or {offsets.abs().median():.1%} without its sign."
    return _lines(("Star", "Published", "Ours", "Offset", "Verdict"), rows) + "\n\n" + summary


def _accuracy(stars: pd.DataFrame) -> dict[str, str]:
    measured = stars.dropna(subset="numax")
    offset = measured.numax / measured.numax_true - 1
    return {
        "Stars": f"{len(stars):,}",
        "Detected": f"{stars.detected.mean():.1%}",
        "Empty": f"{stars.numax.isna().mean():.1%}",
        "Off by 20%": f"{(offset.abs() > 0.2).sum() / len(stars):.1%}",
        "Bias": _number(offset.median(), "+.1%"),
        "Scatter": _number(_scatter(offset), ".1%"),
        "Within 1σ": _number(((measured.numax - measured.numax_true).abs() < measured.numax_err).mean(), ".0%"),
        "log g scatter": _number(_scatter(measured.logg - measured.logg_true), ".3f"),
    }


def _scatter(values: pd.Series) -> float:
    values = values.dropna()
    return 1.4826 * (values - values.median()).abs().median()


def _number(value: float, form: str) -> str:
    return format(value, form) if np.isfinite(value) else ""


def _table(groups: Mapping[str, pd.DataFrame], summarise: Callable[[pd.DataFrame], dict[str, str]]) -> str:
    summaries = {title: summarise(stars) for title, stars in groups.items()}
    columns = next(iter(summaries.values()))
    return _lines(("", *columns), [(title, *summary.values()) for title, summary in summaries.items()])


def _lines(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = list(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))

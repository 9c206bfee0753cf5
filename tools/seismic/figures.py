"""Tables of how well the detector does, on stars and sectors to which nothing was fitted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from fliperclass import signal, simulation
from fliperclass.seismology.detection import detect
from fliperclass.seismology.detection.calibration import shipped
from fliperclass.simulation.chance import log_uniform
from fliperclass.simulation.instrument.filters import Flattening, draw_flattening, draw_smoothing
from fliperclass.training.hosts import BRIGHT_GMAG, FAINT_GMAG, in_host, in_white_noise
from fliperclass.training.splits import generator_of
from seismic import cases, treatments
from seismic.sky import RealStar, Sky, is_never_fitted
from seismic.treatments import with_flux

SEED = 2  # the fit's cases have another
HOSTS_A_GIANT = 4
SIMULATED = {"one sector": 1000, "2 to 13 sectors": 200, "one long spectrum": 100}  # of each kind
MISPLACED = 0.2
PULSATORS = ("delta_scuti", "gamma_dor", "rr_lyrae", "cepheid", "spb", "sdbv")
NUMAX_EDGES_UHZ = (2.5, 5, 10, 50, 200, 400, 1500, 4200)


def results_of(sky: Sky, fold: int) -> pd.DataFrame:
    """A row for each trial: its star, its sample, the true numax, and the detector's answer."""
    rows = []
    for star_id, sample, numax, segments in _trials(sky, fold):
        if segments:
            found = detect(segments)
            rows.append((star_id, sample, numax, *found[:8]))
    results = pd.DataFrame(rows, columns=["star_id", "sample", "truth", *found._fields[:8]])
    detected, offset = results.oscillations == "detected", results.numax / results.truth - 1
    return results.assign(detected=detected, offset=offset, found=detected & (offset.abs() < MISPLACED))


def _trials(sky: Sky, fold: int) -> Iterator[tuple[str, str, float, list[signal.Segment]]]:
    for star in sky.stars:
        if is_never_fitted(star):
            yield star.star_id, "named", star.numax, cases.segments_of(star.curves)
        elif star.fold == fold:
            for sample, curves in _copies(sky, star):
                yield star.star_id, sample, star.numax, cases.segments_of(curves)
    for host in sky.hosts_of(fold):
        rng = generator_of(host.star_id, SEED)
        white = with_flux(host.curve, log_uniform(rng, 20, 1500) * rng.standard_normal(len(host.curve.time_d)))
        copies = {"smoothed noise": draw_smoothing(rng)(white)}
        if host.gmag >= FAINT_GMAG:
            copies |= {"host": host.curve, "halved host": with_flux(host.curve, host.curve.flux_ppm / 2)}
            copies["flattened host"] = with_flux(host.curve, host.flattened_ppm)
        for sample, curve in copies.items():
            yield host.star_id, sample, np.nan, cases.segments_of([curve])
    for kind in cases.SIMULATED:
        for length, count in SIMULATED.items():
            for number in range(count):
                case = cases.simulated_case(sky, f"scored {kind}, {length}, {number}", fold, kind, length)
                yield case.star_id, f"simulated {case.kind}, {length}", case.numax, case.segments


def _copies(sky: Sky, star: RealStar) -> Iterator[tuple[str, list[Any]]]:
    rng, curve = generator_of(star.star_id, SEED), star.curves[0]
    if star.group in ("kepler_long", "tess_raw_rotators"):
        yield star.group, star.curves
    else:
        yield "pulsator" if star.label in PULSATORS else star.label, star.curves
    if star.group == "kepler" and star.label != "solar_like":
        yield "other in a host", [in_host(curve, sky.draw_host(rng, star.fold, faintest=BRIGHT_GMAG - 1))]
    if not star.is_kepler_giant:
        return
    for _ in range(HOSTS_A_GIANT):
        host = sky.draw_host(rng, star.fold, faintest=BRIGHT_GMAG - 1)
        for name, size in (("full", 1.0), ("half", 0.5)):
            yield f"host, {name}", [in_host(curve, host, size)]
            yield f"white, {name}", [in_white_noise(curve, host, size, rng)]
        modeless = treatments.without_modes(curve, star.numax, shipped().relations, rng)
        if modeless is not None:
            yield "modeless", [modeless]
            yield "modeless in a host", [in_host(modeless, host, 0.5)]
        yield "flattened", [draw_flattening(rng)(curve)]
    how = simulation.Observation(tmag=rng.uniform(8, 10))
    yield "TESS noise", [simulation.as_seen_by_tess(curve, how, rng).curve]
    yield "two-day filter", [Flattening("savgol", 2.0)(curve)]
    yield "diluted", [treatments.diluted(curve, rng)]
    yield "second giant", [cases.treated(sky, curve, "second giant", star.fold, rng)[0]]
    for name, second in treatments.SECOND_SIGNALS.items():
        yield name, [with_flux(curve, curve.flux_ppm + second(curve, rng))]


def markdown(results: pd.DataFrame) -> str:
    samples = defaultdict(lambda: results[:0], iter(results.groupby("sample")))
    sections = {
        "Kepler's oscillators": _accuracy(_kepler_groups(samples)),
        "Kepler's giants in real uncorrected TESS curves": _in_hosts(samples),
        "Giants with a second signal": _second_signals(samples),
        "False detections": _false_detections(samples),
        "Dwarfs, subgiants, and giants from TESS and K2": _named(samples["named"]),
        "Simulated oscillators": _accuracy(_simulated_groups(samples)),
    }
    return "\n\n".join(f"### {title}\n\n{table}" for title, table in sections.items())


def _kepler_groups(samples: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    stars, filtered = samples["solar_like"], samples["two-day filter"]
    return {
        "Giants of 10 to 250 µHz, 27 days": stars[stars.truth.between(10, 250)],
        "With TESS's noise at magnitudes 8 to 10": samples["TESS noise"],
        "Diluted to 3 to 60%, with noise": samples["diluted"],
        "Flattened, with windows of 0.1 to 5 days": samples["flattened"],
        "Above 30 µHz, flattened with a window of two days": filtered[filtered.truth > 30],
        "Giants over three to four years": samples["kepler_long"],
        "Giants under 10 µHz": stars[stars.truth < 10],
        "Stars of 250 to 400 µHz": stars[stars.truth.between(250, 400, inclusive="right")],
        "Stars above 400 µHz, in long cadence": stars[stars.truth > 400],
    }


def _simulated_groups(samples: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    one = samples["simulated oscillations, one sector"]
    groups = {f"{a} to {b} µHz, one sector": one[one.truth.between(a, b)] for a, b in pairwise(NUMAX_EDGES_UHZ)}
    return groups | {f"All, {length}": samples[f"simulated oscillations, {length}"] for length in cases.LENGTHS[1:]}


def _accuracy(groups: Mapping[str, pd.DataFrame]) -> str:
    rows = []
    for title, stars in groups.items():
        measured = stars.dropna(subset="numax")
        is_within = (measured.numax - measured.truth).abs() < measured.numax_err
        is_wrong = (measured.offset.abs() > MISPLACED) & (
            (measured.numax - measured.truth).abs() > 2 * measured.numax_err
        )
        scatter = 1.4826 * (measured.offset - measured.offset.median()).abs().median()
        shares = (
            stars.detected.mean(),
            (stars.numax_source == "granulation").mean(),
            is_wrong.sum() / max(len(stars), 1),
        )
        spread = _number(measured.offset.median(), "+.1%"), _number(scatter, ".1%"), _number(is_within.mean(), ".0%")
        rows.append((title, f"{len(stars):,}", *(_number(share, ".1%") for share in shares), *spread))
    return _lines(("", "Trials", "Detected", "From granulation", "Wrong", "Bias", "Scatter", "Within 1σ"), rows)


def _in_hosts(samples: Mapping[str, pd.DataFrame]) -> str:
    rows = []
    for title, name in (("As they are", "full"), ("At half size", "half")):
        real, white = samples[f"host, {name}"], samples[f"white, {name}"]
        shares = white.found.mean(), real.found.mean(), real.found.mean() / white.found.mean()
        misplaced = 1 - real.found.sum() / real.detected.sum()
        rows.append((title, f"{len(real):,}", *(f"{share:.1%}" for share in (*shares, misplaced))))
    return _lines(
        ("Hosts", "Trials", "Found in white noise", "Found in the host", "Ratio", "Misplaced detections"), rows
    )


def _second_signals(samples: Mapping[str, pd.DataFrame]) -> str:
    alone = samples["solar_like"][samples["solar_like"].detected & samples["solar_like"].truth.between(10, 250)]
    rows = []
    for name in (*treatments.SECOND_SIGNALS, "second giant"):
        stars = samples[name][samples[name].star_id.isin(alone.star_id)]
        rows.append((name[0].upper() + name[1:], stars))
    table = [
        (title, f"{len(s):,}", *(f"{share.mean():.1%}" for share in (s.detected, s.found, s.second_numax > 0)))
        for title, s in (("Nothing", alone), *rows)
    ]
    return _lines(("Added", "Giants", "Detected", "Found", "Two envelopes"), table)


def _false_detections(samples: Mapping[str, pd.DataFrame]) -> str:
    real = {"quiet": "Quiet stars", "rotation": "Rotators", "eclipsing": "Binaries", "pulsator": "Classical pulsators"}
    groups = {title: samples[name] for name, title in real.items()}
    groups["All four"] = pd.concat(groups.values())
    titles = {
        "tess_raw_rotators": "Rotators in uncorrected TESS photometry",
        "other in a host": "Kepler's rotators, binaries and pulsators in bright hosts",
        "host": "Hosts of G 13 and fainter",
        "halved host": "The same at half size",
        "flattened host": "The same as their publishers flattened them",
        "smoothed noise": "Smoothed or interpolated white noise",
        "modeless": "Kepler's giants with their modes taken out",
        "modeless in a host": "The same in bright hosts at half size",
    }
    for kind, name in (("granulation", "granulation"), ("other", "stars of other classes")):
        titles |= {f"simulated {kind}, {length}": f"Simulated {name}, {length}" for length in cases.LENGTHS}
    groups |= {title: samples[name] for name, title in titles.items()}
    rows = [
        (
            title,
            f"{len(s):,}",
            f"{s.detected.sum()} ({s.detected.mean():.1%})",
            f"{(s.numax_source == 'granulation').mean():.1%}",
        )
        for title, s in groups.items()
        if len(s)
    ]
    return _lines(("", "Trials", "Detected", "numax from granulation"), rows)


def _named(stars: pd.DataFrame) -> str:
    stars = stars.dropna(subset="truth").sort_values("truth")
    giants, others = stars[stars.truth < 250], stars[stars.truth >= 250]
    rows = [
        (
            s.star_id,
            f"{s.truth:.0f}",
            f"{s.numax:.0f} ± {s.numax_err:.0f}" if s.numax > 0 else "",
            _number(s.offset, "+.1%"),
            f"{s.false_alarm:.1g}",
            f"`{s.oscillations}`",
        )
        for s in others.itertuples()
    ]
    summary = (
        f"The mean offset of those that are detected is {others.offset[others.detected].mean():+.1%}. "
        f"Of {len(giants)} giants in 2-minute TESS data and in K2, {giants.found.sum()} are found. The median offset "
        f"is {giants.offset.median():+.1%}, or {giants.offset.abs().median():.1%} without its sign."
    )
    return _lines(("Star", "Published", "Measured", "Offset", "False alarm", "Verdict"), rows) + "\n\n" + summary


def _number(value: float, form: str) -> str:
    return format(value, form) if np.isfinite(value) else ""


def _lines(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))

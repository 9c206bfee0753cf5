"""The panels in time: the light curve with what cleaning removed, and the folded curve."""

from collections.abc import Sequence
from itertools import compress
from math import ceil

import numpy as np

from fliperclass.lightcurve import LightCurve
from fliperclass.outputs.plots.axes import extremes, fixed_ticks, measured, round_ticks
from fliperclass.outputs.plots.panel import Panel
from fliperclass.outputs.plots.style import ALERT, FAINT, GUIDE, INK
from fliperclass.signal import Segment
from fliperclass.units import Floats, Integers

MOST_POINTS = 8_000
LONGEST_GAP_D, CLOSED_GAP_D = 15.0, 3.0  # a longer gap is drawn this short
PHASE_BINS = 20, 150  # the fewest and the most
MOST_DRIFT = 0.05  # cycles by which the error of a period may shift the points of a fold
KEPLER_ZERO_D = 2454833.0 - 2457000.0


class Timeline:
    """Places times on an axis from which long gaps are cut."""

    def __init__(self, time_d: Floats, mission: str = "") -> None:
        time_d = np.sort(time_d)
        steps = np.diff(time_d)
        gaps = np.flatnonzero(steps > LONGEST_GAP_D)
        self.origin_d, self.name = 0.0, "Time"
        if abs(time_d[0]) > 1e4:
            self.origin_d = 1000 * (time_d[0] // 1000)
            self.name = f"Time {'−' if self.origin_d > 0 else '+'} {abs(self.origin_d):.0f}"
        elif mission in ("Kepler", "K2") and KEPLER_ZERO_D <= time_d[0] < -1:  # read into TESS's system
            self.origin_d, self.name = KEPLER_ZERO_D, "BJD − 2454833"
        self.ends_d = time_d[[0, -1]]
        self.starts_d = time_d[np.r_[0, gaps + 1]]
        self.shifts_d = self.origin_d + np.r_[0, np.cumsum(steps[gaps] - CLOSED_GAP_D)]

    def __call__(self, time_d: Floats) -> Floats:
        return time_d - self.shifts_d[np.searchsorted(self.starts_d, time_d, side="right") - 1]

    def label(self, axes: Panel) -> None:
        axes.set_xlabel(f"{self.name} (days)" + ("; long gaps are closed up" if len(self.starts_d) > 1 else ""))
        if len(self.starts_d) == 1:
            round_ticks(axes.xaxis, 8)
            return
        places = self(self.starts_d)
        axes.vlines(places[1:] - CLOSED_GAP_D / 2, 0, 1, transform=axes.get_xaxis_transform(), color=FAINT, lw=0.6)
        low, high = axes.get_xlim()
        ticks: dict[float, str] = {}
        for start_d, place, end in zip(self.starts_d, places, [*places[1:] - CLOSED_GAP_D, high], strict=True):
            step_d = 10 * ceil((high - low) / 120)
            for day in np.arange(
                5 * ceil((start_d - self.origin_d) / 5), start_d - self.origin_d + end - place, step_d
            ):
                at = place + day - (start_d - self.origin_d)
                if not ticks or at - max(ticks) > (high - low) / 14:
                    ticks[at] = f"{day:.0f}"
        fixed_ticks(axes.xaxis, ticks)


def draw_light_curve(axes: Panel, curves: Sequence[LightCurve], segments: Sequence[Segment]) -> None:
    timeline = Timeline(np.concatenate([curve.time_d for curve in curves]), curves[0].meta.mission)
    cleaned = [(part.curve, part.detrended_ppm) for part in segments if part.curve and part.detrended_ppm is not None]
    time_d = np.concatenate([curve.time_d for curve, _ in cleaned])
    flux_ppm = np.concatenate([curve.flux_ppm for curve, _ in cleaned])
    unit_ppm = _label_flux(axes, flux_ppm)
    shown = thinned(flux_ppm)
    _dots(axes, timeline(time_d[shown]), flux_ppm[shown] / unit_ppm, INK)

    trends = [_trend(curve, detrended_ppm) for curve, detrended_ppm in cleaned]
    trend_d, trend_ppm = np.concatenate(trends, axis=1)
    axes.plot(timeline(trend_d), trend_ppm / unit_ppm, color=GUIDE, lw=1.2, label="slow trend")
    key = [("— slow trend", GUIDE)]

    removed_d, removed_ppm = removed_points(curves, time_d)
    low, high = _limits(flux_ppm, removed_ppm)
    if len(removed_d):
        shown = thinned(removed_ppm)
        at_edge = np.clip(removed_ppm[shown], low, high) / unit_ppm  # wild points would flatten the rest
        label = f"{len(removed_d):,} point{'s' * (len(removed_d) > 1)} removed"
        size = 3 if len(removed_d) < 200 else 2
        axes.plot(timeline(removed_d[shown]), at_edge, "x", label=label, ms=size, mew=0.6, color=ALERT, rasterized=True)
        key.append((f"× {label}", ALERT))
    axes.set_ylim((low - 0.04 * (high - low)) / unit_ppm, (high + 0.04 * (high - low)) / unit_ppm)
    first, last = timeline(timeline.ends_d)
    axes.set_xlim(first - 0.01 * (last - first), last + 0.01 * (last - first))
    timeline.label(axes)
    axes.head("Light curve", key)


def draw_fold(axes: Panel, segments: Sequence[Segment], period_d: float, error_d: float, colour: str) -> None:
    """Phase zero is at the lowest light. Only the segments over which the period keeps its phase are folded."""
    timed = [(part.curve, part.detrended_ppm) for part in segments if part.curve and part.detrended_ppm is not None]
    middles_d = np.array([curve.time_d[[0, -1]].mean() for curve, _ in timed])
    reach_d = MOST_DRIFT * period_d**2 / error_d if error_d > 0 else 0.0
    near = max(abs(middles_d - middles_d[:, None]) <= reach_d, key=np.sum)
    time_d, whole_ppm, detrended_ppm = np.concatenate(
        [(curve.time_d, curve.flux_ppm, flux) for curve, flux in compress(timed, near)], axis=1
    )
    phase = (time_d - time_d[0]) / period_d % 1
    bins = (phase * np.clip(len(phase) // 20, *PHASE_BINS)).astype(int)
    place = np.cumsum(np.bincount(bins) > 0)[bins] - 1  # among the bins that hold points

    def binned(values: Floats) -> Floats:
        return np.bincount(place, values) / np.bincount(place)

    # The trend can hold part of a strong, slow signal, which then folds better with it left in.
    flux_ppm = min(detrended_ppm, whole_ppm, key=lambda flux: np.std(flux - binned(flux)[place]))
    unit_ppm, centres, means = _label_flux(axes, flux_ppm), binned(phase), binned(flux_ppm)
    zero = centres[means.argmin()]
    shown = thinned(flux_ppm, MOST_POINTS // 2)
    _dots(axes, *_repeated(phase[shown] - zero, flux_ppm[shown] / unit_ppm), colour)
    axes.plot(*_repeated(centres - zero, means / unit_ppm), color=INK, lw=0.9)
    axes.set_xlim(-0.25, 1.25)
    axes.set_xlabel("Phase" if near.all() else f"Phase ({near.sum()} of {len(timed)} segments)")
    fixed_ticks(axes.xaxis, {0: "0", 0.5: "0.5", 1: "1"})
    scale, unit = (1, "d") if period_d > 0.03 else (1440, "min")
    axes.head(f"P = {measured(scale * period_d, scale * error_d)} {unit}")


def removed_points(curves: Sequence[LightCurve], kept_time_d: Floats) -> tuple[Floats, Floats]:
    time_d = np.concatenate([curve.time_d for curve in curves])
    removed = ~np.isin(time_d, kept_time_d)
    return time_d[removed], np.concatenate([curve.flux_ppm for curve in curves])[removed]


def thinned(flux: Floats, most: int = MOST_POINTS) -> Integers:
    """The places of about `most` points: a fair sample, and the extremes that show eclipses and flares."""
    if len(flux) <= most:
        return np.arange(len(flux))
    sample = np.random.default_rng(0).integers(len(flux), size=most)  # an even stride would beat with a period
    return np.union1d(sample, extremes(flux, np.linspace(0, len(flux), most // 40, endpoint=False, dtype=np.int64)))


def _trend(curve: LightCurve, detrended_ppm: Floats) -> Floats:
    """Times and values of the trend, with a break at the end."""
    taken = np.linspace(0, len(detrended_ppm) - 1, 100, dtype=int)
    time_d, trend_ppm = curve.time_d[taken], curve.flux_ppm[taken] - detrended_ppm[taken]
    gaps = np.flatnonzero(np.diff(time_d, append=np.inf) > 1.0) + 1
    return np.array([np.insert(time_d, gaps, time_d[gaps - 1]), np.insert(trend_ppm, gaps, np.nan)])


def _limits(kept_ppm: Floats, removed_ppm: Floats) -> tuple[float, float]:
    low, high = kept_ppm.min(), kept_ppm.max()
    room = 0.4 * (high - low)
    return max(removed_ppm.min(initial=low), low - room), min(removed_ppm.max(initial=high), high + room)


def _repeated(phase: Floats, values: Floats) -> tuple[Floats, Floats]:
    phase, values = np.concatenate([phase % 1 + turn for turn in (-1, 0, 1)]), np.tile(values, 3)
    order = np.argsort(phase)
    order = order[abs(phase[order] - 0.5) < 0.8]
    return phase[order], values[order]


def _label_flux(axes: Panel, flux_ppm: Floats) -> float:
    """Choose a unit that keeps the ticks short, and give its size in ppm."""
    reach_ppm = abs(flux_ppm).max()
    unit, size_ppm = ("ppm", 1.0) if reach_ppm < 2500 else ("ppt", 1e3) if reach_ppm < 5e4 else ("%", 1e4)
    axes.set_ylabel(f"Flux ({unit})")
    round_ticks(axes.yaxis)
    return size_ppm


def _dots(axes: Panel, x: Floats, y: Floats, colour: str) -> None:
    size, alpha = (1.7, 0.85) if len(x) < 3000 else (1.3, 0.6)
    axes.plot(x, y, "o", ms=size, mew=0, color=colour, alpha=alpha, rasterized=True)

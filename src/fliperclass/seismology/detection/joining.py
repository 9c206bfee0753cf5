"""Transforming consecutive sectors together, which resolves the narrow humps of the largest giants."""

from collections.abc import Sequence

import numpy as np

from fliperclass.lightcurve import LightCurve
from fliperclass.signal import Segment, segment

LONGEST_GAP_D = 6.0
LONGEST_RUN_D = 100.0  # resolves a hump at 2 µHz; below that, detrending has taken it


def joined(segments: Sequence[Segment]) -> list[Segment]:
    """One segment for each run of segments that follow each other at one cadence."""
    timed = sorted((s for s in segments if s.curve is not None), key=lambda s: _curve(s).time_d[0])
    runs: list[list[Segment]] = []
    for following in timed:
        if runs and _continues(runs[-1], following):
            runs[-1].append(following)
        else:
            runs.append([following])
    alone = [s for s in segments if s.curve is None]
    return alone + [run[0] if len(run) == 1 else segment(_stitched(run)) for run in runs]


def _curve(piece: Segment) -> LightCurve:
    assert piece.curve is not None
    return piece.curve


def _continues(run: list[Segment], following: Segment) -> bool:
    time_d = _curve(following).time_d
    return (
        0 < time_d[0] - _curve(run[-1]).time_d[-1] < LONGEST_GAP_D
        and time_d[-1] - _curve(run[0]).time_d[0] < LONGEST_RUN_D
        and abs(following.calm.cadence_s / run[0].calm.cadence_s - 1) < 0.01
    )


def _stitched(run: list[Segment]) -> LightCurve:
    curves = [_curve(piece) for piece in run]
    time_d, flux_ppm = np.concatenate([c.time_d for c in curves]), np.concatenate([c.flux_ppm for c in curves])
    return LightCurve.from_ppm(time_d, flux_ppm, curves[0].meta)

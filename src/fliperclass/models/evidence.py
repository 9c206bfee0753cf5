"""Adding up what the survey model says of each of a star's segments."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fliperclass.features import FEATURES
from fliperclass.models.rules import Grouping
from fliperclass.units import Floats

# How likely a segment is to look some way when the star is of another class.
_ANYTHING = 0.03  # any segment can be ruined, so none has a veto
_UNKNOWN = 0.7  # a segment that makes no sense says little
_QUIET = 0.3  # a weak signal shows in some sectors and not in others
_QUIET_AT_SLOW_CADENCE = 0.8  # a fast signal cannot show in a segment of slower cadence than the star's best
_NO_ECLIPSE = 0.3  # a wide binary does not eclipse in every sector
_FAST_CLASSES = ("solar_like", "delta_scuti", "roap", "sdbv")
_MOST_WITNESSES = 2.0  # segments share their star's oddities, so any number of others count as no more than this
_PLAIN_ECLIPSE, _DEEP_PPM = 0.9, 10_000.0  # its probability and depth; two such segments outvote any others


def combined(by_segment: Floats, vectors: Floats, grouping: Grouping, classes: Sequence[str]) -> Floats:
    """From (segments, classes) to (stars, classes). A star with one segment keeps its probabilities."""
    if len(grouping.first) == len(by_segment):
        return by_segment
    names = np.array(classes)
    stars = _weighed(by_segment, 10 ** vectors[:, FEATURES.column["cadence"]], grouping, names)
    deep = vectors[:, FEATURES.column["dips_depth"]] > np.log10(1 + _DEEP_PPM / 100)
    plain = deep & (by_segment[:, names == "eclipsing"].sum(axis=1) > _PLAIN_ECLIPSE)
    count = np.bincount(grouping.star, plain)[:, None]
    eclipsed = np.add.reduceat(by_segment * plain[:, None], grouping.first) / np.maximum(count, 1)
    return np.where(count >= 2, eclipsed, stars)


def _weighed(by_segment: Floats, cadence_s: Floats, grouping: Grouping, names: NDArray[np.str_]) -> Floats:
    quiet = by_segment[:, names == "quiet"].sum(axis=1, keepdims=True)
    unknown = by_segment[:, names == "unknown"].sum(axis=1, keepdims=True)
    slower = cadence_s > 2 * np.minimum.reduceat(cadence_s, grouping.first)[grouping.star]
    missed = np.where(slower[:, None] & np.isin(names, _FAST_CLASSES), _QUIET_AT_SLOW_CADENCE, _QUIET)
    excuse = _UNKNOWN * unknown + missed * quiet * (names != "quiet")
    excuse = np.where(names == "eclipsing", _UNKNOWN * unknown + _NO_ECLIPSE * (1 - unknown - by_segment), excuse)
    likelihood = by_segment + excuse * (names != "unknown") + _ANYTHING
    others = np.bincount(grouping.star)[:, None] - 1.0
    others /= 1 + others / _MOST_WITNESSES
    evidence = others * grouping.mean(np.log(likelihood))
    mean = grouping.mean(by_segment)
    prior = np.where(names == "unknown", mean**3, mean)  # a star is unknown only if nearly all its segments are
    weighed = prior * np.exp(evidence - evidence.max(axis=1, keepdims=True)) + 1e-300
    return np.where(others > 0, weighed / weighed.sum(axis=1, keepdims=True), mean)

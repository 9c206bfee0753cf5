"""The survey model: networks on all the features, with an answer for what they have never seen."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from math import isnan
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.errors import UsageError
from fliperclass.features import FEATURES, Features
from fliperclass.features.fliper import FLIPER_NAMES, log_fliper
from fliperclass.features.vector import SurveyFeatures
from fliperclass.models.constraints import constrained
from fliperclass.models.evidence import combined
from fliperclass.models.model import Description, Model, Prediction, Star
from fliperclass.models.network import Networks, distance_from_clusters
from fliperclass.models.rules import Grouping, draw_generator, draw_teff
from fliperclass.models.scaling import Scaling
from fliperclass.models.screen import PREFIX, Screen
from fliperclass.units import Floats, Singles

REPLAY_STEPS = 25  # replay samples are stored as bytes, in 25ths of a standard deviation
_SHORTER_THAN_TRAINING = 3.0  # answers hold for a segment up to this many times shorter than any in training
_MARKS = FEATURES.columns(["erased", "high_pass", "low_pass"])
_HYBRID_CLASSES = ("delta_scuti", "gamma_dor", "beta_cephei", "spb")


@dataclass(slots=True)
class Memory:
    """What a model keeps of its training set, as standardised inputs."""

    centres: Singles  # of clusters of the model's features: what lies outside all of them is unfamiliar
    radii: Singles
    anchors: NDArray[np.int8]  # the replay samples, on which further training must keep today's answers


@dataclass
class SurveyModel(Model):
    method: ClassVar[str] = "survey"
    reads_raw_flux: ClassVar[bool] = True
    description: Description
    scaling: Scaling
    networks: Networks
    memory: Memory
    screen: Screen | None = None

    @classmethod
    def from_arrays(cls, description: Description, arrays: dict[str, NDArray[Any]]) -> Self:
        if missing := [name for name in description.features if name not in FEATURES.column]:
            raise UsageError(f"the model reads features that this version does not measure, such as {missing[0]!r}")
        parts: list[Any] = [kind(*(arrays[f.name] for f in fields(kind))) for kind in (Networks, Memory)]
        networks, memory = parts
        scaling = Scaling(FEATURES.columns(description.features), arrays["centre"], arrays["scale"])
        count = len(description.features)
        catalogue = 1 + len(description.extra_columns)
        shapes = {
            "centre": (count + catalogue,),
            "scale": (count + catalogue,),
            "centres": (memory.radii.size, count),
            "radii": (memory.radii.size,),
            "anchors": (*memory.anchors.shape[:1], count + 2 * catalogue),
        }
        for name, array in arrays.items():
            right_type = array.dtype == (np.int8 if name == "anchors" else np.float32) and array.ndim > 0
            if not right_type or array.shape != shapes.get(name, array.shape) or not np.isfinite(array).all():
                raise ValueError(f"{name!r} has the wrong type, shape or values")
        if "unknown" not in description.classes or scaling.scale.min() <= 0:
            raise ValueError("it lacks the class 'unknown' or a scale")
        networks.check(count + 2 * catalogue, len(description.classes))
        screened = PREFIX + "features" in arrays
        screen = Screen.from_arrays(description.features, description.classes, arrays) if screened else None
        return cls(description, scaling, networks, memory, screen)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        parts, scaling = (self.networks, self.memory), {"centre": self.scaling.centre, "scale": self.scaling.scale}
        arrays = scaling | {field.name: getattr(part, field.name) for part in parts for field in fields(part)}
        return arrays | (self.screen.to_arrays(self.scaling) if self.screen else {})

    def predict(
        self, stars: Sequence[Star], teff_k: Floats, extra: Floats | None = None, false_alarm: Floats | None = None
    ) -> Prediction:
        classes, extra = self.description.classes, self._extra(extra, len(stars))
        if not stars:
            return Prediction(np.empty((0, len(classes))), [])
        grouping, segments = Grouping.of(stars), [segment for star in stars for segment in star]
        segment_teff_k = teff_k[grouping.star] if self.uses_teff else np.full(len(segments), np.nan)
        vectors, by_segment = self._screened(segments, segment_teff_k, extra[grouping.star])
        false_alarm = np.full(len(segments), np.nan) if false_alarm is None else false_alarm[grouping.star]
        by_segment = constrained(by_segment, classes, vectors, segment_teff_k, false_alarm)
        probabilities = combined(by_segment, vectors, grouping, classes)
        names = [classes[best] for best in probabilities.argmax(axis=1).tolist()]
        disagreements = grouping.segments_disagree(by_segment, probabilities).tolist()
        marks, weights = vectors[:, _MARKS].tolist(), grouping.weight.tolist()
        flags = self._missing_inputs(teff_k, extra)
        for star, first, name, disagree, raised in zip(
            stars, grouping.first.tolist(), names, disagreements, flags, strict=True
        ):
            own = slice(first, first + len(star))
            raised += _flags(star, name, marks[own], weights[own]) + ["segments_disagree"] * disagree
        return Prediction(probabilities, flags)

    def _missing_inputs(self, teff_k: Floats, extra: Floats) -> list[list[str]]:
        flags = [["no_teff"] * (self.uses_teff and isnan(each)) for each in teff_k.tolist()]
        for name, values in zip(self.description.extra_columns, extra.T.tolist(), strict=True):
            for raised, value in zip(flags, values, strict=True):
                raised += [f"no_{name}"] * isnan(value)
        return flags

    def by_segment(self, vectors: NDArray[Any], teff_k: Floats, extra: Floats, false_alarm: float = np.nan) -> Floats:
        """The probabilities of each segment taken alone, from all its features."""
        teff_k = teff_k if self.uses_teff else teff_k * np.nan
        by_shape = self._by_shape(vectors, teff_k, extra)
        return constrained(by_shape, self.description.classes, vectors, teff_k, np.full(len(vectors), false_alarm))

    def _screened(self, segments: Sequence[Features], teff_k: Floats, extra: Floats) -> tuple[Floats, Floats]:
        """The features that were needed, and `_by_shape` of each segment unless the screen has settled it."""
        if self.screen is None:
            vectors = vectors_of(segments)
            return vectors, self._by_shape(vectors, teff_k, extra)
        vectors = np.array([_survey(segment).outline for segment in segments])
        probabilities, settled = self.screen.answer(vectors, teff_k, self.description.classes.index("quiet"))
        if len(others := np.flatnonzero(~settled)):
            vectors[others] = vectors_of([segments[other] for other in others.tolist()])
            probabilities[others] = self._by_shape(vectors[others], teff_k[others], extra[others])
        return vectors, probabilities

    def _by_shape(self, vectors: NDArray[Any], teff_k: Floats, extra: Floats) -> Floats:
        """The networks' answer, less what goes to `unknown` because the segment is unlike any in training."""
        standard = self.scaling.standard(vectors, teff_k, extra)
        probabilities = self.networks.probabilities(standard)
        # Doubt begins at a cluster's radius, and is complete a quarter further out.
        doubt = 4 * (distance_from_clusters(standard, self.memory.centres, self.memory.radii) - 1)
        doubt[vectors[:, FEATURES.column["span"]] < self._shortest_log_span] = 1
        for row in np.flatnonzero(doubt > 0).tolist():
            lost = probabilities[row] * min(doubt[row], 1)
            probabilities[row] -= lost
            probabilities[row, self.description.classes.index("unknown")] += lost.sum()
        return probabilities

    @cached_property
    def _shortest_log_span(self) -> float:
        span = self.description.features.index("span")
        standard = self.memory.anchors[:, span].min(initial=0) / REPLAY_STEPS
        return self.scaling.centre[span] + self.scaling.scale[span] * standard - np.log10(_SHORTER_THAN_TRAINING)

    def stability(
        self,
        star: Star,
        teff_k: float,
        teff_err_k: float,
        extra: Floats | None,
        draws: int,
        false_alarm: float = np.nan,
    ) -> float:
        """Draws the FliPer values and Teff, as the paper does. The first row is the star as measured."""
        rng, grouping = draw_generator(), Grouping.of([star] * (draws + 1))
        teffs = np.append(teff_k, draw_teff(teff_k, teff_err_k, draws, rng))
        vectors = np.tile(vectors_of(star), (draws + 1, 1))
        for s, fliper in enumerate(segment.fliper for segment in star):
            power = fliper.values + fliper.noise + fliper.errors * rng.standard_normal((draws, 4))
            drawn = np.vectorize(log_fliper, otypes=[float])(power, fliper.floor)
            vectors[len(star) + s :: len(star), FEATURES.columns(FLIPER_NAMES)] = drawn
        extras = self._extra(extra, 1).repeat(len(vectors), axis=0)
        by_segment = self.by_segment(vectors, teffs[grouping.star], extras, false_alarm)
        best = combined(by_segment, vectors, grouping, self.description.classes).argmax(axis=1)
        return float(np.mean(best[1:] == best[0]))

    def explain(self, star: Star, teff_k: float, extra: Floats | None = None, false_alarm: float = np.nan) -> list[str]:
        """Each group of inputs is swapped for that of stars of other classes; the most missed groups weigh most."""
        teffs, extra = np.array([teff_k if self.uses_teff else np.nan]), self._extra(extra, 1)
        answer = self.predict([star], teffs, extra, np.array([false_alarm])).probabilities.argmax()
        vectors = vectors_of(star)
        rows = self.scaling.standard(vectors, teffs.repeat(len(star)), extra.repeat(len(star), axis=0))
        row = rows[self.networks.probabilities(rows)[:, answer].argmax()]
        others = self.replay_samples()[:200]
        others = others[self.networks.probabilities(others).argmax(axis=1) != answer][:12]
        catalogue = [f"Teff ({teff_k:,.0f} K)", *self.description.extra_columns]
        words = np.array([*(FEATURES.meanings[name] for name in self.description.features), *catalogue, *catalogue])
        missing = [name for name, known in zip(catalogue, row[-len(catalogue) :], strict=True) if not known]
        groups = [name for name in dict.fromkeys(words.tolist()) if name and name not in missing]
        if not len(others):
            return []
        swapped = np.vstack([np.where(words == group, others, row) for group in groups])
        doubts = 1 - self.networks.probabilities(swapped)[:, answer].reshape(len(groups), -1)
        return [groups[g] for g in np.argsort(-np.log(doubts + 1e-12).mean(axis=1), kind="stable")[:3]]

    def replay_samples(self) -> Singles:
        return np.divide(self.memory.anchors, REPLAY_STEPS, dtype=np.float32)

    @property
    def uses_teff(self) -> bool:
        return bool(self.description.training.get("uses_teff", True))


def _flags(star: Star, name: str, marks: list[list[float]], weights: list[float]) -> list[str]:
    """From each segment's `_MARKS`, and its share of the observed time."""
    hybrid = erased = filtered = 0.0
    for segment, (erasure, high_pass, low_pass), weight in zip(star, marks, weights, strict=True):
        hybrid += weight * (name in _HYBRID_CLASSES and _survey(segment).hybrid)
        erased, filtered = erased + weight * (erasure > 0), filtered + high_pass + low_pass
    is_unfamiliar = name == "unknown" and erased < 0.5 and not filtered
    return ["hybrid"] * (hybrid >= 0.5) + ["unfamiliar"] * is_unfamiliar + ["signal_erased"] * (erased >= 0.5)


def vectors_of(segments: Sequence[Features]) -> Floats:
    return np.array([_survey(segment).vector for segment in segments])


def _survey(segment: Features) -> SurveyFeatures:
    assert segment.survey is not None
    return segment.survey

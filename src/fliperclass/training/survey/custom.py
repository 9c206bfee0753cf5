"""The survey method on a user's own stars: from nothing, or on top of an existing model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import ceil, nan
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fliperclass.errors import InputError, UsageError
from fliperclass.evaluation.scores import in_class_order, score
from fliperclass.features import FEATURES
from fliperclass.lightcurve import LightCurve
from fliperclass.models.model import Description
from fliperclass.models.rules import answers
from fliperclass.models.survey import SurveyModel
from fliperclass.signal import segment
from fliperclass.training.labelled import LabelledStar, check_extra_columns
from fliperclass.training.pieces import measured_stars, random_segment
from fliperclass.training.splits import generator_of, held_out, plane
from fliperclass.training.survey.descent import HIDDEN, ensemble, fresh_layers, trained
from fliperclass.training.survey.epochs import epoch_of, learnt, scaling_of
from fliperclass.training.survey.handling import draw_days, lookalike, measured, noisier, vector_of
from fliperclass.training.survey.memory import MOST_REPLAYED, memory_of
from fliperclass.training.survey.replay import extended
from fliperclass.training.survey.rows import Augmented, Rows
from fliperclass.training.survey.simulated import nonsense_sample
from fliperclass.version import __version__

_SAMPLES_PER_STAR = 8
_NONSENSE_SAMPLES, _NONSENSE_WEIGHT = 400, 0.04
_MEMBERS, _EPOCHS = 3, 12
_FEWEST_ROWS_PER_EPOCH = 2000
_INPUT_NOISE = 0.7  # standard deviations; with less, a few stars are learnt by heart
_TEMPERATURES = (1.0, 1.3, 1.7, 2.2)
_FEWEST_TO_CALIBRATE = 30


def train_survey(
    stars: Iterable[LabelledStar],
    *,
    extra_columns: Sequence[str] = (),
    use_teff: bool = True,
    base: SurveyModel | None = None,
    seed: int = 0,
    jobs: int | None = 1,
) -> SurveyModel:
    """A model of all the stars, with the held-out scores of a twin that was trained on 80% of them."""
    if base and base.description.extra_columns != list(extra_columns):
        columns = ", ".join(base.description.extra_columns) or "none"
        raise UsageError(f"a model keeps the extra columns of its base, which are: {columns}")
    seen = measured_stars(partial(_augmented, seed), stars, jobs)
    labels = [star.label for star in seen]
    classes = in_class_order([*labels, "unknown", *(base.description.classes if base else ())])
    if len(classes) < 3:
        raise UsageError(f"training needs stars of at least two classes, and all of these are {labels[0]}")
    plain = Rows.of([star.plain for star in seen], classes)
    check_extra_columns(extra_columns, plain.extra)
    counts = Counter(labels)
    use_teff &= base.uses_teff if base else bool(np.isfinite(plain.teff_k).any())
    training = {"stars": {name: counts[name] for name in classes if counts[name]}, "uses_teff": use_teff, "seed": seed}
    points = plane(labels, plain.teff_k, plain.fp07, seed)
    if base:
        training["base"], points = base.description.name, points | base.description.plane
    features = [*(base.description.features if base else learnt(FEATURES))]
    description = Description("survey-custom", __version__, classes, features, [*extra_columns], training, {}, points)

    def fit(chosen: Sequence[_Seen]) -> SurveyModel:
        rows = Rows.of([sample for star in chosen for sample in (star.plain, *star.others)], classes)
        rows.teff_k[:] = rows.teff_k if use_teff else nan
        rng = np.random.default_rng(seed)
        return extended(base, rows, description, rng) if base else _from_nothing(rows, description, rng)

    test, temperature = held_out(labels, seed), 1.0
    if test.any():
        twin, tried = fit([star for star, out in zip(seen, test, strict=True) if not out]), plain[test]
        for key, teff_k in {"held_out": tried.teff_k, "held_out_without_teff": tried.teff_k * nan}.items():
            if use_teff or key == "held_out":
                given = answers(twin.by_segment(tried.vectors, teff_k, tried.extra), classes).class_name
                description.scores[key] = score(np.array(labels)[test].tolist(), given)
        if len(tried) >= _FEWEST_TO_CALIBRATE and not base:  # corrections are no fair sample
            temperature = min(_TEMPERATURES, key=lambda t: _surprise(_tempered(twin, t), tried))
    return _tempered(fit(seen), temperature)


def _tempered(model: SurveyModel, temperature: float) -> SurveyModel:
    """The same answers, less sure."""
    networks = model.networks
    cooler = replace(networks, weights_3=networks.weights_3 / temperature, biases_3=networks.biases_3 / temperature)
    return replace(model, networks=cooler)


def _surprise(model: SurveyModel, rows: Rows) -> float:
    right = (model.by_segment(rows.vectors, rows.teff_k, rows.extra) * rows.chances).sum(axis=1)
    return float(-np.log(right + 1e-6).mean())


class _Seen(NamedTuple):
    label: str
    plain: Augmented
    others: list[Augmented]


def _augmented(seed: int, star: LabelledStar) -> _Seen:
    """The changes are mild, since we cannot know at what point a user's class stops showing."""
    rng, vector = generator_of(star.star_id, seed), vector_of(random_segment(star, seed))
    plain, others = Augmented(vector, {star.label: 1.0}, star.teff, star.star_id, 2.0, star.extra.tolist()), []
    for k in rng.integers(len(star.data), size=_SAMPLES_PER_STAR - 1):
        if isinstance(curve := star.data[k], LightCurve):
            with suppress(InputError):
                piece = segment(noisier(lookalike(curve, rng, max(draw_days(rng), 14)), rng))
                others.append(plain._replace(vector=measured(piece, rng), weight=1.0))
    return _Seen(star.label, plain if others else plain._replace(weight=_SAMPLES_PER_STAR + 1.0), others)


def _from_nothing(own: Rows, description: Description, rng: Generator) -> SurveyModel:
    classes, scaling = description.classes, scaling_of(own, description.features)
    nonsense = Rows.of([nonsense_sample(rng) for _ in range(_NONSENSE_SAMPLES)], classes)
    alike = rng.integers(len(own), size=len(nonsense))  # a catalogue must not tell nonsense from stars
    nonsense.teff_k, nonsense.extra = own.teff_k[alike], own.extra[alike]
    nonsense.weight[:] = _NONSENSE_WEIGHT * own.weight.sum() / len(nonsense)
    size = max(len(own), _FEWEST_ROWS_PER_EPOCH)
    epoch = epoch_of(Rows.joined([own, nonsense]), scaling, classes, size, _INPUT_NOISE)
    sizes = (len(description.features) + 2 * (1 + own.extra.shape[1]), *HIDDEN, len(classes))
    members = [trained(fresh_layers(sizes, rng), epoch, _EPOCHS, 2e-3, rng) for _ in range(_MEMBERS)]
    sample = epoch_of(own, scaling, classes, min(ceil(1.5 * len(own)), 5 * MOST_REPLAYED))(rng)[0]
    return SurveyModel(description, scaling, ensemble(members), memory_of(sample, len(description.features), rng))

"""The paper's classifier: a random forest on the logarithms of four FliPer values and Teff."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.errors import UsageError
from fliperclass.models.forest import Forest
from fliperclass.models.model import Description, Model, Prediction, Star
from fliperclass.models.rules import Grouping, draw_generator, draw_teff
from fliperclass.results.columns import FLIPER_COLUMNS
from fliperclass.units import Floats, Mask

TEFF = len(FLIPER_COLUMNS)  # columns of a row of inputs: the FliPer values, Teff, then any extra columns
FLOOR_PPM2_UHZ = 1e-3  # far below any photon noise; smaller and negative values all mean "no power"
_LARGEST = float(np.finfo(np.float32).max) / 4


class Variant(NamedTuple):
    """The optional inputs that one forest reads. A star goes to the forest that reads just what it has."""

    teff: bool
    extra: bool

    @property
    def name(self) -> str:
        return "fliper" + "+teff" * self.teff + "+extra" * self.extra

    def columns(self, n_extra: int) -> list[int]:
        return [*range(TEFF + self.teff), *range(TEFF + 1, TEFF + 1 + n_extra * self.extra)]


def variants(use_teff: bool, use_extra: bool) -> list[Variant]:
    """The forests of a model, the one with most inputs first."""
    return [Variant(t, e) for t in (True, False) for e in (True, False) if t <= use_teff and e <= use_extra]


def feature_names(use_teff: bool, extra_columns: Sequence[str]) -> list[str]:
    return [*FLIPER_COLUMNS, *["teff"] * use_teff, *extra_columns]


def inputs_of(fliper: Floats, teff_k: Floats, extra: Floats) -> Floats:
    """Rows as the forests read them. What is unknown stays NaN."""
    power = np.log10(np.fmax(fliper, FLOOR_PPM2_UHZ))
    log_teff = np.log10(np.where(teff_k > 0, teff_k, np.nan))
    return np.clip(np.column_stack([power, log_teff, extra]), -_LARGEST, _LARGEST)


class PaperModel(Model):
    method = "paper"
    reads_raw_flux = False

    def __init__(self, description: Description, forests: dict[Variant, Forest]) -> None:
        self.description, self.forests = description, forests
        self._use_teff = any(variant.teff for variant in forests)
        self._n_extra = len(description.extra_columns)

    @classmethod
    def from_arrays(cls, description: Description, arrays: dict[str, NDArray[Any]]) -> Self:
        extra, use_teff = description.extra_columns, "teff" in description.features
        expected = feature_names(use_teff, extra)
        if description.features != expected:
            raise UsageError(
                f"the model reads the features {', '.join(description.features)}, but this version of fliperclass "
                f"gives the paper's method {', '.join(expected)}"
            )
        forests = {
            variant: Forest.from_arrays(
                arrays, variant.name, len(variant.columns(len(extra))), len(description.classes)
            )
            for variant in variants(use_teff, bool(extra))
        }
        return cls(description, forests)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {k: a for variant, forest in self.forests.items() for k, a in forest.to_arrays(variant.name).items()}

    def probabilities(self, rows: Floats) -> Floats:
        """Class probabilities of rows made by `inputs_of`."""
        has_teff, has_extra = self._known(rows)
        result = np.empty((len(rows), len(self.description.classes)))
        for variant, forest in self.forests.items():
            chosen = (has_teff == variant.teff) & (has_extra == variant.extra)
            if chosen.any():
                result[chosen] = forest.predict(rows[chosen][:, variant.columns(self._n_extra)])
        return result

    def predict(
        self, stars: Sequence[Star], teff_k: Floats, extra: Floats | None = None, false_alarm: Floats | None = None
    ) -> Prediction:
        if not stars:
            return Prediction(np.empty((0, len(self.description.classes))), [])
        grouping = Grouping.of(stars)
        rows = self._rows(stars, grouping, teff_k, extra)
        by_segment = self.probabilities(rows)
        by_star = grouping.mean(by_segment)
        names = [*(f"no_{name}" for name in ("teff", *self.description.extra_columns)), "segments_disagree"]
        raised = np.column_stack(
            [np.isnan(rows[grouping.first, TEFF:]), grouping.segments_disagree(by_segment, by_star)]
        )
        flags: list[list[str]] = [[] for _ in stars]
        for star, flag in np.argwhere(raised).tolist():
            flags[star].append(names[flag])
        return Prediction(by_star, flags)

    def drawn_probabilities(
        self, star: Star, teff_k: float, teff_err_k: float, extra: Floats | None, draws: int, rng: np.random.Generator
    ) -> Floats:
        """The Monte Carlo of section 5.2: (draws, classes). A star's segments share each drawn Teff."""
        teff = draw_teff(teff_k, teff_err_k, draws, rng)
        extras = np.repeat(self._extra(extra, 1), draws, axis=0)
        total = np.zeros((draws, len(self.description.classes)))
        for segment, weight in zip(star, Grouping.of([star]).weight, strict=True):
            values = segment.fliper.values + segment.fliper.errors * rng.standard_normal((draws, TEFF))
            total += weight * self.probabilities(inputs_of(values, teff, extras))
        return total

    def stability(
        self,
        star: Star,
        teff_k: float,
        teff_err_k: float,
        extra: Floats | None,
        draws: int,
        false_alarm: float = np.nan,
    ) -> float:
        answer = self.predict([star], np.array([teff_k]), extra).probabilities.argmax()
        drawn = self.drawn_probabilities(star, teff_k, teff_err_k, extra, draws, draw_generator())
        return float(np.mean(drawn.argmax(axis=1) == answer))

    def explain(self, star: Star, teff_k: float, extra: Floats | None = None, false_alarm: float = np.nan) -> list[str]:
        """An input weighs as much as the class's probability falls when that input alone takes other stars' values."""
        grouping = Grouping.of([star])
        rows = self._rows([star], grouping, np.array([teff_k]), extra)
        variant = Variant(*(bool(known[0]) for known in self._known(rows)))
        before = grouping.mean(self.probabilities(rows))[0]
        falls = {}
        for position, column in enumerate(variant.columns(self._n_extra)):
            others = self.forests[variant].typical_values(position, count=25)
            if len(others):
                changed = np.tile(rows, (len(others), 1))
                changed[:, column] = np.repeat(others, len(rows))
                after = self.probabilities(changed)[:, before.argmax()].reshape(len(others), -1) @ grouping.weight
                falls[column] = before.max() - after.mean()
        strongest = sorted(falls, key=lambda column: -falls[column])[:3]
        words = self._in_words(teff_k, rows)
        return [words[column] for column in strongest if column == strongest[0] or falls[column] > 0]

    def _in_words(self, teff_k: float, rows: Floats) -> list[str]:
        has_power = (rows[:, :TEFF] > np.log10(FLOOR_PPM2_UHZ)).any(axis=0)
        power = [
            f"{'the power' if found else 'the lack of power'} above {start:g} µHz"
            for start, found in zip(FLIPER_COLUMNS.values(), has_power, strict=True)
        ]
        extra = zip(self.description.extra_columns, rows[0, TEFF + 1 :], strict=True)
        return [*power, f"Teff ({teff_k:,.0f} K)", *(f"{name} ({value:.4g})" for name, value in extra)]

    def _rows(self, stars: Sequence[Star], grouping: Grouping, teff_k: Floats, extra: Floats | None) -> Floats:
        fliper = np.array([segment.fliper.values for star in stars for segment in star])
        return inputs_of(fliper, teff_k[grouping.star], self._extra(extra, len(stars))[grouping.star])

    def _known(self, rows: Floats) -> tuple[Mask, Mask]:
        """Which rows have a Teff, and which have every extra column, as far as this model reads them."""
        known = ~np.isnan(rows)
        return known[:, TEFF] & self._use_teff, np.all(known[:, TEFF + 1 :], axis=1) & (self._n_extra > 0)

"""Which stars get plots, and which the table holds when there are too many for a browser."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fliperclass.errors import UsageError
from fliperclass.results.columns import classes_in
from fliperclass.star_ids import PREFIXES, canonical_id
from fliperclass.units import Integers

ORDERS = {"uncertain": "least certain", "confident": "most certain", "random": "randomly drawn"}
FAILURES_LISTED = 1000  # in a table that is cut, before the stars outside the selection


@dataclass(frozen=True, slots=True)
class Selection:
    """The stars to vet. Named stars always belong; the others must meet every condition that is given."""

    plots: int
    rows: int
    order: str
    classes: Sequence[str]
    flags: Sequence[str]
    detected: bool
    stars: Sequence[str]

    def __post_init__(self) -> None:
        if self.order not in ORDERS:
            raise UsageError(f"the order must be one of {', '.join(ORDERS)}, not {self.order!r}")
        if self.plots < 0 or self.rows < 1:
            raise UsageError("plots must be at least 0, and rows at least 1")

    def choose(self, table: pd.DataFrame) -> tuple[Integers, Integers]:
        """The positions in `table` of the stars to plot and of the stars to list, most wanted first."""
        ok = (table["status"] == "ok").to_numpy()
        ranked = np.argsort(self._ranks(table), kind="stable")
        named = self._named(table)
        selected = ranked[(ok & ~named & self._passes(table))[ranked]]
        plotted = np.concatenate([np.flatnonzero(named & ok), selected[: self.plots]])
        failures = np.flatnonzero(~ok)[:FAILURES_LISTED]
        listed = pd.unique(np.concatenate([plotted, np.flatnonzero(named), failures, selected, ranked]))
        return plotted, listed[: max(self.rows, len(plotted))]

    def describe(self, table: pd.DataFrame, plotted: Integers, listed: Integers, missing: int = 0) -> str:
        """The selection in words, for the page and the terminal. `missing` of its plots could not be drawn."""
        named = int(self._named(table)[plotted].sum())
        others = len(plotted) - named
        conditions = [
            *([f"of class {' or '.join(self.classes)}"] if self.classes else []),
            *([f"flagged {' or '.join(self.flags)}"] if self.flags else []),
            *(["with oscillations detected"] if self.detected else []),
        ]
        groups = [
            *([f"the {others:,} {ORDERS[self.order]} {_stars(others)} {', '.join(conditions)}".strip()] * (others > 0)),
            *([f"{named:,} named {_stars(named)}"] * (named > 0)),
        ]
        chosen = " and ".join(groups) or "no star"
        if len(plotted) and len(plotted) == (table["status"] == "ok").sum():
            chosen = "every classified star"
        words = f"Plots were made for {chosen}."
        if missing:
            words = f"Plots were asked for {chosen}; {len(plotted) - missing or 'none'} could be drawn."
        if len(listed) < len(table):
            words += (
                f" The overview covers all {len(table):,} stars; the table holds {len(listed):,},"
                f" with the selection and then the {ORDERS[self.order]} first."
            )
        return words

    def _ranks(self, table: pd.DataFrame) -> np.ndarray:
        probability = table["probability"].to_numpy(float)
        if self.order == "random":
            return np.where(np.isnan(probability), np.nan, np.random.default_rng(0).random(len(table)))
        return probability if self.order == "uncertain" else -probability

    def _passes(self, table: pd.DataFrame) -> np.ndarray:
        passes = np.ones(len(table), bool)
        if self.classes:
            _require("class", self.classes, model_classes(table))
            passes &= table["class_name"].isin(self.classes).to_numpy()
        if self.flags:
            words = {text: set(text.split(";")) for text in table["flags"].unique() if text}
            _require("flag", self.flags, sorted(set().union(*words.values())))
            passes &= table["flags"].isin([text for text in words if words[text] & set(self.flags)]).to_numpy()
        if self.detected:
            passes &= (table["oscillations"] == "detected").to_numpy()
        return passes

    def _named(self, table: pd.DataFrame) -> np.ndarray:
        return table["star_id"].isin([_id_of(name, table["star_id"]) for name in self.stars]).to_numpy()


def _id_of(name: str, star_ids: pd.Series) -> str:
    """The table's id for a star's name in any spelling, or for a number that one catalogue alone has."""
    canonical = canonical_id(name)
    numbered = [f"{catalogue} {canonical.lstrip('0')}" for catalogue in PREFIXES] if canonical.isdecimal() else []
    for spellings in ([name], [canonical], numbered):
        found = sorted(set(star_ids[star_ids.isin(spellings)]))
        if len(found) > 1:
            raise UsageError(f"the star {name!r} could be {' or '.join(found)}: give its catalogue too")
        if found:
            return str(found[0])
    raise UsageError(f"the results have no star {name!r}")


def model_classes(table: pd.DataFrame) -> list[str]:
    """Every class that the table gives a probability or an answer for."""
    names = [*classes_in(table.columns), *table["class_name"].unique(), *table["second_class"].unique()]
    return [name for name in dict.fromkeys(names) if name]


def _require(kind: str, asked: Sequence[str], known: list[str]) -> None:
    for name in asked:
        if name not in known:
            raise UsageError(f"the results have no {kind} {name!r}; they have {', '.join(known) or 'none'}")


def _stars(count: int) -> str:
    return "star" if count == 1 else "stars"

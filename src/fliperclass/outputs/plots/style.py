"""The look that all figures share: one colour, marker and title a class, and settings fit for a paper."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib.style

from fliperclass.classes import CLASSES

INK = "#1F2430"
MUTED = "#667085"
FAINT = "#C4C9D2"
RAW = "#A3AAB6"  # data under a smoothed line
GUIDE = "#2F7FD1"
ALERT = "#C62F3E"

TEFF_LABEL = r"$T_\mathrm{eff}$ (K)"
FP07_LABEL = r"$F_\mathrm{p,0.7}$ (ppm²/µHz)"

# Classes that lie close in the Teff-FliPer plane differ in shape, so figures survive a grey print.
_MARKERS = dict(zip(CLASSES, "o^sDvPXD^vPXos", strict=True))

_SETTINGS: dict[str, Any] = {
    "font.size": 9,
    "text.color": INK,
    "mathtext.default": "regular",
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.0,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in [("color", INK), ("labelsize", 8)]},
    **{f"{axis}tick.{kind}.width": 0.6 for axis in "xy" for kind in ("major", "minor")},
}


class Look(NamedTuple):
    title: str
    colour: str
    marker: str


@contextmanager
def styled() -> Iterator[None]:
    """Build and save figures inside this. The user's own settings play no part, and are back afterwards."""
    with matplotlib.style.context(["default", _SETTINGS]):
        yield


def looks(class_names: list[str]) -> dict[str, Look]:
    """How to show each of a model's classes.

    A group, such as `spb/beta_cephei`, looks like its first member. A user's own class takes a colour left free.
    """
    leaders = {name: name.split("/")[0] for name in class_names}
    free = cycle([name for name in CLASSES if name not in leaders.values()] or CLASSES)
    found = {}
    for name, leader in leaders.items():
        if leader in CLASSES:
            found[name] = Look(class_title(name), CLASSES[leader].colour, _MARKERS[leader])
        else:
            found[name] = Look(name, CLASSES[next(free)].colour, "*")
    return found


def class_title(name: str) -> str:
    """The name of a class, or of a group of them, as it is printed."""
    return " / ".join(CLASSES[part].title if part in CLASSES else part for part in name.split("/"))


def printable(text: str, longest: int) -> str:
    """Text cut to one line that fits. Draw it with `parse_math=False`."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"

"""Measure how real curves are read when their flux unit is not stated, and write the table in docs/formats.md.

python tools/validate_units.py ../shared/stars
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from pages import rewrite

from fliperclass import InputError, LightCurve, read
from fliperclass.units import Floats

SAMPLE = {"kepler": slice(5, None, 10), "tess_30min": slice(3, None, 6), "tess_2min": slice(None)}
ELECTRONS_AT_TMAG_10 = 15_000.0  # per second; also the level of a star without a magnitude


def spellings(curve: LightCurve) -> dict[str, Floats]:
    ppm = curve.flux_ppm
    level = ELECTRONS_AT_TMAG_10 * 10 ** (0.4 * np.nan_to_num(10 - curve.meta.mag))
    counts = (level * (1 + ppm / 1e6)).astype(np.float32).astype(float)
    scaled = {"ppm": ppm, "Fractions": ppm / 1e6, "ppt": ppm / 1e3, "Per cent": ppm / 1e4}
    return scaled | {"Counts less their median": counts - np.median(counts)}


def outcome(curve: LightCurve, flux: Floats) -> str:
    try:
        scatter_ppm = LightCurve(curve.time_d, flux).flux_ppm.std()
    except InputError:
        return "asked"
    return "right" if abs(scatter_ppm / curve.flux_ppm.std() - 1) < 0.1 else "wrong"


def main(stars: Path) -> None:
    curves = [read(path) for group, some in SAMPLE.items() for path in sorted((stars / group).iterdir())[some]]
    counts = Counter((name, outcome(curve, flux)) for curve in curves for name, flux in spellings(curve).items())
    lines = [f"| {len(curves)} curves written as | Read rightly | Unit asked for | Misread, with `unit_assumed` |"]
    lines += ["|---|---|---|---|"]
    for name in spellings(curves[0]):
        lines.append(f"| {name} | {' | '.join(str(counts[name, kind]) for kind in ('right', 'asked', 'wrong'))} |")
    rewrite("formats.md", "\n".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

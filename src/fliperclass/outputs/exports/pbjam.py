"""The arguments of `pbjam.star` as files, and a script that passes them (checked against PBjam 2.0.4)."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf, isfinite
from pathlib import Path

import numpy as np

from fliperclass.errors import InputError
from fliperclass.outputs.exports.series import Series
from fliperclass.outputs.exports.target import Target

COMMAND = "python run_pbjam.py"
FINEST_UHZ = inf  # its likelihood takes every frequency to be independent

_SCRIPT = '''"""Run PBjam on the stars that are named on the command line, or on all of them."""

import json
import sys
from pathlib import Path

import numpy as np
import pbjam
from pbjam.modeID import modeID

here = Path(__file__).resolve().parent
observations = json.loads((here / "obs.json").read_text())
for name in sys.argv[1:] or observations:
    frequency, power = np.load(here / "spectra" / f"{name}.npy")
    obs = {key: tuple(pair) for key, pair in observations[name].items()}
    star = pbjam.star(name, frequency, power, obs, outpath=str(here / "results"))
    if obs["numax"][0] > 400:
        star.runModeID()
    else:  # PBjam's prior on dipole modes holds no giant, so only degrees 0 and 2 can be identified
        star.modeID = modeID(frequency, power, obs)
        star.modeID.runl20model()
    star.runPeakbag()
    peaks = star.peakbag.result
    np.savez(here / "results" / name / "modes.npz", ell=peaks["ell"], **peaks["summary"])
'''


def names(star_ids: Sequence[str]) -> list[str]:
    """Names that are safe as files on any system, and distinct even where case is ignored."""
    seen: Counter[str] = Counter()
    chosen = []
    for star_id in star_ids:
        name = re.sub(r"[^A-Za-z0-9+-]", "", star_id)[:80].lstrip("-") or "star"
        seen[name.lower()] += 1
        chosen.append(name if seen[name.lower()] == 1 else f"{name}_{seen[name.lower()]}")
    return chosen


def check(target: Target) -> None:
    if not all(map(isfinite, target.numax)):
        raise InputError("PBjam needs a numax and its error, and the data gave none")
    if not isfinite(target.teff[0]):
        raise InputError("PBjam needs a Teff: give one with --catalog")


def write_star(folder: Path, name: str, series: Series) -> None:
    for kind, array in (("spectra", series.spectrum), ("timeseries", series.curve)):
        if array is not None:
            (folder / kind).mkdir(exist_ok=True)
            np.save(folder / kind / f"{name}.npy", array)


def write_index(folder: Path, targets: Mapping[str, Target]) -> None:
    keys = ("numax", "dnu", "teff", "bp_rp")
    obs = {name: {key: getattr(target, key) for key in keys} for name, target in targets.items()}
    (folder / "obs.json").write_text(json.dumps(obs, indent=1, allow_nan=False), encoding="ascii")
    (folder / "run_pbjam.py").write_text(_SCRIPT, encoding="ascii")

"""What a curve shows, given the parts that it was made of. A signal that is drowned must not be a label."""

from collections.abc import Collection, Iterator
from math import inf, log

import numpy as np

from fliperclass.signal.passband import Passband
from fliperclass.signal.sampling import cadence_d, grid_places
from fliperclass.signal.segment import UNFILTERED
from fliperclass.signal.systematics import without_drifts
from fliperclass.signal.transform import grid_size
from fliperclass.simulation import Observed
from fliperclass.training.survey.rows import Chances
from fliperclass.units import SECONDS_PER_DAY, Floats

# Evidence, in nats, at which a signal begins to show and at which it is plain. For one peak, it is about its height
# over the background. Broad power needs more, because systematics make broad power too.
_PEAKS_SHOW, _BROAD_POWER_SHOWS = (10.0, 26.0), (15.0, 45.0)
# No slow signal counts that the instrument could have made: its residuals rise over the white noise below this
# frequency, and even the brightest stars have this much power at 1 µHz, falling as its square.
_RED_KNEE_UHZ, _SLOW_FLOOR = 6.0, 2000.0
# Most dwarfs that oscillate have a few spots. These outrank granulation only from this rms, as in published labels.
_FEW_SPOTS_PPM = 600.0
ORBIT_DRIFT_UHZ = 0.5  # below this, the drift of an orbit cannot be told from a weaker signal
_BAND_RATIO, _FEWEST_BINS = 1.5, 6
_HARMLESS = ("flares", "transits")  # they neither change a class nor hide one
_OTHER_MODES = {"delta_scuti": "gamma_dor", "gamma_dor": "delta_scuti", "beta_cephei": "spb", "spb": "beta_cephei"}
# A real curve cannot be taken apart, so its class's signal is what lies in these ranges.
_RANGE_UHZ = {"delta_scuti": (45.0, inf), "gamma_dor": (3.0, 60.0), "solar_like": (3.0, inf), "sdbv": (100.0, inf)}


def what_shows(label: str, seen: Observed, kept_time_d: Floats, passband: Passband = UNFILTERED) -> Chances:
    """The chance of each class, in their order of precedence. Empty where something shows that no class names.

    `kept_time_d` are the times that cleaning leaves, and `passband` is that of any filter that the curve goes through.
    """
    judge = _Judge(kept_time_d, cadence_d(kept_time_d) * SECONDS_PER_DAY, seen.noise_ppm, passband)
    kept = np.searchsorted(seen.curve.time_d, kept_time_d)
    parts = {name: part[kept] for name, part in seen.parts.items() if name not in _HARMLESS}
    nothing = np.zeros(len(kept))
    systematics, removed = parts.pop("systematics", nothing), parts.pop("overcorrection", nothing)
    if parts:  # the archive's overcorrection counts against the part that it took most from
        parts[min(parts, key=lambda name: parts[name] @ removed)] += removed
    if parts and systematics is not nothing:
        systematics = _without_drifts(kept_time_d, systematics, parts)
    few_spots = label == "solar_like" and "spots" in parts and parts["spots"].std() < _FEW_SPOTS_PPM
    if few_spots and judge.evidence(parts["granulation"], systematics, white_counts=True) > _BROAD_POWER_SHOWS[1]:
        parts["granulation"] += parts.pop("spots")
    chances: Chances = {}
    left, untried = 1.0, dict(parts)
    for name, names, shows in _candidates(label):
        if signal := [untried.pop(part) for part in names if part in untried]:
            range_uhz = _RANGE_UHZ.get(label, (0.0, inf)) if "real" in names else (0.0, inf)
            chance = _chance(judge.evidence(sum(signal, nothing), sum(untried.values(), systematics), range_uhz), shows)
            chances[name] = chances.get(name, 0.0) + left * chance
            left *= 1 - chance
            if left == 0:
                return chances
    if left > 0.5 and parts and judge.evidence(sum(parts.values(), nothing), systematics) > 3 * _BROAD_POWER_SHOWS[1]:
        return {}
    return chances | {"quiet": left}


def _without_drifts(time_d: Floats, systematics: Floats, parts: dict[str, Floats]) -> Floats:
    """The systematics less each orbit's drift. A part that is weaker than the drift loses its own slow part too."""
    wander = without_drifts(time_d, systematics, ORBIT_DRIFT_UHZ, ORBIT_DRIFT_UHZ)[0]
    drift_ppm = np.std(systematics - wander)
    for name, part in parts.items():
        if part.std() < drift_ppm:
            parts[name] = without_drifts(time_d, part, ORBIT_DRIFT_UHZ, ORBIT_DRIFT_UHZ)[0]
    return wander


def _candidates(label: str) -> Iterator[tuple[str, Collection[str], tuple[float, float]]]:
    """Eclipses come first, then pulsation, then spots, then granulation."""
    yield label, ["real"], _BROAD_POWER_SHOWS if label == "solar_like" else _PEAKS_SHOW
    yield "eclipsing", ["eclipses"], _PEAKS_SHOW
    if label == "lpv":
        yield label, ["pulsation", "oscillations", "granulation"], _BROAD_POWER_SHOWS
    elif label in _OTHER_MODES:
        own, other = ("g_modes", "p_modes") if label in ("gamma_dor", "spb") else ("p_modes", "g_modes")
        yield label, ["pulsation", own], _PEAKS_SHOW
        yield _OTHER_MODES[label], [other], _PEAKS_SHOW
    elif label != "eclipsing":
        yield label, ["pulsation", "p_modes", "g_modes"], _PEAKS_SHOW
    yield "solar_like", ["oscillations"], _BROAD_POWER_SHOWS
    yield "rotation", ["spots", "background"] if label == "rotation" else ["spots"], _PEAKS_SHOW
    yield "solar_like", ["granulation"], _BROAD_POWER_SHOWS


def _chance(evidence: float, shows: tuple[float, float]) -> float:
    return min(log(max(evidence, shows[0]) / shows[0]) / log(shows[1] / shows[0]), 1.0)


class _Judge:
    """Weighs signals at one curve's times against its noise."""

    def __init__(self, time_d: Floats, cadence_s: float, noise_ppm: float, passband: Passband) -> None:
        self._places = grid_places(time_d, cadence_s / SECONDS_PER_DAY)[0].astype(np.int64)
        self._size = grid_size(self._places[-1] + 1)
        self._scale = 2e-6 * cadence_s / len(time_d)
        self._uhz = np.arange(1, self._size // 2 + 1) * 1e6 / (self._size * cadence_s)
        white = 2e-6 * cadence_s * noise_ppm**2
        self._floor = white * (1 + (_RED_KNEE_UHZ / self._uhz) ** 2) + _SLOW_FLOOR / self._uhz**2
        # A filter takes the noise with the signal, but what lies far outside its band is of no more use.
        low, high = (passband.low_uhz / self._uhz) ** 2, (self._uhz / passband.high_uhz) ** 2
        self._passed = 1 / (1 + low * low + high * high) ** 2
        edges = [0]
        while edges[-1] < len(self._uhz) / _BAND_RATIO**1.5:
            edges.append(max(edges[-1] + _FEWEST_BINS, int(edges[-1] * _BAND_RATIO)))
        self._starts, self._widths = np.array(edges), np.diff([*edges, len(self._uhz)])

    def evidence(
        self, signal: Floats, others: Floats, range_uhz: tuple[float, float] = (0.0, inf), white_counts: bool = False
    ) -> float:
        """The Kullback-Leibler divergence of the spectrum with the signal from the spectrum without it."""
        power = self._power(signal) if white_counts else self._less_white(self._power(signal))
        ratio = self._passed * power / (self._floor + self._smooth(self._power(others)))
        ratio = ratio[slice(*np.searchsorted(self._uhz, range_uhz))]
        return float(np.sum(ratio - np.log1p(ratio)))

    def _power(self, flux: Floats) -> Floats:
        series = np.zeros(self._size, np.float32)
        series[self._places] = flux - flux.mean()
        return self._scale * np.abs(np.fft.rfft(series)[1:]).astype(float) ** 2

    def _smooth(self, power: Floats) -> Floats:
        return np.repeat(np.add.reduceat(power, self._starts) / self._widths, self._widths)

    def _less_white(self, power: Floats) -> Floats:
        """A real curve's own noise is no signal; nor is granulation so fast that it looks white."""
        top = power[-len(power) // 4 :]
        own = np.partition(top, len(top) // 2)[len(top) // 2] / log(2)
        peak = power > (log(len(power)) + 2) * own
        margin = 1 + 1.5 / np.sqrt(np.repeat(self._widths, self._widths))
        return np.where(peak, power, np.maximum(self._smooth(np.where(peak, own, power)) - margin * own, 0))

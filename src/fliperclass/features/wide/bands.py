"""Power in narrow bands: the shape of the background, and what short cadence shows above 277 µHz."""

from itertools import pairwise

import numpy as np

from fliperclass.compiled import kernel
from fliperclass.features.wide.inputs import log_ratio, named, soft
from fliperclass.units import Floats

LOW_EDGES_UHZ = np.array([0.3, 1, 2, 3.5, 5.5, 8, 11, 15, 20, 27, 36, 48, 64, 85, 113, 150, 200, 240, 277])
HIGH_EDGES_UHZ = np.array([277.0, 360, 470, 620, 830, 1080, 1400, 1750, 2100, 2500, 3000, 3550, 4166, 6000, 12000])


def _words(low_uhz: float) -> str:
    ranges = ((5.5, "below 5 µHz"), (27, "from 5 to 27 µHz"), (85, "from 27 to 85 µHz"), (277, "from 85 to 277 µHz"))
    return "power " + next((words for end, words in ranges if low_uhz < end), "above 277 µHz")


LOW_INPUTS = {
    f"{kind}_{low:g}_{high:g}": _words(low)
    for low, high in pairwise(LOW_EDGES_UHZ)
    for kind in ("power", "background", "peak")
}
HIGH_INPUTS = {
    f"{kind}_{low:g}_{high:g}": _words(low) for low, high in pairwise(HIGH_EDGES_UHZ) for kind in ("excess", "peak")
} | named(_words(277), ("fast_amplitude", "fast_background", "fast_hump"))


@kernel
def band(psd: Floats, step_uhz: float, low_uhz: float, high_uhz: float) -> Floats:
    return psd[int(low_uhz / step_uhz) + 1 : int(high_uhz / step_uhz) + 1]


@kernel
def levels(power: Floats) -> tuple[float, float, float]:
    """The mean, a mean that peaks hardly move (equal to it for noise), and the highest value."""
    total = roots = highest = 0.0
    for k in range(len(power)):
        total += power[k]
        roots += np.sqrt(np.sqrt(power[k]))
        highest = max(highest, power[k])
    count = max(len(power), 1)
    return total / count, (roots / count / 0.9064) ** 4, highest  # 0.9064 = Γ(5/4)


@kernel
def low_bands(psd: Floats, step_uhz: float, rest: Floats, rest_step_uhz: float, floor: float, out: Floats) -> None:
    """`rest` is the spectrum without its strongest sinusoids. A band that the data do not reach holds zeros."""
    for b in range(len(LOW_EDGES_UHZ) - 1):
        power = band(psd, step_uhz, LOW_EDGES_UHZ[b], LOW_EDGES_UHZ[b + 1])
        remaining = band(rest, rest_step_uhz, LOW_EDGES_UHZ[b], LOW_EDGES_UHZ[b + 1])
        mean, _, highest = levels(power)
        present = len(power) > 0 and len(remaining) > 0
        out[3 * b] = log_ratio(mean + 0.2 * floor, floor) * present
        out[3 * b + 1] = log_ratio(levels(remaining)[0] + 0.2 * floor, floor) * present
        out[3 * b + 2] = log_ratio(highest, mean) * present


@kernel
def high_bands(psd: Floats, step_uhz: float, floor: float, out: Floats) -> None:
    bands = len(HIGH_EDGES_UHZ) - 1
    strongest = background = hump = previous = 0.0
    for b in range(bands):
        power = band(psd, step_uhz, HIGH_EDGES_UHZ[b], HIGH_EDGES_UHZ[b + 1])
        if len(power) < 30:
            out[2 * b] = out[2 * b + 1] = 0.0
            continue
        mean, robust, highest = levels(power)
        chance = np.log(len(power)) + 3  # noise seldom gives a higher peak, in units of its level
        sigmas = (mean / floor - 1) * np.sqrt(len(power))
        out[2 * b] = soft(sigmas / 2)
        out[2 * b + 1] = max(log_ratio(highest, chance * robust), 0.0)
        if highest > (chance + 5) * robust:
            strongest = max(strongest, highest)
        if b < 4:
            background += 0.25 * log_ratio(robust, floor)
        elif previous > 0:
            hump = max(hump, (robust / previous - 1) * np.sqrt(len(power) / 2))
        previous = robust
    out[2 * bands] = np.log10(1 + np.sqrt(2 * strongest * step_uhz))
    out[2 * bands + 1] = background
    out[2 * bands + 2] = soft(hump)

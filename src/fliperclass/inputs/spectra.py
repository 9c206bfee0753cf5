"""Ready-made power spectra. Their level is taken as it stands: no file says how it was normalised."""

import re

import numpy as np

from fliperclass.errors import InputError
from fliperclass.inputs import names
from fliperclass.inputs.choice import Choice
from fliperclass.inputs.ids import file_name
from fliperclass.inputs.options import UHZ_IN, ReadOptions
from fliperclass.inputs.products import KEPSEISMIC_ORIGIN
from fliperclass.inputs.tables.base import Columns, Table
from fliperclass.lightcurve import labels
from fliperclass.lightcurve.fluxes import LEAST_SCATTER_PPM, PPM_IN
from fliperclass.lightcurve.statistics import typical_step
from fliperclass.metadata import Metadata
from fliperclass.missions import CADENCES_S, MISSION_OF, mission_with
from fliperclass.spectrum import Spectrum
from fliperclass.units import UHZ_PER_CYCLE_A_DAY, Floats

NEEDED_UHZ = (1.0, 270.0)  # FliPer's bands run from 0.7 to 277
FEWEST_BINS = 100
_MOST_NEGATIVE = 0.01  # of the bins: a few come of interpolation or of a subtracted fit, and more of logarithms
_LEAST_NOISE = 1e-3  # ppm²/µHz, as from 0.5 ppm in 30 minutes
_NAMED_PSD = re.compile(r"_ps\.|psd|\.pow\b", re.IGNORECASE)  # pySYD and KASOC: µHz and ppm²/µHz by convention


def is_spectrum(table: Table, choice: Choice, columns: Columns, options: ReadOptions, path: str) -> bool:
    """Without names, a spectrum is known by its power: never negative, ragged, and spread over a wide range."""
    role = names.parse(choice.time).role
    if role in ("time", "frequency"):
        return role == "frequency"
    axis, power = columns[choice.time], columns[choice.flux]
    power = power[np.isfinite(power)]
    if (
        len(power) < FEWEST_BINS
        or np.mean(power < 0) > _MOST_NEGATIVE
        or np.nanmin(axis, initial=np.inf) > 0.1 * np.nanmax(axis, initial=0)
    ):
        return False
    if _NAMED_PSD.search(file_name(path)) or options.flux_unit == "psd":
        return True
    positive = power[power > 0]
    if len(positive) < FEWEST_BINS:
        return False
    low, high = np.quantile(positive, [0.05, 0.95])
    return bool(high > 5 * low and typical_step(np.log(positive)) > 0.05)


def spectrum(table: Table, choice: Choice, columns: Columns, options: ReadOptions, meta: Metadata) -> Spectrum:
    frequency, power = (np.asarray(columns[name], np.float64) for name in (choice.time, choice.flux))
    good = np.isfinite(frequency) & np.isfinite(power) & (frequency > 0)
    frequency, first = np.unique(frequency[good], return_index=True)
    power = power[good][first]
    if len(power) < FEWEST_BINS or not power.any():
        raise InputError(f"is a spectrum with {np.count_nonzero(power)} good bins, and {FEWEST_BINS} are needed")
    if np.mean(power < 0) > _MOST_NEGATIVE or power.max() > 1e30:
        raise InputError("is a spectrum with negative or absurd power; it may be damaged, or hold logarithms")

    conventional = _NAMED_PSD.search(file_name(meta.file)) is not None
    unit = names.frequency_unit(table.label(choice.time)) or _frequency_unit(frequency[-1], options, conventional)
    frequency = frequency[power >= 0] * UHZ_IN[unit]
    psd = power[power >= 0] * _density_scale(table.label(choice.flux), unit, options, conventional)
    _check_not_amplitude(psd)
    psd, step_uhz = _on_grid(frequency, psd)
    oversampling = _oversampling(psd)
    psd = _at_possible_level(_up_to_nyquist(psd, step_uhz, oversampling), step_uhz, options)

    meta.product = "KEPSEISMIC spectrum" if table.header.get("ORIGIN") == KEPSEISMIC_ORIGIN else "spectrum"
    meta.flux_unit = "psd"
    meta.sector = None  # a header names one quarter of the many that went in
    cadence_s = 0.5e6 / ((len(psd) - 1) * step_uhz)
    by_id = MISSION_OF.get(meta.star_id.partition(" ")[0], "")
    meta.mission = meta.mission or by_id or mission_with(cadence_s)
    return Spectrum(psd, step_uhz, cadence_s, UHZ_PER_CYCLE_A_DAY / (step_uhz * oversampling), meta=meta)


def _frequency_unit(highest: float, options: ReadOptions, conventional: bool) -> str:
    """A spectrum that ends at a mission's Nyquist frequency shows its unit."""
    if options.time_unit in UHZ_IN:
        return options.time_unit
    fits = [unit for unit, uhz in UHZ_IN.items() if mission_with(0.5e6 / (highest * uhz), 0.02)]
    if len(fits) == 1:
        return fits[0]
    if conventional and highest >= NEEDED_UHZ[1]:
        return "uHz"
    raise InputError(
        f"is a spectrum up to {highest:.4g} in a unit that it does not state: give --time-unit ({', '.join(UHZ_IN)})"
    )


def _density_scale(label: str, frequency_unit: str, options: ReadOptions, conventional: bool) -> float:
    """To ppm²/µHz."""
    per = names.frequency_unit(label)
    squared = labels.flux_unit(label)
    if per and (squared in PPM_IN or re.search(r"\(1 ?/", label)):
        return PPM_IN[squared or "relative"] ** 2 / UHZ_IN[per]
    if squared or names.parse(label).words & {"amplitude", "amp"}:
        raise InputError(f"is a spectrum of {label}, and only a power density of relative flux (ppm²/µHz) can be used")
    if options.flux_unit == "psd" or (frequency_unit == "uHz" and (conventional or names.parse(label).key == "psd")):
        return 1.0
    raise InputError("is a spectrum whose unit of power is not stated: if that is ppm²/µHz, give --flux-unit psd")


def _at_possible_level(psd: Floats, step_uhz: float, options: ReadOptions) -> Floats:
    """lightkurve gives power in the flux's own unit, so a name such as _PS.txt does not prove that it is in ppm."""
    for ppm in (1.0, PPM_IN.get(options.flux_unit or "", 1.0)):
        if psd.sum() * step_uhz * ppm**2 >= LEAST_SCATTER_PPM**2 and np.median(psd) * ppm**2 >= _LEAST_NOISE:
            return psd * ppm**2
    raise InputError(
        f"is a spectrum whose rms would be {np.sqrt(psd.sum() * step_uhz):.2g} ppm, with less noise than any telescope "
        "has: give the unit of the flux that it was made from with --flux-unit (relative, percent or ppt)"
    )


def _up_to_nyquist(psd: Floats, step_uhz: float, oversampling: int) -> Floats:
    """Past the Nyquist frequency a spectrum only mirrors itself, and its end would suggest a faster cadence."""
    for cadence_s in sorted(CADENCES_S, reverse=True):
        nyquist = 0.5e6 / cadence_s / step_uhz  # in bins
        if nyquist * 1.03 < len(psd) and _mirrors_about(psd, nyquist, oversampling):
            return psd[: round(nyquist) + 1]
    return psd


def _mirrors_about(psd: Floats, centre: float, oversampling: int) -> bool:
    """Whether the bins on the two sides share their level, and their chance ups and downs too."""
    leeway = round(4e-4 * centre) + 2  # the barycentric correction stretches the cadence by up to 1e-4
    width = min(int(centre), len(psd) - int(centre) - leeway, 1000 * oversampling) - leeway - 1
    if width < 30 * oversampling:
        return False
    above = np.log(psd[int(centre) + 1 :][:width] + 1e-300)
    below = np.log(psd[: int(centre) + leeway + 1][::-1][: width + 2 * leeway] + 1e-300)
    if abs(np.median(above) - np.median(below)) > 0.5:
        return False
    ups, downs = (np.sign(side[oversampling:] - side[:-oversampling]) for side in (above, below))
    likeness = np.correlate(downs, ups).max() / len(ups)
    return bool(likeness > max(0.15, 5.5 * np.sqrt(oversampling / len(ups))))


def _neighbour_ratios(psd: Floats, lag: int) -> Floats:
    """Each bin's share of itself and a neighbour: uniform from 0 to 1 for power, whatever the spectrum's slope."""
    top = psd[len(psd) // 2 :]
    total = top[lag:] + top[:-lag]
    return top[lag:][total > 0] / total[total > 0]


def _check_not_amplitude(psd: Floats) -> None:
    """The shares scatter by 0.289 for power, and by 0.190 for its root. Smoothing lowers that too."""
    shares = _neighbour_ratios(psd, min(41, len(psd) // 8))
    if len(shares) > 200 and shares.std() < 0.22:
        raise InputError("is a spectrum too smooth for raw power: it holds amplitudes, or has been smoothed")


def _oversampling(psd: Floats) -> int:
    """How many bins share one independent value. Neighbours correlate as sinc² of their distance."""
    far = _neighbour_ratios(psd, min(41, len(psd) // 8))
    if len(far) < 200 or _neighbour_ratios(psd, 1).var() > 0.88 * far.var():
        return 1
    lags = range(1, 21)
    independence = np.maximum.accumulate([_neighbour_ratios(psd, lag).var() for lag in lags]) / far.var()
    return round(np.interp(0.6, [0, *independence], [0, *lags]) / 0.345)  # found with oversampled white noise


def _on_grid(frequency: Floats, psd: Floats) -> tuple[Floats, float]:
    """Bins move by half a step at most. Those missing take their neighbours' power."""
    steps = np.rint(np.diff(frequency) / np.median(np.diff(frequency)))
    step = float((frequency[-1] - frequency[0]) / steps.sum())
    bins = np.append(0, steps.cumsum())
    if bins[-1] > 1.05 * len(bins) or np.abs((frequency - frequency[0]) / step - bins).max() > 0.5:
        raise InputError("is a spectrum whose frequencies are not evenly spaced")
    if frequency[0] > NEEDED_UHZ[0] + step or frequency[-1] < NEEDED_UHZ[1]:
        raise InputError(
            f"is a spectrum from {frequency[0]:.4g} to {frequency[-1]:.4g} µHz, and FliPer needs 0.7 to 277 µHz"
        )
    bins += max(1, round(frequency[0] / step))
    gridded = np.interp(np.arange(bins[-1] + 1), bins, psd)
    gridded[0] = 0
    return gridded, step

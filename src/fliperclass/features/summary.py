"""The few numbers that stand for one segment: all that a model sees of it."""

from dataclasses import dataclass

from fliperclass.units import Floats


@dataclass(slots=True)
class Fliper:
    """FliPer values from 0.7, 7, 20 and 50 µHz, their errors and the photon noise, in ppm²/µHz."""

    values: Floats
    errors: Floats
    noise: float
    noise_estimated: bool  # signal fills the top of the spectrum, so the noise is from flux errors or magnitude
    noise_dominated: bool  # no band stands clear of the noise
    floor: float = float("nan")  # the level at the top of the spectrum; `noise` itself unless that is estimated


@dataclass(slots=True)
class Features:
    fliper: Fliper
    observed_d: float  # points times cadence: this segment's weight among its star's
    peak_uhz: float
    peak_ppm: float
    wide: Floats | None = None  # the survey model's inputs, if they were asked for
    period_d: float = float("nan")  # at which the curve folds well, if it does; found with the wide inputs
    hybrid: bool = False  # peaks stand among both the gravity and the pressure modes; found likewise

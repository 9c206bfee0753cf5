"""A star before any instrument has seen it."""

from dataclasses import dataclass, field
from math import nan

from fliperclass.simulation.signals import Signal


@dataclass(slots=True)
class SimulatedStar:
    """Amplitudes are those of the TESS band. A truth that does not apply is NaN."""

    teff: float  # K, the true one
    parts: dict[str, Signal] = field(default_factory=dict)
    period_d: float = nan  # of the orbit, the strongest mode or, in a rotator, the rotation
    rotation_d: float = nan
    numax: float = nan  # µHz
    dnu: float = nan  # µHz
    logg: float = nan
    label: str = ""
    subtype: str = ""
    catalog_teff: float = nan  # K, with the errors of a catalogue
    tmag: float = nan  # a magnitude at which such stars are studied

"""A star before any instrument has seen it."""

from dataclasses import dataclass, field
from math import nan

from fliperclass.simulation.signals import Signal

# The parts that give a class its name. A hybrid has g_modes and p_modes where other stars have pulsation.
DEFINING_PARTS = {
    "solar_like": ("oscillations", "granulation"),
    "delta_scuti": ("pulsation", "p_modes"),
    "gamma_dor": ("pulsation", "g_modes"),
    "beta_cephei": ("pulsation", "p_modes"),
    "spb": ("pulsation", "g_modes"),
    "roap": ("pulsation",),
    "sdbv": ("pulsation", "p_modes", "g_modes"),
    "rr_lyrae": ("pulsation",),
    "cepheid": ("pulsation",),
    "lpv": ("pulsation", "oscillations", "granulation"),
    "eclipsing": ("eclipses",),
    "rotation": ("spots",),
    "quiet": (),
}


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

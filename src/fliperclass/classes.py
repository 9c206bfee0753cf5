"""The classes of star: their names, meanings and colours."""

from typing import NamedTuple


class StarClass(NamedTuple):
    title: str
    colour: str
    meaning: str


CLASSES = {
    "solar_like": StarClass("Solar-like", "#E69F00", "granulation or stochastic oscillations are seen"),
    "delta_scuti": StarClass("δ Scuti", "#0072B2", "A-F star with pressure modes of hours or less"),
    "gamma_dor": StarClass("γ Doradus", "#009E73", "F star with gravity modes near a day"),
    "beta_cephei": StarClass("β Cephei", "#332288", "early B star with pressure modes of hours"),
    "spb": StarClass("SPB", "#56B4E9", "slowly pulsating B star, with gravity modes near a day"),
    "roap": StarClass("roAp", "#AA4499", "rapidly oscillating Ap star, with modes of minutes"),
    "sdbv": StarClass("sdBV", "#44AA99", "pulsating hot subdwarf"),
    "rr_lyrae": StarClass("RR Lyrae", "#D55E00", "radial pulsator with a period under a day"),
    "cepheid": StarClass("Cepheid", "#882255", "classical or type II Cepheid"),
    "lpv": StarClass("Long-period variable", "#661100", "cool giant that varies over weeks or more"),
    "eclipsing": StarClass("Eclipsing binary", "#CC79A7", "detached, contact or ellipsoidal binary"),
    "rotation": StarClass("Rotation", "#999933", "spots carried round by rotation"),
    "quiet": StarClass("Quiet", "#999999", "nothing shows beyond noise and the instrument's slow residuals"),
    "unknown": StarClass("Unknown", "#000000", "like nothing in training, or ruled by instrumental faults"),
}

PAPER_CLASSES = tuple(CLASSES)[:10]

# The five groups of the paper's Tables 3 and 4.
KEPLER_GROUPS = ("solar_like", "rr_lyrae/cepheid", "gamma_dor", "delta_scuti/roap/sdbv", "spb/beta_cephei")

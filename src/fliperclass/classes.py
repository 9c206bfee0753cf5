"""The classes of star: their names, meanings and colours."""

from typing import NamedTuple


class StarClass(NamedTuple):
    title: str
    colour: str
    meaning: str


# Any two colours stay apart in red-, green- and blue-blind sight too; figures add a marker a class.
CLASSES = {
    "solar_like": StarClass("Solar-like", "#E69F00", "granulation or stochastic oscillations are seen"),
    "delta_scuti": StarClass("δ Scuti", "#1B69A0", "A-F star with pressure modes of hours or less"),
    "gamma_dor": StarClass("γ Doradus", "#009B6E", "F star with gravity modes near a day"),
    "beta_cephei": StarClass("β Cephei", "#332288", "early B star with pressure modes of hours"),
    "spb": StarClass("SPB", "#4CA7F8", "slowly pulsating B star, with gravity modes near a day"),
    "roap": StarClass("roAp", "#9459F2", "rapidly oscillating Ap star, with modes of minutes"),
    "sdbv": StarClass("sdBV", "#3CD9D2", "pulsating hot subdwarf"),
    "rr_lyrae": StarClass("RR Lyrae", "#D4670F", "radial pulsator with a period under a day"),
    "cepheid": StarClass("Cepheid", "#99235C", "classical or type II Cepheid"),
    "lpv": StarClass("Long-period variable", "#5F2500", "cool giant that varies over weeks or more"),
    "eclipsing": StarClass("Eclipsing binary", "#C57BBA", "detached, contact or ellipsoidal binary"),
    "rotation": StarClass("Rotation", "#4A6227", "spots carried round by rotation"),
    "quiet": StarClass("Quiet", "#A5A5A5", "nothing shows beyond noise and systematics"),
    "unknown": StarClass("Unknown", "#222222", "a variable of no class, or data that cannot tell"),
}

PAPER_CLASSES = tuple(CLASSES)[:10]

# The five groups of the paper's Tables 3 and 4.
KEPLER_GROUPS = ("solar_like", "rr_lyrae/cepheid", "gamma_dor", "delta_scuti/roap/sdbv", "spb/beta_cephei")

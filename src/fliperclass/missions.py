"""Facts about TESS, Kepler and K2."""

BTJD, BKJD = 2457000.0, 2454833.0  # the Julian dates of time zero for TESS, and for Kepler and K2

KEPLER_SHORT_CADENCE_S, KEPLER_LONG_CADENCE_S = 58.85, 1765.5
CADENCES_S = dict.fromkeys((20.0, 120.0, 200.0, 600.0, 1800.0), "TESS")
CADENCES_S |= dict.fromkeys((KEPLER_SHORT_CADENCE_S, KEPLER_LONG_CADENCE_S), "Kepler")

MISSION_OF = {"TIC": "TESS", "KIC": "Kepler", "EPIC": "K2"}  # by catalogue

# The quality bits that lightkurve 2.6 masks by default. Their meanings differ between the missions.
QUALITY_MASKS = {"TESS": 17087, "Kepler": 1130799, "K2": 1130799}


def mission_with(cadence_s: float, tolerance: float = 0.004) -> str:
    """The mission that observes at this cadence, or an empty string."""
    for known, name in CADENCES_S.items():
        if abs(cadence_s / known - 1) < tolerance:
            return name
    return ""

"""Times to days since the TESS epoch."""

import math

from fliperclass.errors import InputError
from fliperclass.missions import BKJD, BTJD, MISSION_OF, mission_with
from fliperclass.units import SECONDS_PER_DAY

DAYS_IN = {"d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86400, "Ms": 1e6 / 86400}
LONGEST_CADENCE_S = 3700.0  # an hour, however it was rounded
KEPLER_YEARS_BKJD = (100.0, 3600.0)


def infer_time_unit(first: float, step: float) -> str:
    """Days, unless the step between points makes sense only in seconds."""
    if math.isnan(step) or mission_with(step * SECONDS_PER_DAY) or (2.3e6 < first < 2.6e6 and step < 10):
        return "d"
    fits = [unit for unit, days in DAYS_IN.items() if mission_with(step * days * SECONDS_PER_DAY)]
    if step * SECONDS_PER_DAY <= LONGEST_CADENCE_S and not fits:
        return "d"
    if fits == ["s"] or 60 < step <= LONGEST_CADENCE_S:
        return "s"
    raise InputError(
        f"has points {step:.4g} apart in a time unit that it does not state: give --time-unit ({', '.join(DAYS_IN)})"
    )


def infer_mission(step_d: float, star_id: str) -> str:
    """The cadence tells the telescope better than the id does: TESS has observed most Kepler stars."""
    by_id = MISSION_OF.get(star_id.partition(" ")[0], "")
    by_cadence = mission_with(step_d * SECONDS_PER_DAY)
    return "K2" if (by_cadence, by_id) == ("Kepler", "K2") else by_cadence or by_id


def days_to_btjd(first_d: float, origin_jd: float | None, mission: str) -> float:
    """What to add to times in days. Those on no known scale, such as days from zero, stay as they are."""
    if 2.3e6 < first_d < 2.6e6:
        return -BTJD
    if origin_jd is not None:
        return origin_jd - BTJD
    if 50_000 < first_d < 70_000:
        return 2400000.0 - BTJD
    if mission in ("Kepler", "K2") and KEPLER_YEARS_BKJD[0] < first_d < KEPLER_YEARS_BKJD[1]:
        return BKJD - BTJD
    return 0.0

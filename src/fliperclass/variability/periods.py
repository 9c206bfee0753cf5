"""Which period a class has."""

from collections.abc import Sequence

from fliperclass.signal.segment import Segment
from fliperclass.variability.orbit import orbital_period
from fliperclass.variability.pulsation import BANDS, Band, pulsation_period
from fliperclass.variability.result import NO_PERIOD, Period
from fliperclass.variability.rotation import rotation_period
from fliperclass.variability.series import in_sequence


def period(segments: Sequence[Segment], class_name: str) -> Period:
    """Measure a star's period once, over all of its sectors.

    Parameters
    ----------
    segments : sequence of Segment
        All of the star's segments.
    class_name : str
        It says which period is meant: the orbit's for `eclipsing`, the rotation's for `rotation`, and the main mode's
        for a pulsator or a group of them, such as `rr_lyrae/cepheid`. Other classes have none.

    Returns
    -------
    Period
        In days. It is NaN where the data do not tell it from its aliases, its half or its double.
    """
    if class_name in ("eclipsing", "rotation"):
        timed = in_sequence(segments)
        return (orbital_period if class_name == "eclipsing" else rotation_period)(timed) if timed else NO_PERIOD
    bands = [BANDS[name] for name in class_name.split("/") if name in BANDS]
    if len(bands) > 1:
        bands = [Band(min(band.lowest for band in bands), max(band.highest for band in bands))]
    return pulsation_period(segments, bands[0]) if bands else NO_PERIOD

"""The first stages of `classify` as calls of their own, on one star in any form that it takes."""

from typing import Any

from fliperclass import signal
from fliperclass.errors import InputError, UsageError
from fliperclass.features import fliper as fliper_values
from fliperclass.features.fliper import Fliper
from fliperclass.inputs import ReadOptions, read_file
from fliperclass.inputs.options import NotALightCurve
from fliperclass.inputs.selection import best_products
from fliperclass.pipeline.sources import Data, sources
from fliperclass.signal.joining import joined_spectrum
from fliperclass.spectrum import Spectrum
from fliperclass.star_ids import is_mission_id


def power_spectrum(source: Any, **read_options: Any) -> Spectrum:
    """The power density of one star's cleaned data, less trends slower than 20 days, at full resolution.

    Parameters
    ----------
    source
        A file, a `LightCurve`, a lightkurve curve or a table, or a collection of them that holds the sectors of one
        star. A single spectrum comes back as it is.
    **read_options
        Those of `read`.

    Returns
    -------
    Spectrum
        In ppm²/µHz. Sectors of one cadence are transformed together. Separate cadences, and seasons that lie far
        apart, are averaged by their length.

    Examples
    --------
    >>> spectrum = fliperclass.power_spectrum(["sector14.fits", "sector15.fits"])  # doctest: +SKIP
    """
    return joined_spectrum(
        [s for data in _one_star(source, ReadOptions(**read_options)) for s in signal.segments(data)]
    )


def fliper(source: Any, **read_options: Any) -> Fliper:
    """The four FliPer values, their errors and the photon noise of a spectrum, or of what `power_spectrum` takes.

    Examples
    --------
    >>> fp07, fp7, fp20, fp50 = fliperclass.fliper("star.fits").values  # in ppm²/µHz  # doctest: +SKIP
    """
    return fliper_values.fliper(power_spectrum(source, **read_options))


def _one_star(inputs: Any, options: ReadOptions) -> list[Data]:
    if isinstance(inputs, Data):
        return [inputs]
    found: dict[str, Data] = {}
    for source in sources(inputs, options):
        if isinstance(source.given, InputError):
            raise source.given
        try:
            data = read_file(source.path, options) if source.given is None else source.given
        except NotALightCurve:
            if source.named:
                raise
            continue
        for other in found.values():
            if _are_two_stars(other, data):
                names = f"{other.meta.star_id} and {data.meta.star_id}"
                raise UsageError(f"one star is needed, and several were given: {names}")
        found[source.path] = data
    if not found:
        raise UsageError("one light curve is needed, and none was given")
    return best_products(list(found.values()))


def _are_two_stars(one: Data, other: Data) -> bool:
    """Names other than a mission's may be those of sectors, unless the curves cover the same time."""
    if one.meta.star_id == other.meta.star_id:
        return False
    if is_mission_id(one.meta.star_id) and is_mission_id(other.meta.star_id):
        return True
    if isinstance(one, Spectrum) or isinstance(other, Spectrum):
        return False
    return bool(one.time_d[0] < other.time_d[-1] and other.time_d[0] < one.time_d[-1])

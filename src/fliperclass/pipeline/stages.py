"""The first stages of `classify` as calls of their own, on one star in any form that it takes."""

from typing import Any

from fliperclass import signal
from fliperclass.errors import InputError
from fliperclass.features import fliper as fliper_values
from fliperclass.features.fliper import Fliper
from fliperclass.inputs import ReadOptions
from fliperclass.pipeline.grouping import one_star
from fliperclass.signal.joining import joined_spectrum
from fliperclass.spectrum import Spectrum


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
    star = one_star(source, ReadOptions(**read_options))
    if star.errors:
        raise InputError("; ".join(star.errors))
    return joined_spectrum([segment for data in star.data for segment in signal.segments(data)])


def fliper(source: Any, **read_options: Any) -> Fliper:
    """The four FliPer values, their errors and the photon noise of a spectrum, or of what `power_spectrum` takes.

    Examples
    --------
    >>> fp07, fp7, fp20, fp50 = fliperclass.fliper("star.fits").values  # in ppm²/µHz  # doctest: +SKIP
    """
    return fliper_values.fliper(power_spectrum(source, **read_options))

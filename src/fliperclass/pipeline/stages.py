"""The first stages of `classify` as calls of their own, on one curve in any form that it takes."""

from itertools import islice
from typing import Any

from fliperclass import signal
from fliperclass.errors import InputError, UsageError
from fliperclass.features import fliper as fliper_values
from fliperclass.features.summary import Fliper
from fliperclass.inputs import ReadOptions, read_file
from fliperclass.pipeline.sources import Data, sources
from fliperclass.spectrum import Spectrum


def power_spectrum(source: Any, **read_options: Any) -> Spectrum:
    """The power density of one cleaned light curve, less trends slower than 20 days, at full resolution.

    `source` is a file, a `LightCurve`, a lightkurve curve or a table; a spectrum comes back as it is. Where the curve
    changes cadence or stops for months, its longest stretch is used. `read_options` are those of `read`.
    """
    data = _only(source, ReadOptions(**read_options))
    return data if isinstance(data, Spectrum) else signal.power_spectrum(data)


def fliper(source: Any, **read_options: Any) -> Fliper:
    """The four FliPer values, their errors and the photon noise of a spectrum, or of what `power_spectrum` takes."""
    return fliper_values.fliper(power_spectrum(source, **read_options))


def _only(inputs: Any, options: ReadOptions) -> Data:
    if isinstance(inputs, Data):
        return inputs
    found = list(islice(sources(inputs, options), 2))
    if len(found) != 1:
        raise UsageError(f"one light curve is needed, and {'several were' if found else 'none was'} given")
    if isinstance(found[0].given, InputError):
        raise found[0].given
    return read_file(found[0].path, options) if found[0].given is None else found[0].given

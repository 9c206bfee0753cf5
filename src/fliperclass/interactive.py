"""`fliperclass.analyse`: one star's analysis, with the plots that a notebook wants."""

import warnings
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from fliperclass.analysis import Analysis
from fliperclass.classes import CLASSES
from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import Catalog, ReadOptions
from fliperclass.known import checked_teff
from fliperclass.lightcurve import LightCurve
from fliperclass.pipeline.grouping import one_star
from fliperclass.pipeline.steps import known_of, problems_of
from fliperclass.seismology.fitted_data import fitted_segments
from fliperclass.signal import Segment
from fliperclass.signal.joining import joined_curve, joined_spectrum
from fliperclass.spectrum import Spectrum
from fliperclass.units import in_unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class StarAnalysis(Analysis):
    """What `analyse` returns: an `Analysis` that can also draw itself."""

    problems: list[str]  # the file and the cause, for each of the star's files that could not be used

    @cached_property
    def class_name(self) -> str:  # type: ignore[override]
        """The class that `classify` gives with the default model, unless `analyse` was told another."""
        from fliperclass.models import load_model
        from fliperclass.pipeline.answers import answers_for

        return answers_for([self], load_model())[0].class_name

    @cached_property
    def seismic_curve(self) -> LightCurve:
        """`curve` as the seismic fit sees it: without systematics, eclipses, flares and coherent signals."""
        return joined_curve(self._fitted)

    @cached_property
    def seismic_spectrum(self) -> Spectrum:
        """Its spectrum, which `seismic.model` describes. In uncorrected data, `spectrum` lies well above it."""
        return joined_spectrum(self._fitted)

    @cached_property
    def _fitted(self) -> list[Segment]:
        return fitted_segments(self.segments, self.seismic.detection)

    def plot(self) -> "Figure":
        """Draw the light curve, and the spectrum with its fitted background and envelope."""
        from fliperclass.outputs.plots.star import analysis_figure

        return analysis_figure(self)

    def plot_echelle(self) -> "Figure":
        """Draw the spectrum folded at Δν. Raises InputError if no Δν was measured."""
        from fliperclass.outputs.plots.echelle import echelle_figure

        return echelle_figure(self)


def analyse(
    source: Any,
    *,
    teff: float | None = None,
    catalog: Any = None,
    numax_range: tuple[float, float] | None = None,
    class_name: str | None = None,
    **read_options: Any,
) -> StarAnalysis:
    """Clean one star's data, and return an object that measures whatever is asked of it.

    Parameters
    ----------
    source : path, light curve, spectrum, or a list of these
        One star, in any form that `classify` takes. It may have several sectors, which need a TIC, KIC or EPIC id
        only if their times overlap.
    teff : float, optional
        The effective temperature in K. It overrides the catalogue and the headers.
    catalog : path or table, optional
        As in `classify`.
    numax_range : (float, float), optional
        The lowest and highest numax to consider, in µHz.
    class_name : str, optional
        The star's class, which decides whether `period` is that of an orbit, a rotation or a pulsation. By default
        it is the one that `classify` gives. Nothing else depends on a class or a model.
    **read_options
        `time_column`, `flux_column`, `flux_unit` and `time_unit`, as in `read`.

    Returns
    -------
    StarAnalysis
        With `curve`, `spectrum`, `seismic`, `peaks`, `period`, `plot()` and `plot_echelle()`.

    Raises
    ------
    InputError
        If none of the star's data can be used.
    UsageError
        If `source` holds no star, or more than one.

    Examples
    --------
    >>> star = fliperclass.analyse("giant_lc.fits", teff=4800)  # doctest: +SKIP
    >>> star.seismic.numax, star.seismic.dnu  # doctest: +SKIP
    >>> model = star.seismic.model(star.seismic_spectrum.frequency_uhz)  # doctest: +SKIP
    """
    if class_name is not None and class_name not in CLASSES:
        raise UsageError(f"class_name must be one of {', '.join(CLASSES)}, not {class_name!r}")
    teff_k, searched = checked_teff(teff), _checked_range(numax_range)
    found = one_star(source, ReadOptions(**read_options))
    ((known, _),) = known_of([found], None if catalog is None else Catalog.read(catalog), teff_k)
    star = StarAnalysis(found.star_id, found.data, known, searched)
    star.problems = problems_of(found, star)
    if not star.segments:
        raise InputError("; ".join(star.problems))
    for problem in star.problems:
        warnings.warn(f"left out {problem}", stacklevel=2)
    if class_name is not None:
        star.class_name = class_name
    return star


def _checked_range(numax_range: Any) -> tuple[float, float] | None:
    if numax_range is None:
        return None
    try:
        low, high = (in_unit(limit, "uHz") for limit in numax_range)
    except (TypeError, ValueError) as error:
        raise UsageError(f"numax_range must be two frequencies in µHz, such as (20, 60), not {numax_range}") from error
    if not 0 < low < high < inf:
        raise UsageError(f"numax_range must run from a lower to a higher frequency above 0 µHz, not {numax_range}")
    return low, high

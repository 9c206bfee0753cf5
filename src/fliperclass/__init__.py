"""Classify TESS and Kepler light curves, and find the stars that oscillate like the Sun.

    table = fliperclass.classify("sector14/", catalog="tic.csv")  # a pandas DataFrame, one row per star
    figure = fliperclass.plot("star_lc.fits")

`help(fliperclass.classify)` says what it takes.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fliperclass.errors import InputError as InputError
from fliperclass.errors import UsageError as UsageError
from fliperclass.version import __version__ as __version__

if TYPE_CHECKING:  # what editors and type checkers see; a test holds it to the table below
    from fliperclass.estimators import FliperClassifier as FliperClassifier
    from fliperclass.estimators import FliperFeatures as FliperFeatures
    from fliperclass.evaluation.results import evaluate as evaluate
    from fliperclass.inputs import read as read
    from fliperclass.interactive import analyse as analyse
    from fliperclass.lightcurve import LightCurve as LightCurve
    from fliperclass.models import load_model as load_model
    from fliperclass.models import save_model as save_model
    from fliperclass.outputs.exports import export as export
    from fliperclass.outputs.plots.drawing import plot as plot
    from fliperclass.outputs.plots.drawing import save_plots as save_plots
    from fliperclass.outputs.report import report as report
    from fliperclass.paper import reproduce as reproduce
    from fliperclass.pipeline import classify as classify
    from fliperclass.pipeline.stages import fliper as fliper
    from fliperclass.pipeline.stages import power_spectrum as power_spectrum
    from fliperclass.results import read_results as read_results
    from fliperclass.results import write_table as write_table
    from fliperclass.simulation.files import simulate as simulate
    from fliperclass.spectrum import Spectrum as Spectrum
    from fliperclass.training.api import train as train
else:
    # Each name loads its module on first use, so that importing the package, and `--help`, stay quick.
    _HOMES = {
        "LightCurve": "lightcurve",
        "Spectrum": "spectrum",
        "read": "inputs",
        "power_spectrum": "pipeline.stages",
        "fliper": "pipeline.stages",
        "classify": "pipeline",
        "analyse": "interactive",
        "plot": "outputs.plots.drawing",
        "save_plots": "outputs.plots.drawing",
        "report": "outputs.report",
        "read_results": "results",
        "write_table": "results",
        "train": "training.api",
        "evaluate": "evaluation.results",
        "load_model": "models",
        "save_model": "models",
        "FliperFeatures": "estimators",
        "FliperClassifier": "estimators",
        "reproduce": "paper",
        "export": "outputs.exports",
        "simulate": "simulation.files",
    }
    __all__ = ["InputError", "UsageError", "__version__", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'fliperclass' has no attribute {name!r}")
        return getattr(import_module(f"fliperclass.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__") and name not in __all__)]

"""Classify TESS and Kepler light curves, and find the stars that oscillate like the Sun.

>>> table = fliperclass.classify("sector14/", catalog="tic.csv")  # doctest: +SKIP
"""

from importlib import import_module
from typing import Any

from fliperclass.errors import InputError, UsageError
from fliperclass.version import __version__

# Each name loads its module on first use, so that importing the package, and `--help`, stay quick.
_HOMES = {
    "LightCurve": "lightcurve",
    "Spectrum": "spectrum",
    "read": "inputs",
    "power_spectrum": "signal",
    "fliper": "features.fliper",
    "classify": "pipeline",
    "plot": "outputs.plots.drawing",
    "save_plots": "outputs.plots.drawing",
    "report": "outputs.report",
    "read_results": "outputs.tables",
    "write_table": "outputs.tables",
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


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fliperclass' has no attribute {name!r}")
    return getattr(import_module(f"fliperclass.{_HOMES[name]}"), name)

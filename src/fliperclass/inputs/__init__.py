"""Getting data in: finding files, reading them, and catalogues.

finding -> content -> tables -> choice -> interpret -> a LightCurve, or through spectra a Spectrum
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fliperclass.inputs.catalog import Catalog, read_labels
    from fliperclass.inputs.finding import Found, find
    from fliperclass.inputs.interpret import check_magnitude
    from fliperclass.inputs.objects import as_data
    from fliperclass.inputs.options import NotALightCurve, ReadOptions
    from fliperclass.inputs.reading import read, read_file
    from fliperclass.inputs.remote import is_url
    from fliperclass.inputs.selection import best_products

__all__ = [
    "Catalog",
    "Found",
    "NotALightCurve",
    "ReadOptions",
    "as_data",
    "best_products",
    "check_magnitude",
    "find",
    "is_url",
    "read",
    "read_file",
    "read_labels",
]

# Each name loads its module on first use: a run on FITS files needs neither Arrow nor pandas.
_HOMES = {
    "catalog": ("Catalog", "read_labels"),
    "finding": ("Found", "find"),
    "interpret": ("check_magnitude",),
    "objects": ("as_data",),
    "options": ("NotALightCurve", "ReadOptions"),
    "reading": ("read", "read_file"),
    "remote": ("is_url",),
    "selection": ("best_products",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"{__name__}.{module}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

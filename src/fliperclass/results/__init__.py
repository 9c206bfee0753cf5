"""Result tables: as CSV, ECSV, Parquet or FITS, and on a terminal. Each format's library loads only when used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fliperclass.results.records import files_of
from fliperclass.results.signs import is_result_table

if TYPE_CHECKING:
    from fliperclass.results.reading import read_results
    from fliperclass.results.writing import write_table

__all__ = ["files_of", "is_result_table", "read_results", "write_table"]
_HOMES = {"read_results": "reading", "write_table": "writing"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

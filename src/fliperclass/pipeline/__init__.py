"""From inputs to rows: one batch at a time, on any number of processes, resumably."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fliperclass.pipeline.api import Inspection, classify, inspect, model_of, reanalyse, reinspect, stars

__all__ = ["Inspection", "classify", "inspect", "model_of", "reanalyse", "reinspect", "stars"]


def __getattr__(name: str) -> Any:
    """Load on first use, so that `pipeline.stages` can be had without the models."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api"), name)

"""Everything, apart from its files, that a star's row depends on."""

import hashlib
import json
import os
import pickle
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

from fliperclass.errors import UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.kernel_cache import PACKAGE
from fliperclass.known import CATALOG_COLUMNS, checked_teff
from fliperclass.models import DEFAULT_MODEL, SHIPPED_MODELS, Model, load_model
from fliperclass.models.files import ModelLike
from fliperclass.results.columns import MISSING, Column, Row, result_columns

if TYPE_CHECKING:
    from fliperclass.inputs import Catalog

MAX_DRAWS = 100_000  # the paper makes 100


@dataclass(frozen=True, slots=True)
class Settings:
    model: Model
    catalog: "Catalog | None"
    options: ReadOptions
    per_file: bool
    draws: int
    teff: float  # K, as the caller gave it for one star; else NaN
    columns: tuple[Column, ...]
    blank_row: Row  # every column in order, with what all rows share filled in
    files: list[Path]  # those of the model and the catalogue

    @classmethod
    def of(
        cls,
        model: ModelLike | None = None,
        catalog: Any = None,
        options: ReadOptions | None = None,
        per_file: bool = False,
        draws: int = 0,
        teff: Any = None,
    ) -> Self:
        if not 0 <= draws <= MAX_DRAWS:
            raise UsageError(f"draws must lie between 0 and {MAX_DRAWS:,}, not {draws}")
        model, options = DEFAULT_MODEL if model is None else model, options or ReadOptions()
        is_file = not isinstance(model, Model) and model not in SHIPPED_MODELS
        origins = [model if is_file else None, catalog]
        files = [Path(origin) for origin in origins if isinstance(origin, str | os.PathLike) and Path(origin).is_file()]
        loaded = load_model(model)
        about = loaded.description
        if catalog is not None:
            from fliperclass.inputs import Catalog

            catalog = Catalog.read(catalog, (*CATALOG_COLUMNS, *about.extra_columns))
        columns, blank_row = _layout(tuple(about.classes), tuple(about.extra_columns))
        blank_row = blank_row.copy()
        given = {field.name: value for field in fields(options) if (value := getattr(options, field.name)) is not None}
        blank_row["model"] = f"{about.name} {about.version}"
        blank_row["read_options"] = json.dumps(given) if given else ""
        if is_file:
            blank_row["model_file"] = str(files[0].resolve())
        return cls(loaded, catalog, options, per_file, draws, checked_teff(teff), columns, blank_row, files)

    def fingerprint(self) -> str:
        """Equal for two runs only if they give equal rows: a hash of all that is held here, however it was given."""
        digest = hashlib.sha256()
        for source in sorted(
            [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.json")]
        ):  # a version's number may outlast a change
            digest.update(source.read_bytes())
        pickler = pickle.Pickler(SimpleNamespace(write=digest.update), protocol=5)  # never stored, and never loaded
        pickler.fast = True  # values count, not which of them are one object
        pickler.dump([self.model.description, self.model.to_arrays()])  # without what the model caches as it works
        pickler.dump([getattr(self, field.name) for field in fields(self) if field.name not in ("model", "files")])
        return digest.hexdigest()


@lru_cache(maxsize=8)
def _layout(classes: tuple[str, ...], extra_columns: tuple[str, ...]) -> tuple[tuple[Column, ...], Row]:
    columns = tuple(result_columns(classes, extra_columns))
    return columns, {column.name: MISSING[column.kind] for column in columns}

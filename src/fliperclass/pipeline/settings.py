"""Everything, apart from its files, that a star's row depends on."""

import hashlib
import json
import os
import pickle
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

from fliperclass.errors import UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.models import DEFAULT_MODEL, SHIPPED_MODELS, Model, load_model, model_path
from fliperclass.models.files import ModelLike
from fliperclass.results.columns import MISSING, Column, Row, result_columns
from fliperclass.version import __version__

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
    columns: list[Column]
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
    ) -> Self:
        if not 0 <= draws <= MAX_DRAWS:
            raise UsageError(f"draws must lie between 0 and {MAX_DRAWS:,}, not {draws}")
        model, options = DEFAULT_MODEL if model is None else model, options or ReadOptions()
        origins = [None if isinstance(model, Model) else model_path(model), catalog]
        files = [Path(origin) for origin in origins if isinstance(origin, str | os.PathLike) and Path(origin).is_file()]
        loaded = load_model(model)
        about = loaded.description
        if catalog is not None:
            from fliperclass.inputs import Catalog  # loads Arrow, which a run without one can spare

            catalog = Catalog.read(catalog, ("teff", "teff_err", "mag", "bp_rp", *about.extra_columns))
        columns = result_columns(about.classes, about.extra_columns)
        blank_row: Row = {column.name: MISSING[column.kind] for column in columns}
        given = {name: value for name, value in asdict(options).items() if value is not None}
        blank_row["model"] = f"{about.name} {about.version}"
        blank_row["read_options"] = json.dumps(given) if given else ""
        if not isinstance(model, Model) and model not in SHIPPED_MODELS:
            blank_row["model_file"] = str(Path(model).resolve())
        return cls(loaded, catalog, options, per_file, draws, columns, blank_row, files)

    def fingerprint(self) -> str:
        """Equal for two runs only if they give equal rows: a hash of all that is held here, however it was given."""
        digest = hashlib.sha256(__version__.encode())
        pickler = pickle.Pickler(SimpleNamespace(write=digest.update), protocol=5)  # never stored, and never loaded
        pickler.fast = True  # values count, not which of them are one object
        pickler.dump([self.model.description, self.model.to_arrays()])  # without what the model caches as it works
        pickler.dump([getattr(self, field.name) for field in fields(self) if field.name not in ("model", "files")])
        return digest.hexdigest()

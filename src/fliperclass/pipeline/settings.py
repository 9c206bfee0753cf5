"""Everything, apart from its files, that a star's row depends on."""

import json
import os
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fliperclass.errors import UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.models import DEFAULT_MODEL, SHIPPED_MODELS, Model, load_model, model_path
from fliperclass.models.files import ModelLike
from fliperclass.outputs.columns import Column, Row, result_columns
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
    fingerprint: str  # equal for two runs only if they give equal rows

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
        origins = [model if isinstance(model, Model) else model_path(model), *([] if catalog is None else [catalog])]
        given = {name: value for name, value in asdict(options).items() if value is not None}
        fingerprint = json.dumps([__version__, *map(_stamp, origins), given, per_file, draws])

        loaded = load_model(model)
        about = loaded.description
        if catalog is not None:
            from fliperclass.inputs import Catalog  # loads Arrow, which a run without one can spare

            catalog = Catalog.read(catalog, catalog_columns(loaded))
        columns = result_columns(about.classes, about.extra_columns)
        blank_row: Row = {column.name: "" if column.kind is str else None for column in columns}
        blank_row["model"] = f"{about.name} {about.version}"
        blank_row["read_options"] = json.dumps(given) if given else ""
        if not isinstance(model, Model) and model not in SHIPPED_MODELS:
            blank_row["model_file"] = str(Path(model).resolve())
        files = [Path(origin) for origin in origins if _is_file(origin)]
        return cls(loaded, catalog, options, per_file, draws, columns, blank_row, files, fingerprint)


def catalog_columns(model: Model) -> tuple[str, ...]:
    return ("teff", "teff_err", "mag", "bp_rp", *model.description.extra_columns)


def _is_file(origin: Any) -> bool:
    return isinstance(origin, str | os.PathLike) and Path(origin).is_file()


def _stamp(origin: Any) -> str:
    """Changes whenever a file does. What is not a file cannot be recognised later, and gets a new stamp each time."""
    if not _is_file(origin):
        return secrets.token_hex()
    status = Path(origin).stat()
    return f"{Path(origin).resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

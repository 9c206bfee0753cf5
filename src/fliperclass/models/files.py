"""Model files: a zip archive of `model.json` and plain `.npy` arrays, with no pickle in it."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict, fields
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fliperclass.atomic import OutputKind, replacing
from fliperclass.errors import UsageError
from fliperclass.models.model import Description, Model
from fliperclass.version import __version__

FORMAT = 1
DEFAULT_MODEL = "survey"
SHIPPED_MODELS = ("survey", "paper", "paper-kepler")
MAX_UNPACKED_BYTES = 2**30  # the shipped models take under a hundredth of this

_HEADER = "model.json"
_METHODS = {"paper": ("paper", "PaperModel"), "survey": ("survey", "SurveyModel")}
# What zipfile, json and numpy raise on damaged bytes, and a model on arrays that do not fit together.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, LookupError, ValueError)

ModelLike = str | os.PathLike[str] | Model


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return _HEADER.encode() in file.read(64)  # a zip archive starts with its first member's name


MODEL_FILE = OutputKind("a model file", _is_model)


def model_path(model: str | os.PathLike[str]) -> Path:
    """The file of a shipped model's name, or else the path itself."""
    if isinstance(model, str) and model in SHIPPED_MODELS:
        return Path(__file__).parent / "shipped" / f"{model}.npz"
    return Path(model)


def load_model(model: ModelLike = DEFAULT_MODEL) -> Model:
    """Load a shipped model by name, or a model file. No code from the file is run.

    Parameters
    ----------
    model : str or path
        "survey", "paper", "paper-kepler", or a file that `train` or `save_model` wrote.

    Raises
    ------
    UsageError
        If the file is missing, damaged or from a later release. The message names the file and the cause.

    Examples
    --------
    >>> fliperclass.load_model("mine.npz").description.classes  # doctest: +SKIP
    """
    if isinstance(model, Model):
        return model
    if isinstance(model, str) and model in SHIPPED_MODELS:
        return _shipped(model)
    return _read(Path(model))


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model file, whole or not at all. One model always gives the same bytes.

    Parameters
    ----------
    model : Model
        As `train` or `load_model` returns it.
    path : path
        The file to write. It may replace an earlier model, and nothing else.

    Examples
    --------
    >>> fliperclass.save_model(fliperclass.train("curves/", "labels.csv"), "mine.npz")  # doctest: +SKIP
    """
    header = {"format": FORMAT, "method": model.method, **asdict(model.description)}
    # Members are not compressed: inflating them would take several times as long as the rest of loading.
    with replacing(path, MODEL_FILE) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, ensure_ascii=False))
        for name, array in model.to_arrays().items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@cache
def _shipped(name: str) -> Model:
    return _read(model_path(name))


def _read(path: Path) -> Model:
    if not path.is_file():
        raise UsageError(f"{path}: no such model file; the shipped models are {', '.join(SHIPPED_MODELS)}")
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _unpack(archive)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from error
        except _DAMAGE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise UsageError(f"{path}: not a usable model file, or a damaged one: {cause}") from error


def _unpack(archive: zipfile.ZipFile) -> Model:
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise UsageError(f"the model unpacks to {size / 2**20:,.0f} MiB; the limit is {MAX_UNPACKED_BYTES >> 20:,} MiB")
    if _HEADER not in archive.namelist():
        raise KeyError(_HEADER)
    header = json.loads(archive.read(_HEADER))
    kind = _model_class(header)
    names = [name for name in archive.namelist() if name.endswith(".npy")]
    return kind.from_arrays(_description(header), {name[:-4]: _array(archive.read(name)) for name in names})


def _model_class(header: Any) -> type[Model]:
    if not isinstance(header, dict) or not isinstance(header.get("format"), int) or header["format"] < 1:
        raise ValueError(f"{_HEADER} states no format")
    if header["format"] > FORMAT:
        raise UsageError(
            f"the model is in format {header['format']}, newer than the {FORMAT} that fliperclass {__version__} "
            "reads; upgrade fliperclass"
        )
    method = str(header["method"])
    if method not in _METHODS:
        raise UsageError(f"fliperclass {__version__} does not know the model's method {method!r}; upgrade fliperclass")
    module, name = _METHODS[method]
    return getattr(import_module(f"fliperclass.models.{module}"), name)


def _description(header: dict[str, Any]) -> Description:
    kinds = {"name": str, "version": str, "training": dict, "scores": dict, "plane": dict}
    for key, kind in kinds.items():
        if not isinstance(header[key], kind):
            raise ValueError(f"{key!r} has the wrong type")
    for key in ("classes", "features", "extra_columns"):
        names = header[key]
        if not isinstance(names, list) or not all(isinstance(n, str) for n in names) or len(set(names)) < len(names):
            raise ValueError(f"{key!r} is not a list of distinct names")
    if len(header["classes"]) < 2:
        raise ValueError("it has fewer than two classes")
    if not all(isinstance(stars, list) and all(map(_is_point, stars)) for stars in header["plane"].values()):
        raise ValueError("'plane' does not hold pairs of numbers")
    return Description(**{field.name: header[field.name] for field in fields(Description)})


def _is_point(star: Any) -> bool:
    return isinstance(star, list) and len(star) == 2 and all(isinstance(value, int | float) for value in star)


def _array(content: bytes) -> NDArray[Any]:
    """A contiguous array in this machine's byte order, as kernels need."""
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    return np.asarray(array, dtype=array.dtype.newbyteorder("="), order="C")

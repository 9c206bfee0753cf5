"""`fliperclass.train`."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from fliperclass.atomic import check_writable
from fliperclass.errors import UsageError
from fliperclass.inputs import ReadOptions
from fliperclass.models import SHIPPED_MODELS, Model, load_model, model_path, save_model
from fliperclass.models.files import MODEL_FILE, ModelLike
from fliperclass.models.survey import SurveyModel
from fliperclass.results.columns import FLIPER_COLUMNS
from fliperclass.training.labelled import labelled_stars
from fliperclass.training.paper import train_paper
from fliperclass.training.pieces import sample_of
from fliperclass.training.survey import train_survey

_NOT_EXTRA = {*FLIPER_COLUMNS, "teff", "label", "numax", "logg"}


def train(
    paths: Any,
    labels: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    method: str = "survey",
    base: ModelLike | None = None,
    use_teff: bool = True,
    extra_columns: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    **read_options: Any,
) -> Model:
    """Train a model on labelled light curves, and save it if `output` is given.

    Parameters
    ----------
    paths
        Whatever `classify` takes.
    labels : path or table
        An id column, `label` and, if known, `teff` in K.
    output : path, optional
        The model file to write.
    method : {"survey", "paper"}
        Neural networks on all features, or the paper's forest on the four FliPer values and Teff.
    base : str, path or model, optional
        A survey model to add these stars to.
    use_teff : bool
        Whether Teff is an input.
    extra_columns : sequence of str
        Numeric columns of `labels` to use as inputs. The catalogue given to `classify` then needs them too.
    seed : int
        Fixes the pieces of each curve, the split and the learner.
    jobs : int, optional
        Processes to use; by default one per core. It does not change the model.
    progress : bool
        Whether to show a progress bar.
    **read_options
        As in `read`.

    Returns
    -------
    Model
        Its held-out scores are in `description.scores`.

    Examples
    --------
    >>> model = fliperclass.train("curves/", "labels.csv", "mine.npz", base="survey")  # doctest: +SKIP
    """
    columns = [extra_columns] if isinstance(extra_columns, str) else list(dict.fromkeys(extra_columns))
    _check(method, base, output, seed)
    if taken := [name for name in columns if name.strip().lower() in _NOT_EXTRA]:
        raise UsageError(f"{taken[0]} cannot be an extra column: it is an input already, or an answer")
    start = None if base is None else load_model(base)
    if start is not None and not isinstance(start, SurveyModel):
        raise UsageError(f"only a survey model can be a base, and {start.description.name} is a {start.method} model")
    found = labelled_stars(paths, labels, columns, ReadOptions(**read_options))
    model: Model
    with tqdm(found, unit=" stars", leave=False, disable=None if progress else True) as stars:
        if method == "paper":
            model = train_paper(sample_of(stars, seed, jobs), extra_columns=columns, use_teff=use_teff, seed=seed)
        else:
            model = train_survey(stars, extra_columns=columns, use_teff=use_teff, base=start, seed=seed, jobs=jobs)
    if start and (new := [name for name in model.description.classes if name not in start.description.classes]):
        warnings.warn(
            f"added as new classes: {', '.join(new)}. If one is another name for a class of the base "
            f"({', '.join(start.description.classes)}), use that name, or the two will compete",
            stacklevel=2,
        )
    if output is not None:
        # Results name their model, and must not pass a user's own off as a shipped one.
        model.description.name = f"{method}:{Path(output).stem}"
        save_model(model, output)
    return model


def _check(method: str, base: ModelLike | None, output: str | os.PathLike[str] | None, seed: int) -> None:
    if method not in ("survey", "paper"):
        raise UsageError(f"the method is survey or paper, not {method!r}")
    if not 0 <= seed < 2**32:
        raise UsageError(f"the seed must lie between 0 and {2**32 - 1}")
    if base is not None and method == "paper":
        raise UsageError("the paper's forest cannot be added to: a base model needs the method survey")
    if output is not None:
        if str(output) in SHIPPED_MODELS:
            raise UsageError(f"--model {output} would mean the shipped model, not yours: write to {output}.npz instead")
        check_writable(Path(output), MODEL_FILE)
        if base is not None and not isinstance(base, Model) and model_path(base).resolve() == Path(output).resolve():
            raise UsageError(f"{output} is the base model: write the new one to another file")

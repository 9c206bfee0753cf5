"""The stars' plots, drawn from their light curves in worker processes."""

import io
from dataclasses import replace
from functools import partial
from math import isclose
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from fliperclass.errors import UsageError
from fliperclass.inputs import is_url
from fliperclass.models import DEFAULT_MODEL, Model, load_model
from fliperclass.models.files import ModelLike
from fliperclass.outputs.plots.star import star_figure
from fliperclass.outputs.report.folder import Draft, digest
from fliperclass.parallel import ordered_map
from fliperclass.pipeline import model_of, reinspect
from fliperclass.results import files_of
from fliperclass.results.columns import FLIPER_COLUMNS, Row

DPI = 130  # sharp at laptop width on a dense screen
MEASURED = {*FLIPER_COLUMNS, "noise"}  # a figure needs these, and a table may have been cut down
WEBP = {"quality": 85, "method": 0}


def draw_all(stars: pd.DataFrame, draft: Draft, model: ModelLike | None, jobs: int | None) -> pd.DataFrame:
    """For each star: its image's `file` in the draft, whether that was `drawn` anew, and any `problem`."""
    rows = stars.to_dict("records")
    examples = {_model_key(row): row for row in rows}
    models = {key: _find_model(row) if model is None else load_model(model) for key, row in examples.items()}
    earlier = {path.name.split(".")[0]: path for path in draft.earlier_files if path.suffix == ".webp"}
    drawn = ordered_map(partial(_attempt, models=models), rows, jobs)
    progress = tqdm(drawn, total=len(rows), unit=" plots", disable=None, leave=False)
    plots = [_keep(draft, earlier, row, *result) for row, result in zip(rows, progress, strict=True)]
    if earlier and plots and not any(file for file, *_ in plots):
        raise UsageError(
            f"no plot could be drawn, so the earlier report and its plots are left as they are. {plots[0][2]}"
        )
    return pd.DataFrame(plots, index=stars.index, columns=["file", "drawn", "problem"], dtype=object)


def _keep(draft: Draft, earlier: dict[str, Path], row: Row, image: bytes, problem: str) -> tuple[str, bool, str]:
    """Write a star's image. Where none could be drawn, that of an earlier build of the same files stands in."""
    stem = f"star-{digest(row['star_id'] + row['files'])}"
    if image:
        return draft.add(f"{stem}.webp", image), True, problem
    if stem in earlier and row["files"]:
        note = "These plots, and the numbers on them, are from an earlier build."
        return draft.add(f"{stem}.webp", earlier[stem].read_bytes()), False, f"{note} {problem}"
    return "", False, problem


def _model_key(row: Row) -> tuple[str, str]:
    return row["model"], row["model_file"]


def _find_model(row: Row) -> Model:
    try:
        return model_of(row)
    except UsageError:  # any model serves to read the data again, and `_draw` notices that it is another
        return load_model(DEFAULT_MODEL)


def _attempt(row: Row, models: dict[tuple[str, str], Model]) -> tuple[bytes, str]:
    try:
        return _draw(row, models[_model_key(row)])
    except Exception as error:  # one star must not end the report
        return b"", f"The plots could not be drawn: {type(error).__name__}: {error}"


def _draw(row: Row, model: Model) -> tuple[bytes, str]:
    """The figure always shows the table's answer. The model adds its reasons only if it gives that answer again."""
    star = reinspect(row, model)
    moved = [path for path in files_of(row) if not is_url(path) and not Path(path).exists()]
    problem = f"A light curve has moved or was deleted: {', '.join(moved)}" if moved else ""
    if star.row["status"] != "ok":
        return b"", problem or f"The light curve could not be read again: {star.row['message']}"

    same_data = not _differ(star.row, row, "n_points") and not _differ(star.row, row, "rms_ppm")
    same_model = star.row["model"] == row["model"] and star.row["class_name"] == row["class_name"]
    same_model &= not _differ(star.row, row, "probability")
    if not same_data:
        problem = problem or "The light curve has changed since it was classified."
    elif not same_model:
        problem = problem or f"The table's model, {row['model']}, {_lack(row, star.row)}, so no reasons are given."
    measured = {name: value for name, value in star.row.items() if name in MEASURED and pd.isna(row[name])}
    shown = replace(star, row=row | measured)
    image = io.BytesIO()
    star_figure(shown, with_model=same_model).savefig(image, format="webp", dpi=DPI, pil_kwargs=WEBP)
    return image.getvalue(), problem


def _lack(stored: Row, found: Row) -> str:
    if found["model"] == stored["model"]:
        return "now gives another answer"
    if not stored["model_file"] and found["model"].rpartition(" ")[0] == stored["model"].rpartition(" ")[0]:
        return f"came with another release (classify again for the answers of {found['model']})"
    return "was not found (see --model)"


def _differ(found: Row, stored: Row, column: str) -> bool:
    return pd.notna(stored[column]) and not isclose(found[column], stored[column], rel_tol=0.01)

"""Labels files that a report starts with. The page merges them, as it does the files that are loaded there."""

import json
import os
from contextlib import closing
from typing import Any

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs import read_labels
from fliperclass.inputs.ids import file_name
from fliperclass.inputs.tables import as_table
from fliperclass.inputs.tables.cells import unwrap
from fliperclass.outputs.report.folder import digest

_OWN_COLUMNS = ["star_id", "label", "teff", "mag", "predicted", "key"]


def read_verdicts(labels: Any) -> dict[str, Any]:
    """The `name` of a labels file or table, its `records`, and their `digest`."""
    name = file_name(labels) if isinstance(labels, str | os.PathLike) else "the labels"
    try:
        records = _own_records(labels)
    except InputError as error:
        raise UsageError(f"{name}: {error}") from error
    if records is None:
        records = read_labels(labels).to_frame()[["star_id", "label"]].to_dict("records")
    return {"name": name, "records": records, "digest": digest(json.dumps(records))}


def _own_records(labels: Any) -> list[dict[str, str]] | None:
    """Every row of a file that the page wrote. A catalogue's one row per star would lose disputes and sectors."""
    with closing(as_table(labels)) as table:
        if not {"star_id", "label", "key"} <= set(table.names):
            return None
        names = [name for name in _OWN_COLUMNS if name in table.names]
        rows = [
            row
            for batch in table.batches([], names)
            for row in zip(*(batch[n].to_pylist() for n in names), strict=True)
        ]
    return [{name: unwrap(cell or "") for name, cell in zip(names, row, strict=True)} for row in rows if row[0]]

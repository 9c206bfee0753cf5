"""The counts on the report's first page. They cover every row, however many the table holds."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import pandas as pd

from fliperclass.inputs.ids import file_name
from fliperclass.results import files_of

DOUBT = 0.8  # the probability up to which an answer counts as doubtful
MOST_CAUSES = 12


class Failure(NamedTuple):
    cause: str
    stars: int
    example: str


@dataclass(frozen=True, slots=True)
class Overview:
    total: int
    doubtful: int
    detected: int
    failed: int
    classes: dict[str, int]  # commonest first
    flags: dict[str, int]
    failures: list[Failure]  # commonest first
    causes: pd.Series  # of each failed row, as in `failures`
    models: str
    doubt: float = DOUBT

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        ok = table["status"] == "ok"
        flags: Counter[str] = Counter()
        for text, count in table["flags"].value_counts().items():
            flags.update(dict.fromkeys(filter(None, text.split(";")), count))
        causes = _causes(table[~ok])
        examples = table["message"][~ok].groupby(causes).first()
        return cls(
            total=len(table),
            doubtful=int((table["probability"] <= DOUBT).sum()),
            detected=int((table["oscillations"] == "detected").sum()),
            failed=int((~ok).sum()),
            classes=table["class_name"][ok].value_counts().to_dict(),
            flags=dict(flags.most_common()),
            failures=[Failure(cause, count, examples[cause]) for cause, count in causes.value_counts().items()],
            causes=causes,
            models=", ".join(name for name in table["model"].unique() if name),
        )


def _causes(failed: pd.DataFrame) -> pd.Series:
    rows = failed[["star_id", "files", "message"]].to_dict("records")
    causes = pd.Series([cause_of(row) for row in rows], failed.index, dtype=object)
    return causes.where(causes.isin(causes.value_counts().index[:MOST_CAUSES]), "other causes")


def cause_of(row: Mapping[str, Any]) -> str:
    """A message of the form `file: cause (details)`, without what differs from star to star."""
    message, names = row["message"], [file_name(path) for path in files_of(row)]
    # A file's name may itself hold a colon or a semicolon.
    heads = [head for head in (*names, ", ".join(names), row["star_id"]) if message.startswith(f"{head}: ")]
    cause = message.removeprefix(f"{max(heads, key=len)}: ") if heads else message.split(": ", 1)[-1]
    cause = re.split(r"; |: | \(", cause, maxsplit=1)[0]
    return re.sub(r"(?<![\w.])\d+(?:[.,]\d+)*", "N", cause, count=1) or "no cause given"

"""The counts on the report's first page. They cover every row, however many the table holds."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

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
    failures: list[Failure]
    models: str
    doubt: float = DOUBT

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        ok = table["status"] == "ok"
        flags: Counter[str] = Counter()
        for text, count in table["flags"].value_counts().items():
            flags.update(dict.fromkeys(filter(None, text.split(";")), count))
        return cls(
            total=len(table),
            doubtful=int((table["probability"] <= DOUBT).sum()),
            detected=int((table["oscillations"] == "detected").sum()),
            failed=int((~ok).sum()),
            classes=table["class_name"][ok].value_counts().to_dict(),
            flags=dict(flags.most_common()),
            failures=_failures(table[~ok]),
            models=", ".join(name for name in table["model"].unique() if name),
        )


def _failures(failed: pd.DataFrame) -> list[Failure]:
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for message in failed["message"]:
        cause = cause_of(message)
        counts[cause] += 1
        examples.setdefault(cause, f"For example, {message}")
    failures = [Failure(cause, count, examples[cause]) for cause, count in counts.most_common(MOST_CAUSES)]
    if rest := len(failed) - sum(failure.stars for failure in failures):
        failures.append(Failure("other causes", rest, "The table gives each."))
    return failures


def cause_of(message: str) -> str:
    """A message of the form `file: cause (details)`, without what differs from star to star."""
    cause = message.split(": ", 1)[-1]
    cause = re.split(r"; |: | \(", cause, maxsplit=1)[0]
    return re.sub(r"(?<![\w.])\d+(?:[.,]\d+)*", "N", cause, count=1)

"""What every table offers, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from fliperclass.inputs.header import Header
from fliperclass.inputs.limits import check_rows

Columns = dict[str, Any]  # numbers as numpy arrays, with NaN for blanks; text as Arrow arrays


class Table(ABC):
    names: Sequence[str]
    units: Mapping[str, str | None] = {}
    header: Header = MappingProxyType({})
    format = "table"
    named = True  # False if the file has no names, and they are made up: col1, col2 ...
    numeric = True  # False if some column is known to hold words

    @abstractmethod
    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Columns]:
        """These columns, some rows at a time, so that a large table is never in memory whole."""

    def columns(self, numbers: Sequence[str]) -> Columns:
        """Whole columns of numbers."""
        wanted = list(dict.fromkeys(numbers))
        batches, rows = [], 0
        for batch in self.batches(wanted):
            batches.append(batch)
            rows += len(batch[wanted[0]])
            check_rows(rows)
        if len(batches) == 1:
            return batches[0]
        return {name: np.concatenate([np.empty(0), *(batch.pop(name) for batch in batches)]) for name in wanted}

    def unit(self, name: str) -> str | None:
        return self.units.get(name)

    def label(self, name: str) -> str:
        """A column's name and unit together: either may say what the unit is."""
        unit = self.unit(name)
        return f"{name} ({unit})" if unit else name

    def flags(self) -> Any:
        """One flag per row, where the file keeps them apart from its table."""
        return None

    def close(self) -> None:  # noqa: B027
        """Only some formats keep a file open."""

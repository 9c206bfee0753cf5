"""A run's own files may lie among its inputs: the catalogue, the model, the table of the run before."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from fliperclass.errors import UsageError
from fliperclass.pipeline.sources import Source


class OwnFiles:
    """Leaves them out, and refuses an output that would overwrite one. Files are known by inode, not by name."""

    def __init__(self, output: Path | None, settings_files: Sequence[Path]) -> None:
        self._known = [path.stat() for path in settings_files]
        if output is not None and output.exists():
            status = output.stat()
            if any(os.path.samestat(status, other) for other in self._known):
                raise UsageError(f"{output} is one of the inputs, and would be overwritten: choose another output")
            self._known.append(status)
        with suppress(OSError, ValueError, AttributeError):  # `classify . > out.csv`; a notebook's stdout is no file
            if stat.S_ISREG((status := os.fstat(sys.stdout.fileno())).st_mode):
                self._known.append(status)

    def left_out_of(self, sources: list[Source]) -> tuple[list[Source], set[int]]:
        """The other sources, and the numbers of the own files that were among them."""
        sizes = {status.st_size for status in self._known}  # so that few files need a closer look
        numbers = {source.path: self._number(source.path) for source in sources if source.size in sizes}
        return [source for source in sources if numbers.get(source.path) is None], set(numbers.values()) - {None}

    def _number(self, path: str) -> Any:
        with suppress(OSError):
            status = Path(path).stat()
            return next((k for k, known in enumerate(self._known) if os.path.samestat(status, known)), None)
        return None

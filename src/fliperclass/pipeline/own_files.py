"""A run's own files may lie among its inputs: the catalogue, the model, the table of the run before."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fliperclass.errors import UsageError
from fliperclass.pipeline.sources import Source
from fliperclass.results import is_result_table


class OwnFiles:
    """Leaves them out, and refuses an output that would overwrite an input. Files are known by inode, not by name."""

    def __init__(self, output: Path | None, settings_files: Sequence[Path]) -> None:
        self.met: set[int] = set()
        self._output = output
        self._known = [path.stat() for path in settings_files]
        self._precious = None
        if output is not None and output.exists():
            status = output.stat()
            if any(os.path.samestat(status, other) for other in self._known):
                raise self._refusal()
            self._known.append(status)
            self._precious = status if status.st_size and not is_result_table(output) else None
        with suppress(OSError, ValueError, AttributeError):  # `classify . > out.csv`; a notebook's stdout is no file
            if stat.S_ISREG((status := os.fstat(sys.stdout.fileno())).st_mode):
                self._known.append(status)

    def left_out_of(self, sources: Iterable[Source]) -> Iterator[Source]:
        sizes = {status.st_size for status in self._known}  # so that few files need a closer look
        return (source for source in sources if source.size not in sizes or not self._is_own(source.path))

    def _is_own(self, path: str) -> bool:
        try:
            status = Path(path).stat()
        except OSError:
            return False
        if self._precious is not None and os.path.samestat(status, self._precious):
            raise self._refusal()
        matches = {k for k, known in enumerate(self._known) if os.path.samestat(status, known)}
        self.met |= matches
        return bool(matches)

    def _refusal(self) -> UsageError:
        return UsageError(f"{self._output} is one of the inputs, and would be overwritten: choose another output")

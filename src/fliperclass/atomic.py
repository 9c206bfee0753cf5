"""Files that appear whole or not at all, and that replace nothing but an earlier output of their own kind."""

import mmap
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fliperclass.errors import UsageError


class OutputKind(NamedTuple):
    name: str  # completes "is not ...", such as "a result table"
    recognises: Callable[[Path], bool]  # is asked only of a file that exists and is not empty


def marked(name: str, mark: str) -> OutputKind:
    """The kind of output whose files all hold the text `mark`."""

    def holds_mark(path: Path) -> bool:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(mark.encode()) >= 0

    return OutputKind(name, holds_mark)


_FIGURE_MARK = "fliperclass figure"
FIGURE = marked("a figure that fliperclass drew", _FIGURE_MARK)
FIGURE_METADATA = {"Creator": _FIGURE_MARK}  # for matplotlib's `savefig` and `PdfPages`
CACHED = OutputKind("a cached file", lambda path: True)  # for names that we choose, in a folder of our own


def check_writable(path: Path, kind: OutputKind) -> None:
    """Refuse, before any work is done, a path at which no file can be made or that holds something else."""
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is {'a folder' if path.is_dir() else 'not a plain file'}: give a file name")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and path.stat().st_size and not kind.recognises(path):
        raise UsageError(
            f"{path} exists and is not {kind.name}, so it is not overwritten: choose another output, or delete it"
        )
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"cannot write {path}: permission denied")


@contextmanager
def replacing(path: str | os.PathLike[str], kind: OutputKind, tag: str | None = None) -> Iterator[Path]:
    """Give a hidden path, with the same suffix, to write to. It becomes `path` only if the block succeeds.

    A caller that alone may write `path` can fix the draft's `tag`, so that a killed run's draft is reused.
    """
    check_writable(Path(path), kind)
    target = Path(path).resolve()  # write through a link, and keep it
    draft = target.with_name(f".{tag or secrets.token_hex(4)}.{Path(path).name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

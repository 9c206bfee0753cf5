"""Files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fliperclass.errors import UsageError


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a path at which no file can be made."""
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is {'a folder' if path.is_dir() else 'not a plain file'}: give a file name")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"cannot write {path}: permission denied")


@contextmanager
def replacing(path: str | os.PathLike[str], tag: str | None = None) -> Iterator[Path]:
    """Give a hidden path, with the same suffix, to write to. It becomes `path` only if the block succeeds.

    A caller that alone may write `path` can fix the draft's `tag`, so that a killed run's draft is reused.
    """
    check_writable(Path(path))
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

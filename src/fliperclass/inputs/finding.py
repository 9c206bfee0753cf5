"""From what the user typed to files, lazily and in a stable order."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, starmap
from pathlib import Path
from typing import NamedTuple

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs.ids import canonical_id, is_mission_id
from fliperclass.inputs.remote import REQUESTS_AT_ONCE, is_url, listing

PathName = str | os.PathLike[str]


class Found(NamedTuple):
    path: str
    named: bool  # given by itself, not met in a folder or by a pattern: it is never skipped in silence
    size: int
    mtime_ns: int  # changes when the file does, even if a copy keeps its date; for a URL it is no time at all
    error: InputError | None = None  # why there is nothing for a star's name, which is then the path


def find(paths: PathName | Iterable[PathName]) -> Iterator[Found]:
    """Files, folders, patterns, `@lists`, URLs and star names. A slip in any is reported before work starts."""
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    for path in given:
        _check(path)
    for path in given:
        yield from _listed(path[1:]) if _is_list(path) else _expand(path)


def _is_list(path: str) -> bool:
    return path.startswith("@") and not os.path.lexists(path)


def _is_star_name(path: str) -> bool:
    return is_mission_id(canonical_id(path))


def _matches(pattern: str) -> Iterator[str]:
    """A folder that exists is meant as it is written, though its name may hold brackets."""
    pattern = os.path.expanduser(pattern)  # noqa: PTH111
    folder = next((str(p) for p in Path(pattern).parents if p.name and os.path.isdir(p)), "")  # noqa: PTH112
    return glob.iglob(pattern.replace(folder, glob.escape(folder), 1), recursive=True)  # noqa: PTH207


def _check(path: str) -> None:
    if _is_list(path):
        if not os.path.lexists(path[1:]):
            raise UsageError(f"there is no list of files at {path[1:]}")
    elif not (os.path.lexists(path) or is_url(path) or _is_star_name(path) or any(_matches(path))):
        if path.isdigit():
            raise UsageError(f'{path} is no file; to name a star, give its catalogue too, as in "TIC {path}"')
        raise UsageError(f"no file matches {path}" if glob.has_magic(path) else f"there is no file or folder {path}")


def _listed(path: str) -> Iterator[Found]:
    """Finding a URL takes a request, so those of a page of the list are made at once."""
    entries = _entries(path)
    while page := list(islice(entries, REQUESTS_AT_ONCE)):
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            started = {at: threads.submit(_start, entry) for at, entry in enumerate(page) if is_url(entry)}
        for at, entry in enumerate(page):
            yield from started[at].result() if at in started else _expand(entry)


def _entries(path: str) -> Iterator[str]:
    """Relative entries start from the working folder or, where nothing is there, from the list's own."""
    try:
        with Path(path).open(encoding="utf-8-sig", errors="surrogateescape") as lines:
            for line in lines:
                if "\0" in line:
                    raise UsageError(f"{path} is not a list of files in UTF-8 text")
                if (entry := line.strip().strip('"')) and not entry.startswith("#"):
                    yield entry if os.path.lexists(entry) else _beside(path, entry)
    except OSError as error:
        raise UsageError(f"the list {path} cannot be read: {error.strerror}") from error


def _beside(path: str, entry: str) -> str:
    beside = str(Path(path).parent / entry)
    return beside if os.path.lexists(beside) else entry


def _start(url: str) -> Iterator[Found]:
    """In a list, a URL that fails costs its own row, as a missing file does."""
    found = _expand(url)
    try:
        return chain(list(islice(found, 1)), found)
    except UsageError:
        return iter([Found(url, True, 0, 0)])


def _expand(path: str) -> Iterator[Found]:
    if is_url(path):
        yield from starmap(Found, listing(path))
    elif os.path.lexists(path):
        yield from _local(path, True, set())
    elif _is_star_name(path):
        yield from _downloaded(canonical_id(path))
    elif matches := sorted(_matches(path)):
        # `**` matches a folder and all within it, so there the folders need no search of their own.
        for match in matches:
            if "**" not in path or not Path(match).is_dir():
                yield from _local(match, not glob.has_magic(path), set())
    else:
        yield Found(path, True, 0, 0)  # reading it will give the error its row


def _downloaded(star_id: str) -> Iterator[Found]:
    from fliperclass.inputs.mast import download_star

    try:
        files = download_star(star_id)
    except InputError as error:
        error.star_id = star_id
        yield Found(star_id, True, 0, 0, error)
        return
    for file in files:
        yield from _local(str(file), True, set())


def _local(path: str, named: bool, entered: set[tuple[int, int]]) -> Iterator[Found]:
    """`entered` holds the folders above this path, so that a link back up ends the descent."""
    try:
        status = os.stat(path)  # noqa: PTH116
        names = sorted(os.listdir(path)) if stat.S_ISDIR(status.st_mode) else None  # noqa: PTH208
    except OSError:
        yield Found(path, named, 0, 0)
        return
    if names is None:
        if named or stat.S_ISREG(status.st_mode):
            yield Found(path, named, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns))
    elif (folder := (status.st_dev, status.st_ino)) not in entered:
        prefix, entered = os.path.join(path, ""), entered | {folder}  # noqa: PTH118
        for name in names:
            if not name.startswith(".") and name != "__MACOSX":
                yield from _local(prefix + name, False, entered)

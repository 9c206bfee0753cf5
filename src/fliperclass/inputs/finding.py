"""From what the user typed to files, lazily and in a stable order."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby, islice, starmap
from pathlib import Path
from typing import NamedTuple, TypeVar

from fliperclass.errors import InputError, UsageError
from fliperclass.inputs.content import Content
from fliperclass.inputs.remote import REQUESTS_AT_ONCE, is_url, listing
from fliperclass.star_ids import canonical_id, is_mission_id

PAGE_FILES = 2048
_USUAL_SUFFIXES = (".fits", ".fit", ".csv", ".ecsv", ".txt", ".dat", ".parquet", ".gz")

PathName = str | os.PathLike[str]
Item = TypeVar("Item")


class Found(NamedTuple):
    path: str
    named: bool  # given by itself, not met in a folder or by a pattern: it is never skipped in silence
    size: int
    mtime_ns: int  # changes when the file does, even if a copy keeps its date; for a URL it is no time at all
    error: InputError | None = None  # why there is nothing for a star's name, which is then the path


class Names(NamedTuple):
    """Local files that have not been looked at yet. That is most of the work of finding, and any process can do it."""

    names: list[str]
    folder: str = ""  # in which they were met, ending in a separator; empty if they were given by name
    listed_in: str = ""  # the list that gave them


Page = Names | list[Found]


def find(paths: PathName | Iterable[PathName]) -> Iterator[Found]:
    """Files, folders, patterns, `@lists`, URLs and star names. A slip in any is reported before work starts."""
    return chain.from_iterable(map(looked_at, pages(paths)))


def pages(paths: PathName | Iterable[PathName]) -> Iterator[Page]:
    """What `find` gives, in its order, but with as little as possible done for each file."""
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    for path in given:
        _check(path)
    for are_lists, some in groupby(given, _is_list):
        if are_lists:
            for path in some:
                yield from _pages_of(_entries(path[1:]), path[1:])
        else:
            yield from _pages_of(some, "")


def looked_at(page: Page) -> Iterator[Found]:
    if not isinstance(page, Names):
        yield from page
        return
    named = not page.folder
    for name in page.names:
        try:
            status = os.stat(path := page.folder + name)  # noqa: PTH116
        except OSError:
            status = None
        if status and stat.S_ISREG(status.st_mode):
            yield _found(path, named, status)
        else:
            others = _expand(_beside(page.listed_in, path)) if named else _local(path, False, set())
            yield from chain.from_iterable(map(looked_at, others))


def _found(path: str, named: bool, status: os.stat_result) -> Found:
    return Found(path, named, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns))


def _paged(items: Iterable[Item], size: int = PAGE_FILES) -> Iterator[list[Item]]:
    items = iter(items)
    while page := list(islice(items, size)):
        yield page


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


def _pages_of(entries: Iterable[str], listed_in: str) -> Iterator[Page]:
    for are_files, some in groupby(entries, _looks_like_a_file):
        if are_files:
            yield from (Names(names, listed_in=listed_in) for names in _paged(some))
            continue
        for page in _paged(some, REQUESTS_AT_ONCE):  # finding a URL takes a request, so a list's are made at once
            urls = {at: entry for at, entry in enumerate(page) if listed_in and is_url(entry)}
            with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
                started = {at: threads.submit(_start, url) for at, url in urls.items()}
            for at, entry in enumerate(page):
                yield from started[at].result() if at in started else _expand(_beside(listed_in, entry))


def _looks_like_a_file(entry: str) -> bool:
    """Only a matter of speed: whatever the entry turns out to be, `looked_at` finds its files."""
    return entry.endswith(_USUAL_SUFFIXES) and "*" not in entry and "://" not in entry


def _entries(path: str) -> Iterator[str]:
    try:
        for line in Content(path, limited=False).lines(errors="surrogateescape"):
            if "\0" in line:
                raise InputError("is not text")
            if (entry := line.strip().strip('"')) and not entry.startswith("#"):
                yield entry
    except (InputError, UnicodeError) as error:
        raise UsageError(f"the list of files {path}: {error}") from error


def _beside(listed_in: str, entry: str) -> str:
    """A list's relative entries start from the working folder or, where nothing is there, from the list's own."""
    if not listed_in or os.path.lexists(entry):
        return entry
    beside = str(Path(listed_in).parent / entry)
    return beside if os.path.lexists(beside) else entry


def _start(url: str) -> Iterator[Page]:
    """In a list, a URL that fails costs its own row, as a missing file does."""
    found = _expand(url)
    try:
        return chain(list(islice(found, 1)), found)
    except UsageError:
        return iter([[Found(url, True, 0, 0)]])


def _expand(path: str) -> Iterator[Page]:
    if is_url(path):
        yield from _paged(starmap(Found, listing(path)))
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
        yield [Found(path, True, 0, 0)]  # reading it will give the error its row


def _downloaded(star_id: str) -> Iterator[Page]:
    from fliperclass.inputs.mast import download_star

    try:
        files = download_star(star_id)
    except InputError as error:
        error.star_id = star_id
        yield [Found(star_id, True, 0, 0, error)]
        return
    for file in files:
        yield from _local(str(file), True, set())


def _local(path: str, named: bool, entered: set[tuple[int, int]]) -> Iterator[Page]:
    """`entered` holds the folders above this path, so that a link back up ends the descent."""
    try:
        status = os.stat(path)  # noqa: PTH116
        names, folders = _contents(path) if stat.S_ISDIR(status.st_mode) else (None, set())
    except OSError:
        yield [Found(path, named, 0, 0)]
        return
    if names is None:
        if named or stat.S_ISREG(status.st_mode):
            yield [_found(path, named, status)]
    elif (folder := (status.st_dev, status.st_ino)) not in entered:
        prefix, entered = os.path.join(path, ""), entered | {folder}  # noqa: PTH118
        for are_folders, some in groupby(names, folders.__contains__):
            if are_folders:
                for name in some:
                    yield from _local(prefix + name, False, entered)
            else:
                yield from (Names(page, prefix) for page in _paged(some))


def _contents(folder: str) -> tuple[list[str], set[str]]:
    """The names in a folder that are not hidden, in order, and which of them are folders."""
    names, folders = [], set()
    with os.scandir(folder) as entries:
        for entry in entries:
            if (name := entry.name)[0] != "." and name != "__MACOSX":
                names.append(name)
                try:
                    if entry.is_dir():
                        folders.add(name)
                except OSError:  # a link that cannot be followed gets its error row later
                    continue
    names.sort()
    return names, folders

"""Different ids for files of one name, such as A/lc.csv and B/lc.csv."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from fliperclass.inputs.ids import file_name, mission_id_in_name, stem


def aliases(paths: Callable[[], Iterable[str]]) -> dict[str, str]:
    """An id for each path whose file name would give the same id as another's.

    `paths` lists each file of a run once. It is called again only if two names clash, and costs 8 bytes per file.
    """
    hashes = np.sort(np.fromiter(map(hash, map(stem, paths())), np.int64))
    clashing = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
    namesakes = defaultdict(list)
    for path in paths() if clashing else ():
        if hash(name := stem(path)) in clashing and not mission_id_in_name(path):
            namesakes[name].append(path)
    return {path: alias for name, group in namesakes.items() for path, alias in _told_apart(name, group).items()}


def _told_apart(name: str, paths: list[str]) -> dict[str, str]:
    """The name after as many folders as it takes. Files in one folder keep their suffixes."""
    places = [tuple(path.replace(os.sep, "/").split("/")[:-1]) for path in paths]
    files_in = Counter(places)
    depth = next(
        depth
        for depth in range(max(map(len, places)) + 1)
        if len({place[max(len(place) - depth, 0) :] for place in files_in}) == len(files_in)
    )
    return {
        path: "/".join((*place[max(len(place) - depth, 0) :], name if files_in[place] == 1 else file_name(path)))
        for path, place in zip(paths, places, strict=True)
    }

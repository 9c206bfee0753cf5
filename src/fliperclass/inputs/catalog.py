"""Catalogues and labels: values for stars, looked up by id."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from fliperclass.classes import CLASSES, KEPLER_GROUPS
from fliperclass.errors import InputError, UsageError
from fliperclass.inputs.catalog_ids import BARE, NAMES, by_endings, endings, id_of_name, join_id, parse_ids, split_id
from fliperclass.inputs.ids import file_name
from fliperclass.inputs.names import ID_COLUMNS, VALUE_COLUMNS, keyed, parse
from fliperclass.inputs.tables import Table, as_table
from fliperclass.inputs.tables.cells import BLANKS, unwrap
from fliperclass.metadata import LOGG_RANGE, MAG_RANGE, PLACEHOLDERS, RADIUS_RANGE_RSUN, TEFF_RANGE_K
from fliperclass.missions import MISSION_OF
from fliperclass.star_ids import canonical_id, is_mission_id
from fliperclass.units import Floats, Integers, Mask

if TYPE_CHECKING:
    import pandas as pd

STAR_COLUMNS = ("teff", "teff_err", "mag", "radius", "logg")
LABEL = "label"
_WORD_COLUMNS = (LABEL, "state")  # they are held as numbers into `labels`
_RANGES = {
    "teff": TEFF_RANGE_K,
    "teff_err": (1e-9, 1e6),
    "mag": MAG_RANGE,
    "radius": RADIUS_RANGE_RSUN,
    **dict.fromkeys(("numax", "dnu", "period", "orbital_period", "rotation_period"), (1e-9, 1e6)),
    "logg": LOGG_RANGE,
}
_TITLES = {star_class.title.lower(): name for name, star_class in CLASSES.items()}
_OTHER_RADIUS = re.compile(
    r"earth|jup|arc|deg|pix|\b(k?m|cm|au|mas)\b|[⊕♃]", re.IGNORECASE
)  # a planet's or an aperture's
_BLUE, _RED = "gaiabp", "gaiarp"  # the TIC has the colour as two magnitudes
_ID_PREFERENCE = ("starid", *(key for key, catalogue in ID_COLUMNS.items() if catalogue in MISSION_OF))


@dataclass(slots=True)
class _Stars:
    """The stars of one catalogue, such as the TIC."""

    numbers: Integers  # rising
    values: dict[str, Floats]
    main: bool  # False if these are second names of stars that are listed under another


@dataclass(slots=True)
class Catalog:
    name: str
    columns: tuple[str, ...]
    _stars: dict[str, _Stars]
    _names: dict[str, int]
    _labels: NDArray[np.object_]
    _own: str  # the catalogue that the id column is named after
    _endings: dict[str, int] = field(init=False)  # of the names that are paths

    def __post_init__(self) -> None:
        self._endings = by_endings(self._names)

    @classmethod
    def read(cls, table: Any, columns: Sequence[str] = STAR_COLUMNS, required: Sequence[str] = ()) -> Self:
        """From a file or a table in memory. Columns that it lacks are missing for every star, unless `required`."""
        if isinstance(table, cls):
            return table
        name = file_name(table) if isinstance(table, str | os.PathLike) else "the catalogue"
        try:
            opened = as_table(table)
            try:
                return cls(name, tuple(columns), *_read(opened, name, columns, required))
            finally:
                opened.close()
        except InputError as error:
            raise UsageError(f"{name}: {error}") from error

    def __len__(self) -> int:
        return sum(len(stars.numbers) for stars in self._stars.values() if stars.main)

    def _locate(self, star_id: str) -> tuple[_Stars, int] | None:
        catalogue, key = split_id(star_id)
        if catalogue == NAMES:
            catalogue, key = split_id(id_of_name(star_id))
        number = self._number_of(key) if isinstance(key, str) else key
        found = self._search(catalogue, number)
        if found is None and catalogue == BARE:  # a file named 123.csv, and a column named tic
            return self._search(self._own, number)
        if found is None and catalogue != NAMES and self._search(BARE, number):
            warnings.warn(
                f"{self.name}: its ids are bare numbers, which could be of any catalogue, so they match no TIC, KIC "
                "or EPIC star; name the column tic, kic or epic",
                stacklevel=1,
            )
        return found

    def _number_of(self, name: str) -> int:
        """A bare lc in the catalogue is neither A/lc nor B/lc."""
        if name in self._names or "/" not in name:
            return self._names.get(name, self._endings.get(name, -1))
        shorter = (self._names[ending] for ending in endings(name)[:-1] if ending in self._names)
        return self._endings.get(name, next(shorter, -1))

    def _search(self, catalogue: str, number: int) -> tuple[_Stars, int] | None:
        if stars := self._stars.get(catalogue):
            at = int(stars.numbers.searchsorted(number))
            if at < len(stars.numbers) and stars.numbers[at] == number:
                return stars, at
        return None

    def contains(self, star_ids: Iterable[str]) -> Mask:
        return np.array([self._locate(star_id) is not None for star_id in star_ids], np.bool_)

    def lookup(self, star_ids: Iterable[str]) -> dict[str, NDArray[Any]]:
        """Every column for these stars: NaN, or empty words, where the star or the value is missing."""
        places = [self._locate(star_id) for star_id in star_ids]
        found: dict[str, NDArray[Any]] = {
            column: np.array([p[0].values[column][p[1]] if p and column in p[0].values else np.nan for p in places])
            for column in self.columns
        }
        for column in found.keys() & _WORD_COLUMNS:
            found[column] = self._labels[np.nan_to_num(found[column]).astype(np.int64)]
        return found

    def ids(self) -> list[str]:
        """Every star, under its main id."""
        names = [
            next((short for short in endings(name)[:0:-1] if self._number_of(short) == number), name)
            for name, number in self._names.items()
        ]
        return [
            join_id(catalogue, number, names)
            for catalogue, stars in self._stars.items()
            if stars.main
            for number in stars.numbers.tolist()
        ]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        ids = self.ids()
        return pd.DataFrame({"star_id": ids, **self.lookup(ids)})


def read_labels(table: Any, extra_columns: Sequence[str] = ()) -> Catalog:
    """A catalogue with `label`, any of `numax` and the stellar columns, and those that the user names."""
    columns = dict.fromkeys((LABEL, *STAR_COLUMNS, "numax", *extra_columns))
    return Catalog.read(table, tuple(columns), required=(LABEL, *extra_columns))


def _read(
    table: Table, name: str, columns: Sequence[str], required: Sequence[str]
) -> tuple[dict[str, _Stars], dict[str, int], NDArray[np.object_], str]:
    sources = _value_columns(table, name, columns, required)
    id_columns = _id_columns(table, name)
    main = next(iter(id_columns))
    worded = {column: sources.pop(column) for column in _WORD_COLUMNS if column in sources}
    names: dict[str, int] = {}
    labels = {"": 0}
    # Bytes grow in place, where a list of arrays would leave as much memory again in holes.
    parts: defaultdict[str, defaultdict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    main_catalogues = set()
    for batch in table.batches(list(set(sources.values())), [*id_columns, *worded.values()]):
        values = {column: batch[source] for column, source in sources.items()}
        if _BLUE in values:
            values["bp_rp"] = values.pop(_BLUE) - values.pop(_RED)
        values |= {column: _label_codes(batch[source], labels) for column, source in worded.items()}
        for id_column, owner in id_columns.items():
            for catalogue, numbers, rows in parse_ids(batch[id_column], owner, names, id_column == main):
                parts[catalogue][""] += numbers.data
                for column, cells in values.items():
                    parts[catalogue][column] += cells[rows].data
                if id_column == main:
                    main_catalogues.add(catalogue)
    if not parts:
        raise InputError("lists no stars")
    stars = {
        catalogue: _merge(pieces, catalogue in main_catalogues, name, catalogue, names)
        for catalogue, pieces in parts.items()
    }
    return stars, names, np.array(list(labels), object), id_columns[main]


def _value_columns(table: Table, name: str, columns: Sequence[str], required: Sequence[str]) -> dict[str, str]:
    by_key = keyed(table.names)
    sources = {}
    for column in columns:
        keys = VALUE_COLUMNS.get(column, parse(column).key).split()
        if source := column if column in table.names else next((by_key[key] for key in keys if key in by_key), None):
            sources[column] = source
    if "radius" in sources and _OTHER_RADIUS.search(table.label(sources["radius"])):
        del sources["radius"]
    if "bp_rp" in columns and "bp_rp" not in sources and {_BLUE, _RED} <= by_key.keys():
        sources |= {band: by_key[band] for band in (_BLUE, _RED)}
    missing = [column for column in required if column not in sources] or ([] if sources else list(columns))
    if missing:
        raise InputError(f"has no column named {' or '.join(missing)}; its columns are {', '.join(table.names[:20])}")
    near_misses = [column for key, column in by_key.items() if re.search("teff|temp", key)]
    if "teff" in columns and "teff" not in sources and near_misses:
        warnings.warn(f"{name}: {near_misses[0]} is not read; if it is Teff in kelvin, name it teff", stacklevel=1)
    return sources


def _id_columns(table: Table, name: str) -> dict[str, str]:
    """Each column of ids and the catalogue of its bare numbers, the main column first."""
    by_key = keyed(table.names)
    found = {by_key[key]: ID_COLUMNS[key] for key in (*_ID_PREFERENCE, *ID_COLUMNS) if key in by_key}
    if not found:
        raise InputError(f"has no column of ids (star_id, tic, kic, epic or ID) among {', '.join(table.names[:20])}")
    if "id" in by_key and (spelled := _spelled_ids(table, [column for column in found if not found[column]])):
        del found[by_key["id"]]  # beside ids such as TIC 123, it numbers the rows
        found, by_key = {spelled: BARE} | found, {key: column for key, column in by_key.items() if key != "id"}
    # MAST calls the TIC number `ID`. A TESS magnitude beside it, or the file's name, says whose it is.
    in_name = re.search(r"(?<![a-z])(tic|kic|epic)(?![a-uw-z])", name.lower())
    hint = "TIC" if by_key.keys() & {"tmag", "tessmag"} else in_name[1].upper() if in_name else BARE
    if "id" in by_key and "starid" not in by_key and hint not in (BARE, *found.values()):
        found = {by_key["id"]: hint} | {column: owner for column, owner in found.items() if column != by_key["id"]}
    main = next(iter(found))
    return {main: found[main] or (hint if hint not in found.values() else BARE)} | {
        column: owner for column, owner in found.items() if owner in MISSION_OF and column != main
    }


def _spelled_ids(table: Table, columns: list[str]) -> str | None:
    """Of several columns that name no catalogue, the first whose cells do."""
    batch = next(table.batches([], columns), {}) if len(columns) > 1 else {}
    cells = {column: filter(None, batch[column][:100].to_pylist()) for column in batch}
    return next((column for column in cells if any(is_mission_id(canonical_id(c)) for c in cells[column])), None)


def _label_codes(column: Any, labels: dict[str, int]) -> Floats:
    cells = column.to_pylist()
    codes = {cell: labels.setdefault(_label(cell or ""), len(labels)) or np.nan for cell in dict.fromkeys(cells)}
    return np.array([codes[cell] for cell in cells], np.float64)


def _label(cell: str) -> str:
    """Our own classes may be spelled freely, as in "Solar-like" or "δ Scuti". Other labels stay as they are."""
    cell = unwrap(cell)
    ours = _TITLES.get(cell.lower(), re.sub(r"[\s-]+", "_", cell.lower()))
    return ours if ours in CLASSES or ours in KEPLER_GROUPS else "" if cell in BLANKS else cell


def _merge(columns: dict[str, bytearray], main: bool, name: str, catalogue: str, names: dict[str, int]) -> _Stars:
    """One row per star. Where a star's rows disagree, the value is missing: either might be the wrong one."""
    numbers = np.frombuffer(columns.pop(""), np.int64)
    order = np.argsort(numbers)
    numbers.sort()
    repeated = numbers[1:] == numbers[:-1]
    first = np.flatnonzero(np.append(True, ~repeated)) if repeated.any() else None
    stars = _Stars(numbers if first is None else numbers[first], {}, main)
    for column in list(columns):
        values = _plausible(np.frombuffer(columns.pop(column))[order], column)
        if first is not None:
            highest, values = np.fmax.reduceat(values, first), np.fmin.reduceat(values, first)
            conflicts = np.flatnonzero(values < highest)
            values[conflicts] = np.nan
            if len(conflicts) and main:
                shown = [join_id(catalogue, number, list(names)) for number in stars.numbers[conflicts[:3]]]
                warnings.warn(
                    f"{name}: conflicting duplicate rows give different values of {column} for {len(conflicts):,} "
                    f"star(s), such as {', '.join(shown)}; those values are taken as missing",
                    stacklevel=1,
                )
        stars.values[column] = values
    return stars


def _plausible(values: Floats, column: str) -> Floats:
    """Zero, -999 and the like stand for "unknown". A whole column of impossible temperatures is a mistake."""
    low, high = _RANGES.get(column, (-1e300, 1e300))
    usable = (values >= low) & (values <= high)
    if column in ("teff", "teff_err", "radius"):
        usable &= ~np.isin(values, PLACEHOLDERS)
    if column == "teff" and np.count_nonzero(too_cool := (values > 1) & (values < low)) > np.count_nonzero(usable):
        raise InputError(f"has temperatures such as {values[too_cool][0]:g}: give teff in kelvin, as in 5800")
    values[~usable] = np.nan
    return values

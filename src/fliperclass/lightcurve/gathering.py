"""Copying the good rows out of a table's columns. Those of an archive's FITS file are read where they lie."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fliperclass.compiled import inner, kernel
from fliperclass.units import Floats, Integers

LARGEST = 1e30  # no measurement is this large, and its square would overflow single precision
_ARCHIVE_TYPES = tuple(map(np.dtype, (">f8", ">f4", ">f4", ">i4")))  # of time, flux, raw flux and quality
_BITS_64, _BITS_32 = np.dtype(np.uint64), np.dtype(np.uint32)

Column = NDArray[Any]


def good_rows(
    time: Column, flux: Column, raw: Column, quality: Column | None, mask: int
) -> tuple[Floats, Integers, bool, bool]:
    """Time, flux and raw flux at the start of three lines; their rows; if the times rise; and if all have `raw`."""
    kept, rows = np.empty((3, len(time))), np.empty(len(time), np.int64)
    if quality is not None and (time.dtype, flux.dtype, raw.dtype, quality.dtype) == _ARCHIVE_TYPES:
        columns: list[Column] = [time.view(_BITS_64), flux.view(_BITS_32), raw.view(_BITS_32), quality.view(_BITS_32)]
        mask = int.from_bytes((mask & 0xFFFFFFFF).to_bytes(4, "big"), "little")
    else:  # one type for all others, so that the kernel is compiled only twice
        flags = np.zeros(len(time), np.int64) if quality is None else np.ascontiguousarray(quality, np.int64)
        columns = [*(np.ascontiguousarray(column, np.float64) for column in (time, flux, raw)), flags]
    count, rising, has_raw = _copy(columns[0], columns[1], columns[2], columns[3], mask, kept, rows)
    return kept, rows[:count], rising, has_raw


@kernel
def _copy(
    times: Column, fluxes: Column, raws: Column, quality: Column, mask: int, kept: Floats, rows: Integers
) -> tuple[int, bool, bool]:
    count, rising, last, has_raw = np.uint64(0), True, -np.inf, True
    for row in range(len(times)):
        time, flux, raw = _number(times[row]), _number(fluxes[row]), _number(raws[row])
        if abs(time) < LARGEST and abs(flux) < LARGEST and np.int64(quality[row]) & mask == 0:
            rising, last, has_raw = rising & (time > last), time, has_raw & (abs(raw) < LARGEST)
            kept[0, count], kept[1, count], kept[2, count], rows[count] = time, flux, raw, row
            count += np.uint64(1)
    return int(np.int64(count)), rising, has_raw


@inner
def _number(cell: Any) -> float:
    """A number as it is, or from the bits of a big-endian one, which numba cannot take."""
    if isinstance(cell, np.uint32):
        return np.float64(np.uint32(_reversed(cell)).view(np.float32))
    if isinstance(cell, np.uint64):
        low, high = _reversed(np.uint32(cell >> np.uint64(32))), _reversed(np.uint32(cell & np.uint64(0xFFFFFFFF)))
        return np.uint64(np.uint64(high) << np.uint64(32) | np.uint64(low)).view(np.float64)
    return cell


@inner
def _reversed(bits: np.uint32) -> np.uint32:
    """The bytes in the other order. The compiler knows this for one instruction."""
    return np.uint32((bits & 0xFF) << 24 | (bits & 0xFF00) << 8 | (bits >> 8) & 0xFF00 | bits >> 24)

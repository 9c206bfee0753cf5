"""FITS tables, through rustfits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import rustfits

from fliperclass.errors import InputError
from fliperclass.inputs.limits import check_rows
from fliperclass.inputs.products import KEPSEISMIC_ORIGIN
from fliperclass.inputs.source import Source
from fliperclass.inputs.tables.base import Batch, Table
from fliperclass.inputs.tables.fits_view import view
from fliperclass.inputs.tables.memory import MemoryTable, to_floats, to_text

_TABLES = (rustfits.TableHDU, rustfits.AsciiTableHDU)
_BATCH_ROWS = 1 << 18


class _Guard:
    """Turns the library's complaints into ours. A Rust panic is a BaseException with no class to import."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, traceback: object) -> None:
        if kind is None or issubclass(kind, InputError):
            return
        if issubclass(kind, OSError | ValueError | LookupError | OverflowError) or kind.__name__ == "PanicException":
            cut = any(sign in str(error) for sign in ("truncated", "fill whole buffer", "shorter than"))
            raise InputError("is cut short" if cut else f"is a damaged FITS file ({error})") from error


_guard = _Guard()


def open_fits(source: Source) -> Table:
    if not source.on_disk:
        content = source.read()
        with suppress(InputError), _guard:
            if table := view(content):
                return table
    with _guard:
        if source.on_disk:
            file = rustfits.FITS(source.path, lenient=True)
        else:
            file = rustfits.FITS.from_bytes(source.read(), lenient=True)
        try:
            for hdu in file:
                if isinstance(hdu, _TABLES):
                    return FitsTable(file, hdu, source.size)
            image = _spectrum_image(file[0], source.size)
        except BaseException:
            file.close()
            raise
        file.close()
        return image


def _spectrum_image(hdu: Any, size: int) -> Table:
    """KEPSEISMIC stores a spectrum as an image of two columns, under a header that describes its light curve."""
    if hdu.header.get("ORIGIN") != KEPSEISMIC_ORIGIN or len(hdu.shape) != 2 or hdu.shape[1] != 2:
        cause = "an image, not a light curve" if hdu.has_data else "cut short or empty: it has a header but no table"
        raise InputError(f"is {cause}")
    _check_extent(hdu.shape[0] * abs(hdu.bitpix) // 4, size)
    image = hdu.read()
    table = MemoryTable({"frequency": image[:, 0], "PSD": image[:, 1]})
    table.units, table.header, table.format = {"frequency": "Hz", "PSD": "ppm2/uHz"}, hdu.header, "KEPSEISMIC"
    return table


def _check_extent(data_bytes: int, size: int) -> None:
    """Before any memory is set aside on the header's word."""
    if not 0 <= data_bytes <= size:
        raise InputError(f"is cut short: it has {size:,} bytes, and its header promises {data_bytes:,}")


class FitsTable(Table):
    """The first table of a file."""

    format = "FITS"

    def __init__(self, file: Any, hdu: Any, size: int) -> None:
        self._file, self._hdu, self._size = file, hdu, size
        self.header, self.table_header = file[0].header, hdu.header
        self.names, self.units = hdu.colnames, hdu.units

    def columns(self, numbers: Sequence[str]) -> Batch:
        check_rows(self._hdu.nrows)
        return super().columns(numbers)

    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Batch]:
        wanted = list(dict.fromkeys([*numbers, *text]))
        with _guard:
            _check_extent(self._hdu.nrows * self._hdu.header["NAXIS1"], self._size)
            for start in range(0, self._hdu.nrows, _BATCH_ROWS):
                rows = self._hdu.read(columns=wanted, rows=slice(start, start + _BATCH_ROWS), mask_null=True)
                batch = {name: _numbers(rows[name], name) for name in numbers}
                yield batch | {name: to_text(rows[name]) for name in text}

    def flags(self) -> Any:
        with _guard:
            hdus = self._file.hdus[self._hdu.index + 1 :]
            if hdus and isinstance(hdus[0], rustfits.ImageHDU) and hdus[0].size == self._hdu.nrows:
                return hdus[0].read().ravel()
        return None

    def close(self) -> None:
        self._file.close()


def _numbers(column: Any, name: str) -> Any:
    if column.ndim == 2 and column.shape[1] == 2 and name.lower() == "time":  # astropy splits a Julian date in two
        column = column.sum(axis=1)
    if column.ndim > 1:
        raise InputError(f"is a pixel file, not a light curve: its {name} column holds an array in each row")
    return to_floats(column, name)

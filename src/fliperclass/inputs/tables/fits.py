"""FITS tables, through rustfits."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import rustfits

from fliperclass.errors import InputError
from fliperclass.inputs.content import Content
from fliperclass.inputs.header import KEYWORDS
from fliperclass.inputs.limits import check_rows
from fliperclass.inputs.products import KEPSEISMIC_ORIGIN
from fliperclass.inputs.tables.base import Columns, Table
from fliperclass.inputs.tables.fits_layout import laid_out
from fliperclass.inputs.tables.memory import MemoryTable, to_numbers, to_text

_TABLES = (rustfits.TableHDU, rustfits.AsciiTableHDU)
_BATCH_ROWS = 1 << 18
_KEPSEISMIC_NAME = re.compile(r"_COR_(PSD_)?filt_inp[^/]*$")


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


def open_fits(content: Content) -> Table:
    if not content.on_disk:
        try:
            with _guard:
                if table := laid_out(content.read()):
                    return table
        except InputError:
            pass  # the general reader names the cause better
    with _guard:
        if content.on_disk:
            file = rustfits.FITS(content.path, lenient=True)
        else:
            file = rustfits.FITS.from_bytes(content.read(), lenient=True)
        try:
            for hdu in file:
                if isinstance(hdu, _TABLES):
                    return FitsTable(file, hdu, content.size)
            image = ImageTable(file, content)
        except BaseException:
            file.close()
            raise
        file.close()
        return image


def _keywords(*hdus: Any) -> dict[str, Any]:
    """The first header that has a keyword gives its value."""
    headers = [hdu.header for hdu in reversed(hdus)]
    return {key: header.get(key) for header in headers for key in set(KEYWORDS).intersection(header.keys())}


def _flags_after(file: Any, hdu: Any, rows: int) -> Any:
    hdus = file.hdus[hdu.index + 1 :]
    return hdus[0].read().ravel() if hdus and isinstance(hdus[0], rustfits.ImageHDU) and hdus[0].size == rows else None


class ImageTable(MemoryTable):
    """An image of two columns, as KEPSEISMIC stores spectra and older light curves. Other tools follow it."""

    format = "FITS"

    def __init__(self, file: Any, content: Content) -> None:
        hdu = file[0]
        if len(hdu.shape) != 2 or min(hdu.shape) != 2:
            cause = (
                "an image, not a light curve" if hdu.has_data else "cut short or empty: it has a header but no table"
            )
            raise InputError(f"is {cause}")
        _check_extent(max(hdu.shape) * abs(hdu.bitpix) // 4, content.size)
        axis, values = hdu.read().T if hdu.shape[1] == 2 else hdu.read()
        header = _keywords(hdu)
        if _KEPSEISMIC_NAME.search(content.path):
            header["ORIGIN"] = KEPSEISMIC_ORIGIN
        self.named = header.get("ORIGIN") == KEPSEISMIC_ORIGIN
        in_hz = self.named and not (abs(axis) > 1).any()
        names = ("frequency", "PSD") if in_hz else ("TIME", "FLUX") if self.named else ("col1", "col2")
        super().__init__(dict(zip(names, (axis, values), strict=True)))
        self.header, self.units = header, {"frequency": "Hz", "PSD": "ppm2/uHz"}
        self._flags = _flags_after(file, hdu, len(axis))

    def flags(self) -> Any:
        return self._flags


def _check_extent(data_bytes: int, size: int) -> None:
    """Before any memory is set aside on the header's word."""
    if not 0 <= data_bytes <= size:
        raise InputError(f"is cut short: it has {size:,} bytes, and its header promises {data_bytes:,}")


class FitsTable(Table):
    """The first table of a file."""

    format = "FITS"

    def __init__(self, file: Any, hdu: Any, size: int) -> None:
        self._file, self._hdu, self._size = file, hdu, size
        self.header = _keywords(file[0], hdu)
        self.names, self.units = hdu.colnames, hdu.units

    def columns(self, numbers: Sequence[str]) -> Columns:
        check_rows(self._hdu.nrows)
        return super().columns(numbers)

    def batches(self, numbers: Sequence[str], text: Sequence[str] = ()) -> Iterator[Columns]:
        wanted = list(dict.fromkeys([*numbers, *text]))
        with _guard:
            _check_extent(self._hdu.nrows * self._hdu.header["NAXIS1"], self._size)
            for start in range(0, self._hdu.nrows, _BATCH_ROWS):
                rows = self._hdu.read(columns=wanted, rows=slice(start, start + _BATCH_ROWS), mask_null=True)
                batch = {name: _numbers(rows[name], name) for name in numbers}
                yield batch | {name: to_text(rows[name]) for name in text}

    def flags(self) -> Any:
        with _guard:
            return _flags_after(self._file, self._hdu, self._hdu.nrows)

    def close(self) -> None:
        self._file.close()


def _numbers(column: Any, name: str) -> Any:
    if column.ndim == 2 and column.shape[1] == 2 and name.lower() == "time":  # astropy splits a Julian date in two
        column = column.sum(axis=1)
    if column.ndim > 1:
        raise InputError(f"is a pixel file, not a light curve: its {name} column holds an array in each row")
    return to_numbers(column, name)

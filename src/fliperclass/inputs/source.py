"""The bytes of a file, wherever it lies and however it is packed."""

import io
import lzma
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any

from isal import isal_zlib

from fliperclass.errors import InputError
from fliperclass.inputs.limits import CHUNK_BYTES, check_size, drain
from fliperclass.inputs.remote import fetch, is_url

_PACKERS = {b"\x1f\x8b": "isal.igzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_PACKED = tuple(_PACKERS)
_DAMAGE: Any = (EOFError, OSError, isal_zlib.error, lzma.LZMAError)
_START_BYTES = 16
_HELD_BYTES = 16 << 20  # a file up to this size, as a sector at 20 s is, is read in one go


class Source:
    """`limited`: refuse more than the stated size for one light curve."""

    def __init__(self, path: str, limited: bool = True) -> None:
        self.path, self.limited = path, limited
        self._content = fetch(path) if is_url(path) else None
        self._packer: Any = None
        self.start, self.size = self._peek()
        if limited:
            check_size(self.size)
        if self.start.startswith(_PACKED):
            self._packer = import_module(next(name for magic, name in _PACKERS.items() if self.start.startswith(magic)))
            with self.open() as stream:
                self.start = stream.read(CHUNK_BYTES)
            if len(self.start) < CHUNK_BYTES:  # that was all of it, so never unpack it again
                self._content, self._packer = self.start, None
        self.is_fits = self.start.startswith(b"SIMPLE  =")
        # Libraries take a name that ends in .gz at its word, though a browser may have unpacked the file.
        self.on_disk = self._content is None and self._packer is None and not path.lower().endswith(".gz")

    def _peek(self) -> tuple[bytes, int]:
        if self._content is None:
            try:
                with open(self.path, "rb", buffering=0) as file:  # noqa: PTH123
                    status = os.fstat(file.fileno())
                    if status.st_size > _HELD_BYTES:
                        return file.read(_START_BYTES), status.st_size
                    self._content = file.readall() if stat.S_ISREG(status.st_mode) else drain(file)
            except OSError as error:
                raise InputError(f"cannot be opened: {error.strerror}") from error
        return self._content[:_START_BYTES], len(self._content)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes as a stream."""
        try:
            with open(self.path, "rb") if self._content is None else io.BytesIO(self._content) as stream:  # noqa: PTH123
                yield stream if self._packer is None else self._packer.open(stream)
        except _DAMAGE as error:
            raise InputError(f"is {'cut short' if isinstance(error, EOFError) else 'damaged'} ({error})") from error

    def read(self) -> bytes:
        """All the unpacked bytes. From then on, `size` counts those."""
        if self._content is None or self._packer is not None:
            with self.open() as stream:
                self._content = drain(stream) if self.limited else stream.read()
        self._packer, self.size = None, len(self._content)
        return self._content

"""The bytes of a file, wherever it lies and however it is packed."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any

from fliperclass.errors import InputError
from fliperclass.inputs import options
from fliperclass.inputs.remote import fetch, is_url

_PACKERS = {b"\x1f\x8b": "isal.igzip", b"BZh91AY": "bz2", b"\xfd7zXZ": "lzma"}
_CHUNK_BYTES = 1 << 22
_START_BYTES = 16


class Source:
    """`limited`: refuse more than the stated size for one light curve."""

    def __init__(self, path: str, content: bytes | None = None, limited: bool = True) -> None:
        self.path, self.limited = path, limited
        self._content = fetch(path) if content is None and is_url(path) else content
        self._packer: Any = None
        self.start, self.size = self._peek()
        self.check_size(self.size)
        if packer := next((name for magic, name in _PACKERS.items() if self.start.startswith(magic)), None):
            self._packer = import_module(packer)
            with self.open() as stream:
                self.start = stream.read(_CHUNK_BYTES)
            if len(self.start) < _CHUNK_BYTES:  # that was all of it, so never unpack it again
                self._content, self._packer = self.start, None
        self.is_fits = self.start.startswith(b"SIMPLE  =")
        # Libraries take a name that ends in .gz at its word, though a browser may have unpacked the file.
        self.on_disk = self._content is None and self._packer is None and not path.lower().endswith(".gz")

    def _peek(self) -> tuple[bytes, int]:
        if self._content is None:
            try:
                with open(self.path, "rb", buffering=0) as file:  # noqa: PTH123
                    status = os.fstat(file.fileno())
                    if stat.S_ISREG(status.st_mode):
                        return file.read(_START_BYTES), status.st_size
                    self._content = self._drain(file)  # a pipe can be read only once
            except (OSError, ValueError) as error:
                raise InputError(f"cannot be opened: {getattr(error, 'strerror', None) or error}") from error
        return self._content[:_START_BYTES], len(self._content)

    def check_size(self, size: int) -> None:
        if self.limited:
            options.check_size(size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes as a stream."""
        damage = (EOFError, OSError, *_errors_of(self._packer))
        try:
            with open(self.path, "rb") if self._content is None else io.BytesIO(self._content) as stream:  # noqa: PTH123
                yield stream if self._packer is None else self._packer.open(stream)
        except damage as error:
            raise InputError(f"is {'cut short' if isinstance(error, EOFError) else 'damaged'} ({error})") from error

    def read(self) -> bytes:
        if self._content is not None and self._packer is None:
            return self._content
        with self.open() as stream:
            return self._drain(stream)

    def _drain(self, stream: IO[bytes]) -> bytes:
        content = io.BytesIO()
        while chunk := stream.read(_CHUNK_BYTES):
            self.check_size(content.tell() + len(chunk))
            content.write(chunk)
        return content.getvalue()


def _errors_of(packer: Any) -> tuple[type[Exception], ...]:
    """Each unpacker has an error of its own for damaged data."""
    if hasattr(packer, "isal_zlib"):
        return (packer.isal_zlib.error,)
    return (packer.LZMAError,) if hasattr(packer, "LZMAError") else ()

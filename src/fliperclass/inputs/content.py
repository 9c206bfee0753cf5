"""The content of a file, as bytes or as text, wherever it lies and however it is packed."""

import io
import lzma
import os
import stat
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any

import webencodings
from isal import isal_zlib

from fliperclass.errors import InputError
from fliperclass.inputs.limits import CHUNK_BYTES, check_size, drain
from fliperclass.inputs.remote import fetch, is_url

_GZIP = b"\x1f\x8b"
_PACKERS = {_GZIP: "isal.igzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_PACKED = tuple(_PACKERS)
_DAMAGE: Any = (EOFError, OSError, isal_zlib.error, lzma.LZMAError)
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_START_BYTES = 16
_HELD_BYTES = 16 << 20  # a file up to this size, as a sector at 20 s is, is read in one go


class Content:
    """`limited` refuses more than the stated size for one light curve."""

    __slots__ = ("_held", "_packer", "is_fits", "limited", "path", "size", "start")

    def __init__(self, path: str, limited: bool = True) -> None:
        self.path, self.limited = path, limited
        self._held = fetch(path) if is_url(path) else None
        self._packer: Any = None
        self.start, self.size = self._peek()
        if self.start.startswith(_PACKED):
            self._unpack()
        if limited:
            check_size(self.size)
        self.is_fits = self.start.startswith(b"SIMPLE  =")

    @property
    def on_disk(self) -> bool:
        """Libraries take a name that ends in .gz at its word, though a browser may have unpacked the file."""
        return self._held is None and self._packer is None and not self.path.lower().endswith(".gz")

    def _peek(self) -> tuple[bytes, int]:
        if self._held is None:
            try:
                descriptor = os.open(self.path, _READ_ONLY)
                try:
                    status = os.fstat(descriptor)
                    if status.st_size > _HELD_BYTES:
                        return os.read(descriptor, _START_BYTES), status.st_size
                    self._held = os.read(descriptor, status.st_size)
                    if len(self._held) < status.st_size or not stat.S_ISREG(status.st_mode):  # a pipe, for one
                        self._held += drain(io.FileIO(descriptor, closefd=False))
                finally:
                    os.close(descriptor)
            except OSError as error:
                raise InputError(f"cannot be opened: {error.strerror}") from error
        return self._held[:_START_BYTES], len(self._held)

    def _unpack(self) -> None:
        """A small file is unpacked and held. A large one is measured first, so that refusing it takes no memory."""
        if self._held is not None and self.start.startswith(_GZIP):
            with suppress(*_DAMAGE):  # one call takes half the time of a stream
                unpacker = isal_zlib.decompressobj(31)
                whole = unpacker.decompress(self._held, _HELD_BYTES)
                if unpacker.eof and not unpacker.unused_data:
                    self._held, self.start, self.size = whole, whole[:_START_BYTES], len(whole)
                    return
                del whole
        self._packer = import_module(next(name for magic, name in _PACKERS.items() if self.start.startswith(magic)))
        with self.open() as stream:
            first = stream.read(CHUNK_BYTES)
            self.start, self.size = first[:_START_BYTES], len(first)
            while self.limited and (more := len(stream.read(CHUNK_BYTES))):
                self.size += more
                check_size(self.size)
        if len(first) < CHUNK_BYTES:
            self._held, self._packer = first, None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes as a stream."""
        try:
            with open(self.path, "rb") if self._held is None else io.BytesIO(self._held) as stream:  # noqa: PTH123
                yield stream if self._packer is None else self._packer.open(stream)
        except _DAMAGE as error:
            raise InputError(f"is {'cut short' if isinstance(error, EOFError) else 'damaged'} ({error})") from error

    def read(self) -> bytes:
        """All the unpacked bytes. From then on, `size` counts those."""
        if self._held is None or self._packer is not None:
            with self.open() as stream:
                self._held = stream.read(self.size if self.limited else -1)
            self._packer, self.size = None, len(self._held)
        return self._held

    def text(self, piece_bytes: int = CHUNK_BYTES, errors: str = "replace") -> Generator[tuple[str, bool], None, None]:
        """Pieces of text with plain line ends, and whether each is the last. It is UTF-8, or UTF-16 if so marked."""
        decoder = io.IncrementalNewlineDecoder(webencodings.IncrementalDecoder("utf-8", errors), translate=True)
        if self._held is not None and self._packer is None and self.size < piece_bytes:
            yield decoder.decode(self._held, True), True
            return
        with self.open() as stream:
            last = False
            while not last:
                last = len(piece := stream.read(piece_bytes)) < piece_bytes
                yield decoder.decode(piece, last), last

    def lines(self, errors: str = "replace") -> Iterator[str]:
        """The lines of the text, without their ends."""
        rest = ""
        for piece, _ in self.text(errors=errors):
            *whole, rest = (rest + piece).split("\n")
            yield from whole
        yield rest

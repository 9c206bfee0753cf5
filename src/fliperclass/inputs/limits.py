"""The limits on one light-curve file. A catalogue is streamed, and has none."""

import io
from typing import IO

from fliperclass.errors import InputError

MAX_POINTS = 20_000_000  # thirteen years without a gap at 20 s
MAX_UNPACKED_BYTES = 2 << 30
CHUNK_BYTES = 1 << 22


def check_rows(rows: int) -> None:
    if rows > MAX_POINTS:
        raise InputError(f"has more rows than the limit of {MAX_POINTS:,}")


def check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"is larger, unpacked, than the limit of {MAX_UNPACKED_BYTES / 2**30:g} GiB")


def drain(stream: IO[bytes]) -> bytes:
    """All of a stream whose length is not known beforehand."""
    content = io.BytesIO()
    while chunk := stream.read(CHUNK_BYTES):
        check_size(content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()

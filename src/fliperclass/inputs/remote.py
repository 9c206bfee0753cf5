"""Files behind URLs, through fsspec."""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

from fliperclass.errors import InputError, UsageError, import_extra
from fliperclass.inputs.options import MAX_UNPACKED_BYTES, check_size

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_PUBLIC_BUCKET = "s3://stpubdata"  # MAST's, which needs no account
_VERSION_KEYS = ("ETag", "etag", "LastModified", "Last-Modified", "mtime", "updated", "created", "CRC")


def is_url(path: str) -> bool:
    return "://" in path and _URL.match(path) is not None


@cache
def _has_aws_account() -> bool:
    """Looks in the environment and the user's files only: asking a cloud host for its role would stall elsewhere."""
    session = import_extra("botocore.session", "s3").get_session()
    session.get_component("credential_provider").remove("iam-role")
    return session.get_credentials() is not None


def _filesystem(url: str) -> tuple[Any, str]:
    import fsspec

    settings = {}
    if url.startswith("s3://"):
        import_extra("s3fs", "s3")
        if "anon" not in fsspec.config.conf.get("s3", {}):
            settings["anon"] = url.startswith(_PUBLIC_BUCKET) or not _has_aws_account()
    return fsspec.core.url_to_fs(url, **settings)


def fetch(url: str) -> bytes:
    """Safe to call from many threads, which hides the latency."""
    try:
        filesystem, path = _filesystem(url)
        if url.startswith(("http://", "https://")):
            with filesystem.open(path, "rb", block_size=0) as stream:  # a server need not honour ranges
                content = bytearray()
                while len(content) <= MAX_UNPACKED_BYTES and (chunk := stream.read(1 << 22)):
                    content += chunk
        else:
            content = filesystem.cat_file(path, 0, MAX_UNPACKED_BYTES + 1)
    except UsageError:
        raise
    except Exception as error:  # each protocol's library has errors of its own, with no common base
        raise InputError(f"cannot be fetched: {_describe(error)}") from error
    check_size(len(content))
    return bytes(content)


def listing(url: str) -> Iterator[tuple[str, bool, int, int]]:
    """Each file at, under or matched by a URL: its URL, whether it was named, its size and a version stamp."""
    try:
        filesystem, path = _filesystem(url)
        is_web = url.startswith(("http://", "https://"))
        if "*" in path or (not is_web and ("?" in path or "[" in path)):
            entries = [entry for _, entry in sorted(filesystem.glob(path, detail=True).items())]
        elif is_web and url.endswith("/"):
            entries = [{"name": path, "type": "directory"}]
        elif (entry := filesystem.info(path))["type"] == "directory":
            entries = [entry]
        else:
            yield url, True, entry.get("size") or 0, _version(entry)
            return
        chain = url[url.index("::") :] if "::" in url and not is_web else ""
        for entry in _walk(filesystem, entries):
            yield filesystem.unstrip_protocol(entry["name"]) + chain, False, entry.get("size") or 0, _version(entry)
    except UsageError:
        raise
    except Exception as error:  # as in `fetch`
        raise UsageError(f"{url} cannot be listed: {_describe(error)}") from error


def _walk(filesystem: Any, entries: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """One folder at a time, since a bucket may hold millions of files."""
    for entry in entries:
        name = entry["name"].rstrip("/")
        if entry["type"] != "directory":
            yield entry
            continue
        inside = [
            child
            for child in filesystem.ls(entry["name"], detail=True)
            if (rest := child["name"].removeprefix(name).strip("/")) and child["name"].startswith(name)
            if not rest.startswith((".", "?"))
        ]
        filesystem.invalidate_cache(entry["name"])
        yield from _walk(filesystem, sorted(inside, key=lambda child: child["name"]))


def _version(entry: dict[str, Any]) -> int:
    return zlib.crc32(repr([entry.get(key) for key in _VERSION_KEYS]).encode())


def _describe(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError):  # over HTTP, fsspec says this of any failure
        return str(error.__cause__ or "there is no such file")
    return str(error) or type(error).__name__

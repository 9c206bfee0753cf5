"""Files behind URLs, through fsspec."""

import re
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from fliperclass.errors import InputError, UsageError, import_extra
from fliperclass.inputs.limits import check_size, drain

REQUESTS_AT_ONCE = 64

Entry = dict[str, Any]  # as fsspec describes a file or folder

_WEB = ("http://", "https://")
_USUAL_BYTES = 64 << 20  # more than any archive's light curve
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
        if url.startswith(_WEB):
            with filesystem.open(path, "rb", block_size=0) as stream:  # a server need not honour ranges
                return drain(stream)
        content = filesystem.cat_file(path, start=0, end=_USUAL_BYTES)  # one request, where asking the size makes two
        if len(content) < _USUAL_BYTES:
            return content
        check_size(filesystem.size(path))
        return filesystem.cat_file(path)
    except (InputError, UsageError):
        raise
    except Exception as error:  # each protocol's library has errors of its own, with no common base
        raise InputError(f"cannot be fetched: {_describe(error)}") from error


def listing(url: str) -> Iterator[tuple[str, bool, int, int]]:
    """Each file at, under or matched by a URL: its URL, whether it was named, its size and a version stamp."""
    try:
        filesystem, path = _filesystem(url)
        is_web = url.startswith(_WEB)
        if "*" in path or (not is_web and ("?" in path or "[" in path)):
            entries = [entry for _, entry in sorted(filesystem.glob(path, detail=True).items())]
        elif is_web and url.endswith("/"):
            entries = [{"name": path, "type": "directory"}]
        elif (entry := filesystem.info(path))["type"] == "directory":
            entries = [entry]
        else:
            yield url, True, entry.get("size") or 0, _version(entry)
            return
        outer = url[url.index("::") :] if "::" in url and not is_web else ""
        for entry in _walk(filesystem, iter(entries)):
            yield filesystem.unstrip_protocol(entry["name"]) + outer, False, entry.get("size") or 0, _version(entry)
    except UsageError:
        raise
    except Exception as error:  # as in `fetch`
        raise UsageError(f"{url} cannot be listed: {_describe(error)}") from error


def _walk(filesystem: Any, entries: Iterator[Entry]) -> Iterator[Entry]:
    """In order, and a few folders at a time: a bucket may hold millions, one for each star."""
    while page := list(islice(entries, REQUESTS_AT_ONCE)):
        if all(entry["type"] != "directory" for entry in page):
            yield from page
            continue
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            listings = list(threads.map(partial(_contents, filesystem), page))
        yield from _walk(filesystem, chain.from_iterable(listings))


def _contents(filesystem: Any, entry: Entry) -> list[Entry]:
    """What a folder holds; a file stands for itself. A web page also links to its parent, and to itself sorted anew."""
    if entry["type"] != "directory":
        return [entry]
    folder = entry["name"].rstrip("/")
    inside = [
        child
        for child in filesystem.ls(entry["name"], detail=True)
        if child["name"].startswith(folder) and child["name"].removeprefix(folder).strip("/")[:1] not in ("", ".", "?")
    ]
    filesystem.invalidate_cache(entry["name"])
    return sorted(inside, key=lambda child: child["name"])


def _version(entry: Entry) -> int:
    return zlib.crc32(repr([entry.get(key) for key in _VERSION_KEYS]).encode())


def _describe(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError):  # over HTTP, fsspec says this of any failure
        return str(error.__cause__ or "there is no such file")
    return str(error) or type(error).__name__

"""Files behind URLs, through fsspec."""

import re
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from fliperclass.errors import InputError, UsageError, import_extra
from fliperclass.inputs.limits import check_size, drain

REQUESTS_AT_ONCE = 64
SILENCE_S = 20.0  # after which a web server is given up
ATTEMPTS, RETRY_PAUSE_S = 3, 1.0
BUSY_STATUSES = (429, 502, 503, 504)

Result = TypeVar("Result")
Entry = dict[str, Any]  # as fsspec describes a file or folder

_WEB = ("http://", "https://")
_USUAL_BYTES = 64 << 20  # more than any archive's light curve
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_PUBLIC_BUCKET = "s3://stpubdata/"  # MAST's, which needs no account
_VERSION_KEYS = ("ETag", "etag", "LastModified", "Last-Modified", "mtime", "updated", "created", "CRC")


def is_url(path: str) -> bool:
    return "://" in path and _URL.match(path) is not None


def retried(call: Callable[[], Result], passes: Callable[[BaseException], bool]) -> Result:
    """Call again after a failure that may pass. No HTTP library does that once an answer has begun to arrive."""
    for attempt in range(1, ATTEMPTS):
        try:
            return call()
        except Exception as error:
            if not passes(error):
                raise
        time.sleep(RETRY_PAUSE_S * attempt)
    return call()


def _may_pass(error: BaseException) -> bool:
    """Whether a web server dropped the connection or was busy. Silence has already been waited out."""
    from aiohttp import ClientConnectionError, ClientPayloadError

    if isinstance(error, FileNotFoundError) and error.__cause__:
        error = error.__cause__
    dropped = isinstance(error, ClientConnectionError | ClientPayloadError) and not isinstance(error, TimeoutError)
    return dropped or getattr(error, "status", None) in BUSY_STATUSES


@cache
def _has_aws_account() -> bool:
    """As the AWS tools find one: in the environment, the user's files, or the role of the container or instance."""
    return import_extra("botocore.session", "s3").get_session().get_credentials() is not None


def _filesystem(url: str) -> tuple[Any, str]:
    """What the user has set in fsspec's configuration stands."""
    import fsspec

    outermost = url.rpartition("::")[2] if is_url(url.rpartition("::")[2]) else url  # as in zip://a.fits::https://...
    protocol = outermost.partition("://")[0]
    theirs, settings = fsspec.config.conf.get(protocol, {}), {}
    if protocol == "s3":
        import_extra("s3fs", "s3")
        # s3fs has time-outs and retries of its own, which botocore's would multiply by five.
        settings["config_kwargs"] = {"retries": {"total_max_attempts": 2}} | theirs.get("config_kwargs", {})
        if not theirs.keys() & {"anon", "key", "profile"}:
            settings["anon"] = f"{outermost}/".startswith(_PUBLIC_BUCKET) or not _has_aws_account()
    elif outermost.startswith(_WEB):
        from aiohttp import ClientTimeout

        patience = ClientTimeout(sock_connect=SILENCE_S, sock_read=SILENCE_S)  # a slow transfer may take any time
        settings["client_kwargs"] = {"timeout": patience} | theirs.get("client_kwargs", {})
    return fsspec.core.url_to_fs(url, **(settings if outermost == url else {protocol: settings}))


def fetch(url: str) -> bytes:
    """Safe to call from many threads, which hides the latency."""
    try:
        filesystem, path = _filesystem(url)
        if url.startswith(_WEB):
            return retried(partial(_streamed, filesystem, path), _may_pass)
        content = filesystem.cat_file(path, start=0, end=_USUAL_BYTES)  # one request, where asking the size makes two
        if len(content) < _USUAL_BYTES:
            return content
        check_size(filesystem.size(path))
        return filesystem.cat_file(path)
    except (InputError, UsageError):
        raise
    except Exception as error:  # each protocol's library has errors of its own, with no common base
        raise InputError(f"cannot be fetched: {_describe(error)}") from error


def _streamed(filesystem: Any, url: str) -> bytes:
    """A server need not honour ranges. Any `size` spares fsspec the request for it."""
    with filesystem.open(url, "rb", block_size=0, size=1) as stream:
        return drain(stream)


def listing(url: str) -> Iterator[tuple[str, bool, int, int]]:
    """Each file at, under or matched by a URL: its URL, whether it was named, its size and a version stamp."""
    try:
        filesystem, path = _filesystem(url)
        is_web = url.startswith(_WEB)
        if "*" in path or (not is_web and ("?" in path or "[" in path)):
            entries = [
                entry for _, entry in sorted(retried(partial(filesystem.glob, path, detail=True), _may_pass).items())
            ]
        elif is_web and url.endswith("/"):
            entries = [{"name": path, "type": "directory"}]
        elif (entry := retried(partial(filesystem.info, path), _may_pass))["type"] == "directory":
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
        for child in retried(partial(filesystem.ls, entry["name"], detail=True), _may_pass)
        if child["name"].startswith(folder) and child["name"].removeprefix(folder).strip("/")[:1] not in ("", ".", "?")
    ]
    filesystem.invalidate_cache(entry["name"])
    return sorted(inside, key=lambda child: child["name"])


def _version(entry: Entry) -> int:
    return zlib.crc32(repr([entry.get(key) for key in _VERSION_KEYS]).encode())


def _describe(error: BaseException) -> str:
    if isinstance(error, TimeoutError) or isinstance(error.__cause__, TimeoutError):
        return "the server timed out"
    if isinstance(error, FileNotFoundError):  # over HTTP, fsspec says this of any failure
        return str(error.__cause__ or "there is no such file")
    return str(error) or type(error).__name__

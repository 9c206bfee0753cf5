"""MAST's portal through astroquery, with deadlines: left alone, it waits on a silent server for ever."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from fliperclass.errors import InputError, import_extra
from fliperclass.inputs.remote import ATTEMPTS, BUSY_STATUSES, RETRY_PAUSE_S, retried

DEADLINE_S = 120.0  # for one query, however often MAST answers that it is still executing
SILENCE_S = 60.0
POLL_PAUSE_S = 0.5


class Portal:
    def __init__(self) -> None:
        mast = import_extra("astroquery.mast", "mast")
        self._session = _patient_session()
        self._api = mast.discovery_portal.PortalAPI(self._session)
        self._api.TIMEOUT = DEADLINE_S
        # astroquery fixes its addresses on import; follow its `server` setting as it is now.
        self._api.MAST_REQUEST_URL = f"{mast.conf.server}/api/v0/invoke"
        self._api.COLUMNS_CONFIG_URL = f"{mast.conf.server}/portal/Mashup/Mashup.asmx/columnsconfig"
        self._download_url = f"{mast.conf.server}/api/v0.1/Download/file"

    def rows(self, service: str, params: dict[str, Any]) -> list[dict[str, Any]]:
        """All pages of a query. A failure is never an empty answer."""
        try:
            replies = retried(lambda: self._api.service_request_async(service, dict(params)), _is_cut_off)
            pages = [reply.json() for reply in replies]
            for page in pages:
                if not page or page.get("status") != "COMPLETE":
                    raise InputError(f"MAST reported an error: {(page or {}).get('msg') or 'it gave no reason'}")
            return [dict(row) for page in pages for row in page["data"]]
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise _failure(error) from error

    def download(self, uri: str, path: Path) -> None:
        try:
            retried(partial(self._save, uri, path), _is_cut_off)
        except OSError as error:  # requests' errors are among them
            raise _failure(error) from error

    def _save(self, uri: str, path: Path) -> None:
        with self._session.get(self._download_url, params={"uri": uri}, stream=True) as reply, path.open("wb") as file:
            reply.raise_for_status()
            file.writelines(reply.iter_content(1 << 20))

    def close(self) -> None:
        self._session.close()


def _patient_session() -> Any:
    import requests
    from urllib3.util import Retry

    class Session(requests.Session):
        def send(self, request: Any, **settings: Any) -> Any:
            """Give up on silence, and pause between polls."""
            reply = super().send(request, **settings | {"timeout": SILENCE_S})
            if request.method == "POST" and b'"EXECUTING"' in reply.content[:200]:
                time.sleep(POLL_PAUSE_S)
            return reply

    retry = Retry(
        ATTEMPTS - 1,
        allowed_methods=None,  # MAST's queries are POSTs, but change nothing
        status_forcelist=BUSY_STATUSES,
        backoff_factor=RETRY_PAUSE_S,
        raise_on_status=False,
        respect_retry_after_header=False,  # which may ask for hours
    )
    session = Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    return session


def _is_cut_off(error: BaseException) -> bool:
    import requests

    return isinstance(error, requests.exceptions.ChunkedEncodingError)


def _failure(error: Exception) -> InputError:
    import requests

    if isinstance(error, requests.Timeout | TimeoutError) or "timed out" in str(error):
        cause = "MAST timed out"
    elif isinstance(error, requests.HTTPError) and error.response is not None:
        cause = f"MAST answered with HTTP {error.response.status_code}"
    elif _is_cut_off(error):
        cause = "the transfer from MAST was cut off"
    elif isinstance(error, requests.ConnectionError):
        cause = "MAST cannot be reached"
    elif isinstance(error, requests.RequestException) or not isinstance(error, OSError):
        cause = "MAST's answer cannot be understood"
    else:
        return InputError(f"its download cannot be saved: {error}")
    return InputError(f"{cause}; this says nothing of whether the star has data, so try again later")

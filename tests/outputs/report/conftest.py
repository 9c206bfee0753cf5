import os
import shutil

import pytest
from firefox import firefox

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """A laptop's window. The test fails if anything reaches the console or asks for the network."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(30_000)
    faults = []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    context.on("console", lambda line: line.type in ("error", "warning") and faults.append(line.text))
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.on("request", lambda ask: ask.url.startswith(local) or faults.append(ask.url))
    yield context.new_page()
    context.close()
    # A page that outlives its build finds its files gone, and then moves on to the new build.
    assert [fault for fault in faults if "Failed to load resource" not in fault] == []


@pytest.fixture(scope="package")
def firefox_page(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("there is no firefox on PATH")
    with firefox(program, tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture(params=["page", "firefox_page"], ids=["chromium", "firefox"])
def any_page(request):
    return request.getfixturevalue(request.param)

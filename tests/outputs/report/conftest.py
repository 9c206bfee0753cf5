import os
import shutil

import pytest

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
    context = browser.new_context(viewport={"width": 1366, "height": 768}, offline=True)
    context.set_default_timeout(30_000)
    faults = []
    context.on("console", lambda line: line.type in ("error", "warning") and faults.append(line.text))
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.on("request", lambda ask: ask.url.startswith(("file:", "data:", "blob:")) or faults.append(ask.url))
    context.on("requestfailed", lambda ask: "ABORTED" in ask.failure or faults.append(ask.url))
    yield context.new_page()
    context.close()
    assert faults == []

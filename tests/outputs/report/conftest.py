import os
import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PROGRAMS = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}
LAPTOP = {"width": 1366, "height": 768}


@pytest.fixture(scope="package")
def launch():
    """Gives a browser by its name, started on first use."""
    from playwright.sync_api import Error, sync_playwright

    started = {}

    def browser(name):
        program = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
        if program is None:
            needed = name == "chromium" and os.environ.get("CI") == "true"
            (pytest.fail if needed else pytest.skip)(f"there is no {name} on PATH")
        if name == "chromium" and name not in started:
            started[name] = playwright.chromium.launch(executable_path=program, args=QUIET)
        if name not in started:
            try:  # this channel drives a stock Firefox through WebDriver BiDi
                started[name] = playwright.firefox.launch(executable_path=program, channel="moz-firefox")
            except Error as error:
                pytest.skip(f"Playwright cannot drive this Firefox: {error.message.splitlines()[0]}")
        return started[name]

    with sync_playwright() as playwright:
        yield browser


@pytest.fixture
def page(launch, request):
    """A laptop's window, in Chromium unless a test names another. The test fails on a script's error or warning, and
    on a request that leaves this machine."""
    unset = dict.fromkeys(["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null")  # BiDi lacks them
    context = launch(getattr(request, "param", "chromium")).new_context(viewport=LAPTOP, **unset)
    context.set_default_timeout(30_000)
    faults = []
    local = ("file:", "data:", "blob:", "about:", "http://127.0.0.1:")
    context.on("console", lambda line: line.type in ("error", "warning") and faults.append(line.text))
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.on("request", lambda ask: ask.url.startswith(local) or faults.append(ask.url))
    yield context.new_page()
    context.close()
    # A page that outlives its build finds its files gone, and then moves on to the new build.
    assert [fault for fault in faults if "Failed to load resource" not in fault] == []

"""What the tools that make the docs' pictures and tables share."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

if TYPE_CHECKING:
    from playwright.sync_api import Page

DOCS = Path(__file__).resolve().parents[1] / "docs"
_QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def laptop_window(scale: float = 1.0) -> Iterator["Page"]:
    """Needs the `test` extra, and chromium on PATH."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        yield browser.new_page(viewport={"width": 1366, "height": 768}, device_scale_factor=scale, offline=True)


def save_image(png: bytes, name: str) -> None:
    """With a palette, at a third of the size: the repository keeps every version for ever."""
    (DOCS / "images").mkdir(exist_ok=True)
    image = Image.open(io.BytesIO(png)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=50)
    image.save(DOCS / "images" / name, optimize=True)


def rewrite(page: str, text: str) -> None:
    """Replace the measured part of a page of the docs."""
    start, end = "<!-- measured -->\n", "<!-- end of measured -->"
    before, rest = (DOCS / page).read_text(encoding="utf-8").split(start)
    (DOCS / page).write_text(f"{before}{start}{text.strip()}\n{end}{rest.split(end)[1]}", encoding="utf-8")

"""Remake docs/images/star.png and report.png with the default model. Needs the `test` extra and chromium on PATH.

    python tools/make_images.py STARS

STARS is the folder of real labelled stars, with its labels.csv.
"""

import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import fliperclass

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
GIANT = "KIC10001796"
BROWSER_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


def star_image(stars: Path) -> bytes:
    image = io.BytesIO()
    fliperclass.plot(next(stars.rglob(f"{GIANT}*")), catalog=stars / "labels.csv").savefig(image, format="png", dpi=160)
    return image.getvalue()


def report_image(stars: Path, scratch: Path) -> bytes:
    """The table and one star, after a few verdicts."""
    fliperclass.classify(stars, catalog=stars / "labels.csv", output=scratch / "stars.csv")
    report = fliperclass.report(scratch / "stars.csv", scratch / "report", plots=24, order="random")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1366, "height": 768}, device_scale_factor=1.25)
        page.goto(report.page.as_uri())
        page.click("#start")
        for key in "saaaa":
            page.keyboard.press(key)
        page.evaluate("Promise.all([table.ready, document.getElementById('plot').decode()])")
        return page.screenshot()


def save_small(png: bytes, name: str) -> None:
    Image.open(io.BytesIO(png)).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(
        IMAGES / name, optimize=True
    )


if __name__ == "__main__":
    (stars,) = map(Path, sys.argv[1:])
    save_small(star_image(stars), "star.png")
    with tempfile.TemporaryDirectory() as scratch:
        save_small(report_image(stars, Path(scratch)), "report.png")

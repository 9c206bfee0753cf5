"""Remake docs/images/star.png and report.png with the default model.

    python tools/make_images.py STARS

STARS is the folder of real labelled stars, with its labels.csv.
"""

import io
import sys
import tempfile
from pathlib import Path

from pages import laptop_window, save_image

import fliperclass

GIANT, PULSATOR = "KIC8110811", "KIC 10028433"


def star_image(stars: Path) -> bytes:
    image = io.BytesIO()
    fliperclass.plot(next(stars.rglob(f"{GIANT}*")), catalog=stars / "labels.csv").savefig(image, format="png", dpi=140)
    return image.getvalue()


def report_image(stars: Path, scratch: Path) -> bytes:
    """The table and one star, after a few verdicts."""
    fliperclass.classify(stars, catalog=stars / "labels.csv", output=scratch / "stars.csv")
    report = fliperclass.report(scratch / "stars.csv", scratch / "report", plots=20, order="random", stars=PULSATOR)
    with laptop_window(scale=1.25) as page:
        page.goto(report.page.as_uri())
        page.click("#start")
        for key in "saaaa":
            page.keyboard.press(key)
        page.click(f"#table >> text={PULSATOR}")
        page.evaluate("Promise.all([table.ready, document.getElementById('plot').decode()])")
        return page.screenshot()


if __name__ == "__main__":
    (stars,) = map(Path, sys.argv[1:])
    save_image(star_image(stars), "star.png")
    with tempfile.TemporaryDirectory() as scratch:
        save_image(report_image(stars, Path(scratch)), "report.png")

"""Run `fliperclass reproduce`, and put its tables and figures into docs/paper.md.

    python tools/refresh_paper.py STARS

STARS is the folder of real labelled stars, with its labels.csv.
"""

import sys
import tempfile
from pathlib import Path

from pages import rewrite, save_image

import fliperclass

if __name__ == "__main__":
    (stars,) = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        fliperclass.reproduce(scratch, stars, say=print)
        _title, text = Path(scratch, "reproduction.md").read_text(encoding="utf-8").split("\n", 1)
        for figure in Path(scratch).glob("*.png"):
            save_image(figure.read_bytes(), f"paper-{figure.name}")
            text = text.replace(f"({figure.name})", f"(images/paper-{figure.name})")
    rewrite("paper.md", text.replace("\n## ", "\n### "))

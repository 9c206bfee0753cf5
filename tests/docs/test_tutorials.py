"""Each tutorial's code blocks run as written, in an empty folder, and give what the page says."""

import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import pandas as pd
import pytest

import fliperclass

TUTORIALS = Path(__file__).resolve().parents[2] / "docs" / "tutorials"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def follow(page, folder):
    """Returns the page's Python names, and all that its commands printed."""
    names, printed = {}, ""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, code in BLOCK.findall((TUTORIALS / page).read_text(encoding="utf-8")):
        if language == "python":
            with chdir(folder):
                exec(compile(code, page, "exec"), names)
        else:
            assert language == "sh"
            done = subprocess.run(
                ["bash", "-ec", code], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
            )
            assert done.returncode == ("# exits with 1" in code), done.stderr
            printed += done.stdout + done.stderr
    return SimpleNamespace(**names), printed


def test_every_tutorial_is_listed_and_run():
    for page in {page.name for page in TUTORIALS.glob("*.md")} - {"README.md"}:
        assert f"]({page})" in (TUTORIALS / "README.md").read_text(encoding="utf-8")
        assert f'follow("{page}"' in Path(__file__).read_text(encoding="utf-8")


def test_target_list(tmp_path):
    _, printed = follow("target-list.md", tmp_path)
    stars = fliperclass.read_results(tmp_path / "stars.csv").set_index("star_id")
    assert len(stars) == 9
    assert list(stars.index[stars.status == "error"]) == ["cut_short"]
    assert "not light curves: 3" in printed
    assert (stars.oscillations[pd.read_csv(tmp_path / "labels.csv").star_id] == "detected").all()
    assert (tmp_path / "report" / "index.html").is_file()

    exported = pd.read_csv(tmp_path / "seismic" / "stars.csv", dtype=str)
    assert set(exported.star_id) == {"sim1_000000", "sim4_000000"}
    assert (tmp_path / "seismic" / "info" / "todo.txt").read_text().split() == list(exported.name)
    assert "pysyd run" in printed


def test_notebook(tmp_path):
    matplotlib.use("agg")
    cells, _ = follow("notebook.md", tmp_path)
    cells.plt.close()
    assert (cells.row.star_id, cells.row.class_name, cells.row.oscillations) == ("My giant", "solar_like", "detected")
    assert cells.row.numax == pytest.approx(cells.truth.numax, rel=0.1)
    assert cells.row.logg == pytest.approx(cells.truth.logg, abs=0.1)
    assert (tmp_path / "giant.png").read_bytes().startswith(b"\x89PNG")


def test_own_classes(tmp_path):
    _, printed = follow("own-classes.md", tmp_path)
    scores = fliperclass.evaluate(tmp_path / "others-classified.csv", tmp_path / "others.csv")
    assert set(scores["classes"]) >= {"rrab", "rrc", "contact", "other"}
    assert scores["stars"] == 100
    assert scores["accuracy"] > 0.8  # always answering "other" would score about 0.45
    assert f"{scores['right']} of 100" in printed


def test_catalogue(tmp_path):
    matplotlib.use("agg")
    cells, _ = follow("catalogue.md", tmp_path)
    cells.plt.close("all")
    catalogue = pd.read_csv(tmp_path / "catalogue.csv", index_col="star_id")
    truth = pd.read_csv(tmp_path / "curves" / "labels.csv", index_col="star_id").loc[catalogue.index]
    assert len(catalogue) >= 35
    assert (abs(catalogue.dnu / truth.dnu - 1) < 0.03).mean() > 0.85
    assert catalogue.logg[catalogue.evolutionary_state == "heb"].median() == pytest.approx(2.4, abs=0.15)
    assert cells.star.seismic.mass == pytest.approx(catalogue.mass.max(), rel=1e-4)
    for name in ("kiel.png", "echelle.png"):
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")

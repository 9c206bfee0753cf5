import io

import pandas as pd
from click.testing import CliRunner
from matplotlib.image import imread

from fliperclass.cli import main
from fliperclass.simulation import completeness


def run(*words):
    return CliRunner().invoke(main, ["completeness", "-j", "1", *map(str, words)], catch_exceptions=False)


def test_the_command_draws_the_map_and_prints_its_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(completeness, "NUMAX_EDGES_UHZ", (60, 120))
    monkeypatch.setattr(completeness, "TMAG_EDGES", (5, 7, 12, 13, 16, 17))
    done = run("-o", tmp_path / "map.png", "--stars", 6, "--noise", "noisy")
    counts = pd.read_csv(io.StringIO(done.stdout)).set_index(["tmag_from", "sectors"]).recovered
    assert counts[5].min() >= 5
    assert counts[12, 13] > counts[12, 1]
    assert counts[16].max() == 0
    assert imread(tmp_path / "map.png").std() > 0.1
    assert run("-o", tmp_path / "again.png", "--stars", 6, "--noise", "noisy").stdout == done.stdout


def test_a_bad_output_is_refused_before_any_work(tmp_path):
    for path, cause in ((tmp_path / "map.doc", "must end in"), (tmp_path / "no" / "map.png", "no folder")):
        done = run("-o", path, "--stars", 10**6)
        assert (done.exit_code, cause in done.stderr) == (2, True)

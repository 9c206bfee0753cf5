"""Features are known by name, so a new one disturbs no stored model."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fliperclass
from fliperclass.features.layout import scalars

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_name_cannot_be_declared_twice():
    with pytest.raises(ValueError, match="twice: b"):
        scalars("", "a", "b") + scalars("", "b")


def test_a_dummy_feature_in_the_middle_of_a_group_changes_no_answer(tmp_path):
    package = shutil.copytree(Path(fliperclass.__file__).parent, tmp_path / "fliperclass")
    group = package / "features" / "main_peak.py"
    before = group.read_text(encoding="utf-8")
    after = before.replace('"main_amplitude", ', '"main_amplitude", "dummy", ', 1)
    after = after.replace("    variance = ", "    out.dummy = 1e6\n    variance = ", 1)
    assert after.count("dummy") == 2
    group.write_text(after, encoding="utf-8")
    code = (
        "import sys, fliperclass, fliperclass.features as features\n"
        "assert 'dummy' in features.FEATURES.column\n"
        "fliperclass.classify(sys.argv[1], output='changed.parquet', jobs=1)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code, EXAMPLES], cwd=tmp_path, env=environment, check=True)
    changed, table = fliperclass.read_results(tmp_path / "changed.parquet"), fliperclass.classify(EXAMPLES)
    assert changed.class_name.tolist() == table.class_name.tolist()
    chances = [f"p_{name}" for name in fliperclass.load_model().description.classes]
    assert changed[chances].to_numpy() == pytest.approx(table[chances].to_numpy(), abs=1e-5)

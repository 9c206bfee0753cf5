"""Machine code across upgrades and on unkind machines, in a small copy of the package with kernels of its own."""

import ast
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numba
import numpy as np
import pytest

from fliperclass import kernel_cache, precompile, robust
from fliperclass.compiled import kernel
from fliperclass.kernel_cache import PACKAGE, sources_of

CALLER = """
from fliperclass.compiled import kernel
from fliperclass.callee import scaled

@kernel
def answer(x):
    return scaled(x)
"""
CALLEE = """
from fliperclass.compiled import kernel
from fliperclass import (
    constants,
)

@kernel
def scaled(x):
    return constants.FACTOR * x
"""
AS_IN_1_0_0 = "import numba\nkernel = numba.njit(cache=True)\n"


def answer(root):
    """What a new process gets, and whether from stored code."""
    code = "from fliperclass.caller import answer; print(answer(1), len(answer.stats.cache_hits))"
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | {"PYTHONPATH": str(root)}
    words = subprocess.run([sys.executable, "-B", "-c", code], env=env, capture_output=True, check=True).stdout.split()
    return int(words[0]), bool(int(words[1]))


def test_an_upgrade_in_place_gives_the_new_numbers(tmp_path):
    (package := tmp_path / "a" / "fliperclass").mkdir(parents=True)
    files = {"__init__": "", "compiled": AS_IN_1_0_0, "caller": CALLER, "callee": CALLEE, "constants": "FACTOR = 1"}
    for name, text in files.items():
        (package / f"{name}.py").write_text(text)
    assert answer(package.parent) == (1, False)
    for name in ("compiled.py", "kernel_cache.py"):
        shutil.copy(PACKAGE / name, package)
    for factor in (2, 3):  # the caller's own file stays as it was, as pip leaves it
        (package / "constants.py").write_text(f"FACTOR = {factor}")
        assert answer(package.parent) == (factor, False)
    (package / "unrelated.py").write_text("x = 1")
    assert answer(shutil.copytree(package.parent, tmp_path / "moved", copy_function=shutil.copy)) == (3, True)


def test_the_scan_finds_every_import_that_python_would():
    for path in PACKAGE.rglob("*.py"):
        if "fliperclass.compiled import" not in path.read_text(encoding="utf-8"):
            continue
        for source in filter(lambda source: source.suffix == ".py", sources_of(path)):
            for node in ast.parse(source.read_bytes()).body:
                if isinstance(node, ast.ImportFrom):
                    assert not node.level, f"{source} has a relative import, which the scan does not follow"
                    module = PACKAGE.parent.joinpath(*node.module.split("."))
                    if node.module.startswith("fliperclass") and module.name != "kernel_cache":
                        assert {module.with_suffix(".py"), module / "__init__.py"} & sources_of(path)


def double(x):
    return 2 * x


def is_stored():
    """Calls a new kernel, as a new process would."""
    fresh = kernel(double)
    assert fresh(np.int64(21)) == 42
    return bool(fresh.stats.cache_hits)


@pytest.fixture
def places(tmp_path, monkeypatch):
    """The install, the home and the scratch disk."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(kernel_cache, "PACKAGE", tmp_path / "install")
    monkeypatch.setattr(kernel_cache, "user_cache_dir", lambda *_: tmp_path / "home")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    return [tmp_path / name for name in ("install", "home", "scratch")]


@pytest.mark.parametrize("closed", [0, 1, 2, 3])
def test_code_goes_to_the_first_place_that_takes_it(places, closed):
    for number, place in enumerate(places):
        place.touch() if number < closed else place.mkdir()  # even root can make nothing inside a file
    assert [is_stored(), is_stored()] == [False, closed < 3]
    assert [place for place in places if any(place.rglob("*.nbc"))] == places[closed : closed + 1]


def test_a_full_disk_is_passed_over(places, monkeypatch):
    def replace(draft, target, replace=os.replace):
        if "scratch" not in Path(target).parts:
            raise OSError(28, "No space left on device")
        replace(draft, target)

    places[2].mkdir()
    monkeypatch.setattr(os, "replace", replace)
    assert [is_stored(), is_stored()] == [False, True] and not any(places[1].iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="there is no scratch folder")
def test_a_scratch_folder_that_others_can_write_is_not_used(places):
    (shared := places[2] / f"fliperclass-{os.getuid()}").mkdir(parents=True)
    assert shared not in list(shared.chmod(0o777) or kernel_cache.folders())
    assert shared in list(shared.chmod(0o700) or kernel_cache.folders())


def test_damaged_code_is_compiled_again_and_old_code_is_deleted(places):
    is_stored()
    folder = places[0] / "__pycache__"
    next(folder.glob("*.nbc")).write_bytes(b"cut sh")
    for age_d in (1, 2, 3):
        (old := folder / f"{double.__module__}-source{age_d}-double-0.nbi").touch()
        os.utime(old, (0, old.stat().st_mtime - 86400 * age_d))
    assert [is_stored(), is_stored()] == [False, True]
    assert [path.name.split("-")[1] for path in folder.glob("*-source*")] == ["source1"]


def test_listed_kernels_are_compiled_ahead_once(places, monkeypatch):
    """An entry that no longer fits the source is passed over."""
    vector = ["array", "float64", 1, "C", False, True]
    entries = [["fliperclass.robust", name, [vector]] for name in ("mean", "mean_square", "gone")]
    monkeypatch.setattr(precompile, "_entries", lambda group: entries)
    monkeypatch.setattr(robust, "mean", kernel(robust.mean.py_func))
    monkeypatch.setattr(robust, "mean_square", kernel(robust.mean_square.py_func))
    precompile.compile_usual.__wrapped__(2)
    assert robust.mean(np.arange(3.0)) == 1 and robust.mean.stats.cache_hits
    monkeypatch.delattr(precompile, "_compile")
    precompile.compile_usual.__wrapped__(2)


def test_the_shipped_list_names_kernels_that_exist():
    entries = precompile._entries("usual")
    fitting = 0
    for module, name, arguments in entries:
        with suppress(ImportError, AttributeError):
            function = precompile._named(module, name).py_func
            fitting += len(list(map(precompile.decoded, arguments))) == function.__code__.co_argcount
    assert fitting > 0.9 * len(entries), "the list is out of date: run tools/list_kernels.py"

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_stars import segment, toy_sample

from fliperclass.classes import KEPLER_GROUPS, PAPER_CLASSES
from fliperclass.errors import UsageError
from fliperclass.models import files, load_model, model_path, save_model
from fliperclass.training.paper import fit

# Written by the first release. Never make these two again: every later release must read them as they are.
FORMAT_1 = Path(__file__).parent / "format-1.npz"
STORED = json.loads(FORMAT_1.with_suffix(".json").read_text())


def stored_stars_by(model):
    stars = [[segment(values)] for values in STORED["fliper"]]
    return model.predict(stars, np.array(STORED["teff"], dtype=float)).probabilities


def altered(folder, header=None, arrays=None):
    """The stored model with some header entries or arrays changed; None removes one."""
    path = folder / "altered.npz"
    with zipfile.ZipFile(FORMAT_1) as source, zipfile.ZipFile(path, "w") as target:
        entries = json.loads(source.read("model.json")) | (header or {})
        target.writestr("model.json", json.dumps({key: value for key, value in entries.items() if value is not None}))
        for name in source.namelist()[1:]:
            change = (arrays or {}).get(name.removesuffix(".npy"), lambda array: array)
            if change:
                with target.open(name, "w") as member:
                    np.save(member, change(np.load(io.BytesIO(source.read(name)))))
    return path


def test_a_format_1_file_gives_its_stored_probabilities():
    np.testing.assert_allclose(stored_stars_by(load_model(FORMAT_1)), STORED["probabilities"], atol=1e-12)


def test_a_saved_model_comes_back_the_same_and_one_seed_gives_one_file(tmp_path):
    model = fit(toy_sample(10))
    save_model(model, tmp_path / "a.model")
    save_model(fit(toy_sample(10)), tmp_path / "b.model")
    loaded = load_model(tmp_path / "a.model")
    assert loaded.description == model.description
    np.testing.assert_array_equal(stored_stars_by(loaded), stored_stars_by(model))
    assert (tmp_path / "a.model").read_bytes() == (tmp_path / "b.model").read_bytes()


def test_a_file_from_a_big_endian_machine(tmp_path):
    swap = dict.fromkeys(["fliper.thresholds", "fliper.leaves"], lambda array: array.astype(array.dtype.newbyteorder()))
    np.testing.assert_allclose(stored_stars_by(load_model(altered(tmp_path, arrays=swap))), STORED["probabilities"])


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"format": 2}, "format 2, newer .* upgrade"),
        ({"format": None}, "states no format"),
        ({"method": "oracle"}, "method 'oracle'"),
        ({"features": ["fp07", "fp7", "fp20", "fp100", "teff"]}, "reads the features .*fp100"),
        ({"features": ["teff", "fp07", "fp7", "fp20", "fp50"]}, "reads the features"),
        ({"classes": ["a", "b"]}, "probabilities of 2 classes"),
        ({"classes": ["a", "a", "b"]}, "distinct names"),
        ({"classes": 3}, "distinct names"),
        ({"scores": []}, "wrong type"),
        ({"plane": {"spb": [[1, 2, 3]]}}, "plane"),
        ({"plane": {"spb": 7}}, "plane"),
        ({"name": None}, "'name' is missing"),
    ],
)
def test_a_wrong_header_is_refused_with_file_and_cause(tmp_path, header, cause):
    with pytest.raises(UsageError, match=f"altered.npz: .*{cause}"):
        load_model(altered(tmp_path, header))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("inputs", None, "is missing"),
        ("inputs", lambda a: a[:-1], "whole trees"),
        ("inputs", lambda a: np.where(a == 3, 4, a), "an input or a leaf"),
        ("inputs", lambda a: np.where(a == 3, -2, a), "an input or a leaf"),
        ("inputs", lambda a: a.astype(int), "wrong type"),
        ("leaves", lambda a: a + 500, "an input or a leaf"),
        ("thresholds", lambda a: a[:0], "whole trees"),
        ("thresholds", lambda a: a * np.nan, "not finite"),
        ("votes", lambda a: a * 2, "probabilities"),
        ("votes", lambda a: a * np.nan, "probabilities"),
        ("votes", lambda a: a.ravel(), "wrong type or shape"),
        ("votes", lambda a: a.astype(object), "allow_pickle"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(tmp_path, name, change, cause):
    with pytest.raises(UsageError, match=f"altered.npz: .*{cause}"):
        load_model(altered(tmp_path, arrays={f"fliper.{name}": change}))


@settings(max_examples=300)
@given(position=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255))
def test_a_cut_or_changed_byte_is_refused_or_harmless(tmp_path_factory, position, flip):
    content = bytearray(FORMAT_1.read_bytes())
    index = int(position * len(content))
    content[index] ^= flip
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(content if flip else content[:index])
    try:
        model = load_model(path)
    except UsageError as error:
        assert "damaged.npz" in str(error)
    else:
        np.testing.assert_allclose(stored_stars_by(model), STORED["probabilities"])


def test_other_files_are_refused(tmp_path):
    np.savez(tmp_path / "arrays.npz", x=[1])
    (tmp_path / "labels.csv").write_text("star_id,label\n")
    for name, cause in {"arrays.npz": "model.json", "labels.csv": "not a usable", "typo": "paper-kepler"}.items():
        with pytest.raises(UsageError, match=f"{name}: .*{cause}"):
            load_model(tmp_path / name)


def test_an_oversized_model_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UsageError, match="the limit is"):
        load_model(FORMAT_1)


def test_loading_imports_no_training_library():
    code = (
        "import sys; from fliperclass.models import load_model; load_model(sys.argv[1]);"
        "print(sorted({'sklearn', 'pandas', 'astropy', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, FORMAT_1], text=True).strip() == "[]"


def test_the_shipped_paper_models():
    paper, kepler = load_model("paper"), load_model("paper-kepler")
    assert (tuple(paper.description.classes), set(kepler.description.classes)) == (PAPER_CLASSES, set(KEPLER_GROUPS))
    assert paper.description.training["simulated_stars"] == sum(paper.description.training["stars"].values())
    assert {forest.n_trees for model in (paper, kepler) for forest in model.forests.values()} == {200}
    assert model_path("paper").stat().st_size + model_path("paper-kepler").stat().st_size < 9e6

"""What the package shows to editors and type checkers, and what it declares to installers."""

import ast
import re
import shlex
import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import fliperclass
from fliperclass.errors import import_extra

PACKAGE = Path(fliperclass.__file__).parent
PROJECT = tomllib.loads((Path(__file__).resolve().parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def imports_in(file):
    tree = ast.parse(file.read_text(encoding="utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]


def test_type_checkers_see_the_names_that_load_lazily():
    exported = {
        alias.asname: getattr(import_module(node.module), alias.name)
        for node in imports_in(PACKAGE / "__init__.py")
        for alias in node.names
        if alias.asname
    }
    assert exported == {name: getattr(fliperclass, name) for name in fliperclass.__all__}


def test_completion_offers_the_public_names_alone():
    assert {name for name in dir(fliperclass) if name[0] != "_"} == set(fliperclass.__all__) - {"__version__"}


def test_every_import_is_declared():
    extras = PROJECT["optional-dependencies"]
    requirements = [*PROJECT["dependencies"], *extras["mast"], *extras["dask"], *extras["s3"]]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}
    modules = {
        name.partition(".")[0]
        for file in PACKAGE.rglob("*.py")
        for node in imports_in(file)
        for name in ([node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names])
    } - {"fliperclass", *sys.stdlib_module_names}
    providers = packages_distributions()
    assert "numpy" in modules
    assert not [module for module in modules if not declared & {name.lower() for name in providers[module]}]


@pytest.mark.parametrize(("extra", "package"), [("mast", "astroquery"), ("dask", "distributed"), ("s3", "s3fs")])
def test_a_missing_extra_gives_a_command_for_this_environment(extra, package):
    with pytest.raises(fliperclass.UsageError) as refusal:
        import_extra("no_such_module", extra)
    words = shlex.split(str(refusal.value).partition("run:")[2])
    requirements = [word for word in words if ">=" in word]
    assert sys.executable in words
    assert requirements[0].startswith(package)
    assert set(requirements) <= set(PROJECT["optional-dependencies"][extra])

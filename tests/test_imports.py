"""Imports run one way, those inside functions included."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import fliperclass

SOURCE = Path(fliperclass.__file__).parent
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "fliperclass":
            home = node.module.partition(".")[2]
            for alias in node.names:
                yield next(name for name in (f"{home}.{alias.name}".strip("."), home, "__init__") if name in MODULES)


def test_there_is_no_cycle_among_modules_or_among_packages():
    modules = {name: set(imported_by(path)) for name, path in MODULES.items()}
    packages = defaultdict(set)
    for name, imported in modules.items():
        packages[name.partition(".")[0]] |= {other.partition(".")[0] for other in imported} - {name.partition(".")[0]}
    assert "signal" in packages["features"]
    for graph in (modules, packages):
        TopologicalSorter(graph).prepare()  # raises CycleError, which names the cycle

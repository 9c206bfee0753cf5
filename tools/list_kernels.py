"""Rewrite src/fliperclass/signatures.json: the types that each kernel is called with, the slowest to compile first.

    python tools/list_kernels.py

Run it after adding a kernel or changing one's arguments. Until then the first run is slower, and nothing else.
"""

import inspect
import json
import multiprocessing
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numba import from_dtype, types

import fliperclass
from fliperclass import simulation
from fliperclass.compiled import Kernel
from fliperclass.models import SHIPPED_MODELS
from fliperclass.precompile import SIGNATURES, decoded

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks.stars import curve, spoc_bytes

STARS = 3 * len(simulation.LABELS)


def write_stars(folder: Path) -> None:
    """Run in a process of its own, since the simulator calls kernels that classifying does not."""
    for name in ("usual", "others"):
        (folder / name).mkdir()
    for number in range(1, STARS + 1):
        label = "solar_like" if number % 3 == 0 else None
        for cadence_s in (1800, 120):
            star = curve(number, cadence_s, label=label)
            (folder / "usual" / f"{cadence_s}-{number}.fits").write_bytes(spoc_bytes(star, cadence_s, None))
            for sector in (1, 2):
                content = spoc_bytes(star, cadence_s, number, sector + 2 * (cadence_s == 120))
                (folder / "others" / f"{cadence_s}-{number}-{sector}.fits").write_bytes(content)
        star = curve(number, 1800, days=400, label=label)
        strays = np.random.default_rng(number).uniform(-0.009, 0.009, len(star.time_d)) * (number % 2)
        columns = np.c_[star.time_d + strays, star.flux_ppm]
        np.savetxt(folder / "others" / f"{number}.csv", columns, delimiter=",", header="time_d,flux_ppm", comments="")


def _globals() -> list[tuple[str, str, Any]]:
    modules = sorted(name for name in sys.modules if name.startswith("fliperclass."))
    return [(module, name, value) for module in modules for name, value in vars(sys.modules[module]).items()]


def kernels() -> set[Kernel]:
    return {value for *_, value in _globals() if type(value) is Kernel}


def encoded(kind: types.Type) -> Any:
    """A type as JSON, for `decoded`."""
    if isinstance(kind, types.Array):
        return ["array", encoded(kind.dtype), kind.ndim, kind.layout, not kind.mutable, kind.aligned]
    if isinstance(kind, types.BaseNamedTuple):
        record = kind.instance_class
        return ["record", record.__module__, record.__qualname__, *map(encoded, kind)]
    if isinstance(kind, types.Record):  # by name, so that its fields may change
        for module, name, value in _globals():
            for path, dtype in ((name, value), (f"{name}.dtype", getattr(value, "dtype", None))):
                if isinstance(dtype, np.dtype) and dtype.names and dtype.isnative and from_dtype(dtype) == kind:
                    return ["dtype", module, path]
    if isinstance(kind, types.BaseTuple):
        return ["tuple", *map(encoded, kind)]
    if isinstance(kind, types.Omitted):
        return ["omitted", kind.value]
    return "boolean" if kind == types.boolean else str(kind)


def lines_of(function: object, seen: set[object]) -> int:
    """Of a function and all that it calls: the time to compile it goes with this."""
    function = getattr(function, "py_func", function)
    if function in seen or not inspect.isfunction(function) or not function.__module__.startswith("fliperclass."):
        return 0
    seen.add(function)
    names = function.__code__.co_names
    spaces = [
        function.__globals__,
        *(vars(space) for name in names if inspect.ismodule(space := function.__globals__.get(name))),
    ]
    called = [space[name] for space in spaces for name in names if callable(space.get(name))]
    return len(inspect.getsourcelines(function)[0]) + sum(lines_of(callee, seen) for callee in called)


def entries() -> list[str]:
    found = []
    for kernel in kernels():
        for signature in kernel.signatures:
            arguments = json.loads(json.dumps(list(map(encoded, signature))))
            with suppress(AttributeError):
                if tuple(map(decoded, arguments)) == signature:
                    entry = json.dumps([kernel.__module__, kernel.__qualname__, arguments])
                    found.append((-lines_of(kernel, set()), entry))
                    continue
            print(f"Left out {kernel.__qualname__}, which takes a type that has no name: {str(signature)[:200]}")
    return [entry for _, entry in sorted(found)]


def main(folder: Path) -> None:
    fliperclass.classify(folder / "usual", jobs=1)
    usual = entries()
    for model in SHIPPED_MODELS:
        fliperclass.classify(folder / "others", model=model, jobs=1, draws=2)
    for path in sorted((folder / "usual").iterdir()):
        star = fliperclass.analyse(path, teff=4800)
        _ = star.curve, star.seismic, star.peaks, star.period
        fliperclass.classify(
            [fliperclass.LightCurve(star.curve.time_d, 1e6 + star.curve.flux_ppm), star.spectrum], jobs=1
        )
    groups = {"usual": usual, "others": [entry for entry in entries() if entry not in usual]}
    lists = (f'"{name}": [\n' + ",\n".join(group) + "\n]" for name, group in groups.items())
    SIGNATURES.write_text("{" + ",\n".join(lists) + "}\n")
    print({name: len(group) for name, group in groups.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        maker = multiprocessing.Process(target=write_stars, args=(Path(scratch),))
        maker.start()
        maker.join()
        main(Path(scratch))

"""Tables in Markdown, and their places in docs/benchmarks.md."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from fliperclass import __version__

PAGE = Path(__file__).resolve().parents[1] / "docs" / "benchmarks.md"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (headings, ["---", *["---:"] * (len(headings) - 1)], *rows)
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def figure(value: float) -> str:
    """To about three digits, and never with an exponent."""
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def conditions(cpu_time: bool, real_data: bool) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores"
    clock = "CPU time on a busy machine" if cpu_time else "Wall clock"
    note = "" if real_data else " Every file was simulated."
    return f"<sub>{clock}; {machine}, Python {platform.python_version()}, fliperclass {__version__}.{note}</sub>"


def rewrite(section: str, text: str, page: Path = PAGE) -> None:
    """Replace what stands between the section's two comments."""
    start, end = f"<!-- {section} -->\n", f"<!-- /{section} -->"
    before, rest = page.read_text(encoding="utf-8").split(start)
    page.write_text(f"{before}{start}{text}\n{end}{rest.split(end)[1]}", encoding="utf-8")

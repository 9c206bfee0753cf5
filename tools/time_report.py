"""Time the report by the wall clock, and put the figures into docs/vetting.md.

    python tools/time_report.py STARS

STARS is the folder of real labelled stars, with its labels.csv.
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from pages import laptop_window, rewrite
from playwright.sync_api import Page

import fliperclass

MANY_ROWS = 100_000
FIGURES = 50
FILTERS = {"class": "solar_like", "search": "kic 12", "numax.min": "20", "flag": "no_teff", "oscillations": "detected"}

# Both end once the browser has painted the result.
_PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
_OPENED = f"async () => {{ await table?.ready; {_PAINTED} return performance.now() / 1000; }}"
_FILTERED = f"""async ([name, value]) => {{
  const start = performance.now();
  form.reset();
  form.elements[name].value = value;
  form.elements[name].dispatchEvent(new Event("input", {{ bubbles: true }}));
  await table.ready;
  {_PAINTED}
  return (performance.now() - start) / 1000;
}}"""


def build_s(results: Path, site: Path, plots: int) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "fliperclass", "report", results, "-o", site, "--plots", str(plots)]
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def figure_s(table: pd.DataFrame, scratch: Path) -> float:
    """The processor time per star for reading it again, drawing its figure and writing the image."""

    def cpu_s(plots: int) -> float:
        start = time.process_time()
        fliperclass.report(table, scratch / f"figures-{plots}", plots=plots, order="random", jobs=1)
        return time.process_time() - start

    cpu_s(2)  # loads the compiled code and the fonts
    return (cpu_s(FIGURES) - cpu_s(0)) / FIGURES


def open_s(page: Page, site: Path, view: str) -> float:
    page.goto("about:blank")
    page.goto(f"{(site / 'index.html').as_uri()}#view={view}")
    page.wait_for_selector("#kiel.drawn" if view == "overview" else ".tabulator-row")
    return page.evaluate(_OPENED)


def measured(results: Path, site: Path, rows: int, plots: int) -> str:
    seconds = [build_s(results, site, plots)]
    with laptop_window() as page:
        seconds += [open_s(page, site, "overview"), open_s(page, site, "stars")]
        seconds.append(max(page.evaluate(_FILTERED, list(one)) for one in FILTERS.items()))
    return "| {:,} | {} | {:.0f} s | {:.1f} s | {:.1f} s | {:.2f} s |".format(rows, plots, *seconds)


if __name__ == "__main__":
    (stars,) = map(Path, sys.argv[1:])
    lines = ["| Stars | Plots | Build | Open the overview | Open the table | Slowest filter |", "|--:" * 6 + "|"]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        table = fliperclass.classify(stars, catalog=stars / "labels.csv", output=scratch / "stars.csv")
        lines.append(measured(scratch / "stars.csv", scratch / "real", len(table), plots=100))
        many = table.sample(MANY_ROWS, replace=True, random_state=0)
        many.assign(star_id=[f"KIC {k + 1}" for k in range(MANY_ROWS)]).to_csv(scratch / "many.csv", index=False)
        lines.append(measured(scratch / "many.csv", scratch / "many", MANY_ROWS, plots=0))
        per_star_s = figure_s(table, scratch)
    machine = f"{os.cpu_count()} cores ({platform.machine()}) at a load average of {os.getloadavg()[0]:.1f}"
    lines.append(f"\nOn {machine}, in headless Chromium without a graphics card.")
    lines.append(f"A figure takes {per_star_s:.2f} s of processor time per star (the mean of {FIGURES} real stars).")
    print(*lines, sep="\n")
    rewrite("vetting.md", "\n".join(lines))

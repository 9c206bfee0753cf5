"""python -m benchmarks"""

import tempfile
import time
import warnings
from pathlib import Path

import click

from benchmarks import comparison, everything, page, scaling, steps
from benchmarks.stars import NoRealData, Stars
from benchmarks.timing import Bench, keep_bytecode
from fliperclass.precompile import compile_all

SECTIONS = {
    section.__name__: section
    for section in (
        *(comparison.peers, comparison.classes, comparison.giants, steps.steps),
        *(scaling.start, scaling.scaling, everything.commands, everything.calls),
    )
}
Folder = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--shared", type=Folder, default=page.PAGE.parents[2] / "shared", help="The folder of real data.")
@click.option("--keep", type=Folder, help="Keep the input files (4 GB) here, for the next run.")
@click.option("--cpu-time", is_flag=True, help="Use CPU time instead of the wall clock, on a busy machine.")
@click.option("--dry-run", is_flag=True, help="Print the tables, but leave the page as it is.")
def main(names: tuple[str, ...], shared: Path, keep: Path | None, cpu_time: bool, dry_run: bool) -> None:
    """Measure these sections, by default all, and rewrite their tables in docs/benchmarks.md."""
    warnings.filterwarnings("ignore", module="lightkurve")
    compile_all()
    with tempfile.TemporaryDirectory() as scratch:
        keep_bytecode(Path(scratch, "bytecode"))
        stars = Stars(keep or Path(scratch, "stars"), shared if shared.is_dir() else None)
        bench = Bench(stars, Path(scratch), cpu_time)
        for name in names or SECTIONS:
            started = time.monotonic()
            try:
                text = f"{SECTIONS[name](bench)}\n\n{page.conditions(cpu_time, real_data=bool(stars.shared))}"
            except NoRealData:
                click.echo(f"\n## {name} is left as it is: it needs the real data, which are not in {shared}")
                continue
            click.echo(f"\n## {name} ({time.monotonic() - started:.0f} s)\n\n{text}")
            if not dry_run:
                page.rewrite(name, text)


if __name__ == "__main__":
    main()

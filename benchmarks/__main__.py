"""python -m benchmarks"""

import compileall
import tempfile
import time
from pathlib import Path

import click

import fliperclass
from benchmarks import everything, page, peers, scaling, steps
from benchmarks.stars import Stars
from benchmarks.timing import MODELS, Bench

NEED_PEERS = (peers.peer, peers.real)
OWN = (steps.steps, scaling.start, scaling.scaling, steps.survey, everything.commands, everything.calls)
SECTIONS = {section.__name__: section for section in (*NEED_PEERS, *OWN)}
Folder = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--peers", "peers_folder", type=Folder, help="The folder of the peers' peers.py and compare.py.")
@click.option("--keep", type=Folder, help="Keep the simulated files (5 GB) here, for the next run.")
@click.option("--cpu-time", is_flag=True, help="Use CPU time instead of the wall clock, on a busy machine.")
@click.option("--dry-run", is_flag=True, help="Print the tables, but leave the page as it is.")
def main(names: tuple[str, ...], peers_folder: Path | None, keep: Path | None, cpu_time: bool, dry_run: bool) -> None:
    """Measure these sections, and rewrite their tables in docs/benchmarks.md.

    By default: all but `real`, and `peer` only with --peers.
    """
    sections = [SECTIONS[name] for name in names] or [*([peers.peer] if peers_folder else []), *OWN]
    if peers_folder is None and set(sections) & set(NEED_PEERS):
        raise click.UsageError("the sections peer and real need --peers")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Stars(keep or Path(scratch, "stars")), Path(scratch), cpu_time, peers_folder)
        compileall.compile_dir(Path(fliperclass.__file__).parent, quiet=1)  # as pip does when it installs
        for model in MODELS:
            fliperclass.classify(bench.stars.spoc(1800, 13), model=model)  # compile the kernels
        for section in sections:
            started = time.monotonic()
            text = f"{section(bench)}\n\n{page.conditions(cpu_time and section is not peers.real)}"
            click.echo(f"\n## {section.__name__} ({time.monotonic() - started:.0f} s)\n\n{text}")
            if not dry_run:
                page.rewrite(section.__name__, text)


if __name__ == "__main__":
    main()

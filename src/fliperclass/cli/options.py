"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

catalog_option = click.option(
    "--catalog",
    metavar="FILE",
    help="A table with an id column (star_id, tic, kic, epic, ID) and any of teff, teff_err, mag, radius and logg. "
    "It overrides the files' headers.",
)
teff_option = click.option(
    "--teff", type=float, metavar="K", help="The effective temperature, if the inputs are one star."
)
model_option = click.option(
    "--model",
    metavar="NAME|FILE",
    help="survey (the default: 14 classes), paper (the paper's ten), paper-kepler (five groups, learnt from "
    "real Kepler stars), or a file made by `train`.",
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Processes to use.  [default: one for each core]"
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    metavar="N",
    help="One seed gives one result.",
)


def read_options(command: Command) -> Command:
    """The four options that settle what a file does not say."""
    for option in (
        click.option("--time-unit", metavar="UNIT", help="Where a table does not say: d, h, min, s or Ms."),
        click.option(
            "--flux-unit",
            metavar="UNIT",
            help="Where a table does not say: counts, relative, ppm, ppt, percent, mag or mmag.",
        ),
        click.option("--flux-column", metavar="NAME", help="The flux column to read, such as SAP_FLUX."),
        click.option(
            "--time-column", metavar="NAME", help="The time column to read: its name, or its position from 1."
        ),
    ):
        command = option(command)
    return command

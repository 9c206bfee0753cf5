"""The `fliperclass` command. Each module of `commands` parses, calls the library and prints."""

import atexit
import gc
import pkgutil
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from fliperclass.cli import commands
from fliperclass.errors import InputError, UsageError
from fliperclass.interrupts import INTERRUPTED
from fliperclass.version import __version__


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has had enough
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)
        except (UsageError, InputError, OSError) as error:
            raise Refusal(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="fliperclass")
def main() -> None:
    """Classify TESS and Kepler light curves, and find the stars that oscillate like the Sun.

    \b
    Start with:
      fliperclass classify my_folder/ -o stars.csv     one row per star
      fliperclass report stars.csv -o report/          look through the answers
      fliperclass export stars.csv --to pysyd -o run/  hand the oscillators over
    """
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # spares a last collection


for module in pkgutil.iter_modules(commands.__path__):
    main.add_command(import_module(f"{commands.__name__}.{module.name}").command)

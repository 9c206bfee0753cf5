"""`fliperclass compile`."""

import click

from fliperclass.cli.options import jobs_option


@click.command("compile", short_help="Compile the numerical code now, not in the first run.")
@jobs_option
def command(jobs: int | None) -> None:
    """Compile the numerical code for this processor now, so that no later run waits for it.

    Run it when you build a container's image, or once after installing for other users. The code is stored in the
    installed package, or in the folder that NUMBA_CACHE_DIR names.

    \b
    Example, for an image that must run on any x86 processor since about 2015:
      export NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES=
      fliperclass compile
    """
    from fliperclass.errors import UsageError
    from fliperclass.kernel_cache import writable_folder
    from fliperclass.precompile import compile_all

    if (folder := writable_folder()) is None:
        raise UsageError("there is nowhere to store the compiled code: name a writable folder in NUMBA_CACHE_DIR")
    click.echo(f"Compiled {compile_all(jobs)} kernels into {folder}", err=True)

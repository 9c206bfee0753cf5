"""One module a subcommand, each with a `command`. They import the library only when run, to keep `--help` quick."""

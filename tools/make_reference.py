"""Rewrite the generated parts of docs/reference.md and docs/columns.md from the code: python tools/make_reference.py"""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

import fliperclass
from fliperclass.cli import main
from fliperclass.results.columns import FLAGS, result_columns

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
MARK = "<!-- The rest is written by `python tools/make_reference.py`. -->\n"
COMMANDS_FIRST = ("classify", "plot", "report", "export", "train", "evaluate", "simulate")
COMMON_FROM = 3  # commands that share an option, for it to be described once

Option = tuple[str, str]  # as in --help: its names, and its meaning


def page() -> str:
    written_by_hand = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return written_by_hand + MARK + "\n" + "\n\n".join([*_commands(), *_calls()]) + "\n"


def columns_and_flags() -> str:
    columns = [
        f"| `{name}` | {unit} | {meaning} |" for name, _, meaning, unit in result_columns(["<class>"], ["<name>"])
    ]
    flags = FLAGS | {"no_<name>": "the star lacks a further catalogue column that the model reads"}
    flag_table = _table("Flag", "Meaning", [(f"`{name}`", meaning) for name, meaning in flags.items()])
    return "\n".join(["| Column | Unit | Meaning |", "|---|---|---|", *columns, "", "## Flags", "", flag_table])


def _commands() -> Iterator[str]:
    commands = {name: main.commands[name] for name in (*COMMANDS_FIRST, *main.commands)}
    options = {name: _options(command) for name, command in commands.items()}
    counts = Counter(option for listed in options.values() for option in listed)
    common = [option for option, count in counts.items() if count >= COMMON_FROM]
    yield "## Commands"
    yield "Each has `--help`, with examples. `fliperclass --version` gives the release. These options are shared:"
    yield _option_table(common)
    for name, command in commands.items():
        usage = " ".join(command.collect_usage_pieces(click.Context(command)))
        yield f"### {name}"
        yield f"`fliperclass {name} {usage}`"
        yield from (text for text in _paragraphs(command.help or "") if not text.startswith("\b"))
        yield _option_table([option for option in options[name] if option not in common])
        if shared := [re.findall(r"--[\w-]+", option[0])[0] for option in options[name] if option in common]:
            yield "Also " + ", ".join(f"`{flag}`" for flag in shared) + "."


def _options(command: click.Command) -> list[Option]:
    context = click.Context(command, **command.context_settings)
    return [option.get_help_record(context) for option in command.params if isinstance(option, click.Option)]


def _option_table(options: list[Option]) -> str:
    rows = [(f"`{names}`", _without_range(meaning)) for names, meaning in options]
    return _table("Option", "Meaning", rows)


def _without_range(meaning: str) -> str:
    """click's `x>=1` says little, and its own refusal of a bad value says the rest."""
    return re.sub(r"(; )?[\d.<=]*x[<>]=[\d.]+(?=[;\]])", "", meaning).replace("[]", "")


def _calls() -> Iterator[str]:
    rows = []
    for name in fliperclass.__all__:
        if callable(value := getattr(fliperclass, name)) and not name.endswith("Error"):
            rows.append((f"`{name}{_arguments(value)}`", _paragraphs(value.__doc__)[0]))
    yield "## Calls"
    yield "`help(fliperclass.classify)` and the like explain every argument."
    yield _table("Call", "Does", rows)


def _arguments(value: object) -> str:
    """The signature without annotations, and without a default that cannot be written out."""
    bare = [
        parameter.replace(annotation=parameter.empty, default=_default(parameter.default))
        for parameter in inspect.signature(value).parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...").replace("'", '"')


def _default(value: object) -> object:
    return ... if value is not inspect.Parameter.empty and repr(value).startswith("<") else value


def _paragraphs(text: str) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in inspect.cleandoc(text).split("\n\n")]


def _table(first: str, second: str, rows: list[tuple[str, str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join([f"| {first} | {second} |", "|---|---|", *(f"| {left} | {right} |" for left, right in cells)])


if __name__ == "__main__":
    from pages import rewrite

    PAGE.write_text(page(), encoding="utf-8")
    rewrite("columns.md", columns_and_flags())

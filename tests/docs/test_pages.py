"""The manual's links resolve, and its commands and its reference are those of the code."""

import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

from fliperclass.cli import main

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
FENCED = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def local_links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    pairs = [target.partition("#")[::2] for target in targets if "://" not in target]
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in pairs]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in local_links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_every_page_and_image_is_linked_to():
    linked = {file for page in PAGES for file, _ in local_links(page) if file != page}
    assert not {file for file in (ROOT / "docs").rglob("*.*") if file.suffix in (".md", ".png")} - linked


def test_every_command_shown_is_one_that_the_program_takes():
    blocks = "\n".join(block for page in PAGES for block in FENCED.findall(page.read_text(encoding="utf-8")))
    lines = re.findall(r"(?:^|[ /])fliperclass (?!import)([a-z].*)", blocks.replace("\\\n", ""), re.MULTILINE)
    assert len(lines) > 20
    for line in lines:
        name, *words = shlex.split(re.split(r" [|>&]", line)[0], comments=True)
        command = main.commands[name]
        command.make_parser(click.Context(command)).parse_args(words)


def test_the_reference_is_current():
    tool = runpy.run_path(str(ROOT / "tools" / "make_reference.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["page"](), "run: python tools/make_reference.py"


@pytest.mark.parametrize("name", main.commands)
def test_help_is_whole(name):
    command = main.commands[name]
    assert not command.get_short_help_str(limit=60).endswith(("...", "et al."))
    assert all(option.help for option in command.params if isinstance(option, click.Option))

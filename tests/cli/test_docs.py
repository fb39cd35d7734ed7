"""The manual says what the code does."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from towercore.config.settings import Settings
from towercore.model.plan import Plan
from towertui.cli import tower

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_reference_is_what_the_code_generates():
    for path, text in runpy.run_path(str(ROOT / "docs/reference/make.py"))["pages"]().items():
        assert path.read_text() == text, "Run `python docs/reference/make.py`."


@each_page
def test_every_toml_example_is_a_valid_config_or_plan(page):
    for example in map(tomllib.loads, re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)):
        assert (Plan if "missions" in example else Settings).parse(example)


@each_page
def test_every_command_names_real_options(page):
    for line in re.findall(r"(?m)(?:^|`)tower ([a-z][^`\n#>]*)", page.read_text()):
        command, words = tower, shlex.split(line)
        while isinstance(command, click.Group) and words:
            command = command.commands[words.pop(0)]
        known = {flag for option in command.params for flag in option.opts}
        assert {word for word in words if word.startswith("-") and word != "-"} <= known, line


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (target := page.parent / path).exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}" in target.read_text().lower()

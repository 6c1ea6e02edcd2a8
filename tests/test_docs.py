"""The manual says what the code does."""

import json
import re
import runpy
from dataclasses import fields
from pathlib import Path

import pytest

from shadercc.targets.target import LANGUAGES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_option_is_in_a_table_with_its_default_and_help():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for option in {each for language in LANGUAGES.values() for each in fields(language.options)}:
        assert f"| `{option.name}` | `{option.default!r}` | {option.metadata['help']} |" in manual


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_schema_is_current():
    made = runpy.run_path(str(ROOT / "scripts/generate_schema.py"))["schema"]()
    assert json.loads((ROOT / "docs/reflection.schema.json").read_text()) == made

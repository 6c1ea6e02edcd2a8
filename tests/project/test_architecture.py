"""docs/architecture.md shows real dumps, and names files that exist."""

import re
import shlex
from pathlib import Path

from shadercc.cli import main
from tests.support.manual import ROOT

PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")


def test_the_walk_through_shows_what_its_command_prints(tmp_path, monkeypatch, capfd, shaderc):
    section = PAGE.partition("## One shader, from source to text")[2].partition("\n## ")[0]
    source, command, *dumps, code = re.findall(r"^```\w*\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("fade.frag").write_text(source)
    assert main(shlex.split(command)[1:]) == 0
    assert tuple(capfd.readouterr()) == (code, "".join(f"{each}\n" for each in dumps))


def test_every_file_and_folder_that_it_names_exists():
    paths = [
        f"/{each.relative_to(ROOT).as_posix()}{'/' * each.is_dir()}"
        for folder in ("shadercc", "scripts", "tests")
        for each in (ROOT / folder, *(ROOT / folder).rglob("*"))
    ]
    named = re.findall(r"`([\w/]+(?:/|\.py|\.cpp))`", PAGE)
    assert len(named) > 50
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []

"""The manual's tables and links say what the code does. test_doc_examples.py runs its examples."""

import argparse
import ast
import inspect
import json
import re
import runpy
from dataclasses import fields

import pytest

import shadercc
from shadercc.cli import main, make_parser
from shadercc.scons import bundles, settings, shaders
from shadercc.targets.options import Options
from shadercc.targets.target import LANGUAGES, SOURCE_OPTIONS
from tests.support.manual import PAGES, ROOT, page, section, tables

COMMON = {each.name: each for each in fields(Options)}
NATIVE = ("native", "native_suffix")
OPTIONS_BY_PAGE = {
    "python.md": [each for name, each in COMMON.items() if name not in (*SOURCE_OPTIONS, *NATIVE)],
    "sources.md": [COMMON[name] for name in SOURCE_OPTIONS],
    "builders.md": [COMMON[name] for name in NATIVE],
    **{
        f"{language.package}.md": [each for each in fields(language.options) if each.name not in COMMON]
        for language in LANGUAGES.values()
    },
}
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())


def names(rows):
    """Returns the names that the first column has in backticks."""
    return {name for row in rows for name in re.findall(r"`([^`]+)`", row[0])}


def keywords(*functions):
    parameters = (each for function in functions for each in inspect.signature(function).parameters.values())
    return {each.name for each in parameters if each.default is not each.empty}


@each_page
def test_a_page_lists_its_own_options_and_no_others(path):
    listed = [row for rows in tables(path.read_text("utf-8"), "Option", "Default") for row in rows]
    assert sorted(listed) == sorted(
        [f"`{each.name}`", f"`{each.default!r}`", each.metadata["help"]]
        for each in OPTIONS_BY_PAGE.get(path.name, ())
    )


def test_the_targets_are_listed():
    listed, order = section(page("python.md"), "Targets").split("\n\n")[1], list(LANGUAGES)
    ranges = re.findall(r"`(\w+)`(?:\sto\s`(\w+)`)?", listed)
    spans = (order[order.index(first) : order.index(last or first) + 1] for first, last in ranges)
    assert [name for span in spans for name in span] == order


def test_the_construction_variables_are_listed_with_their_defaults():
    (rows,) = tables(page("builders.md"), "Variable")
    code = "".join(each.read_text("utf-8") for each in (ROOT / "shadercc/scons").glob("*.py"))
    assert names(rows) == {*settings.defaults(), *settings.MESSAGES} == set(re.findall(r"SHADER[A-Z]+", code))
    for row in rows:
        if default := re.match(r"`([^`]+)`", row[1]):
            assert all(settings.defaults()[name] == ast.literal_eval(default[1]) for name in names([row]))


@pytest.mark.parametrize(
    ("name", "column", "functions"),
    [
        ("builders.md", "Argument", [shaders.shader, shaders.shader_program, shaders._Call]),
        ("headers.md", "Argument", [bundles.shader_header]),
        ("python.md", "Keyword", [shadercc.load]),
    ],
)
def test_arguments_are_listed(name, column, functions):
    (rows,) = tables(page(name), column)
    assert names(rows) == keywords(*functions)


def commands_of(parser):
    actions = (each for each in parser._actions if isinstance(each, argparse._SubParsersAction))
    return {name: command for each in actions for name, command in each.choices.items()}


def flags_of(*commands):
    """Returns the first spelling of each flag of these commands and their subcommands."""
    parsers = [commands_of(make_parser([]))[each] for each in commands]
    parsers += [inner for each in parsers for inner in commands_of(each).values()]
    return {each.option_strings[0] for one in parsers for each in one._actions if each.option_strings} - {
        "-h"
    }


def flags_in(text):
    return set(re.findall(r"(?<=[ `\[])(--[a-z][a-z-]*|-[a-zA-Z])\b", text))


def test_the_flags_of_compile_are_listed():
    of_sources, of_builds, of_tracing = (
        {name.split()[0] for name in names(rows)} for rows in tables(page("command-line.md"), "Flag")
    )
    assert of_sources == flags_of("reflect") < flags_of("verify")
    assert of_sources | of_builds | of_tracing == flags_of("compile")
    assert of_sources | of_builds <= flags_of("watch") & flags_of("pack")


def test_the_other_commands_are_described_with_their_own_flags():
    manual, described = page("command-line.md"), set()
    for title in re.findall(r"^## (.*)", manual, re.MULTILINE):
        commands, text = title.split(" and "), section(manual, title)
        inherited = flags_of("compile")
        if title == "verify":
            text, inherited = section(page("verification.md"), "Verdicts"), flags_of("reflect")
        assert flags_of(*commands) - inherited <= flags_in(text) <= flags_of(*commands)
        described.update(commands)
    assert described == set(commands_of(make_parser([])))
    (rows,) = tables(manual, "Command")
    assert {each.split()[0] for each in names(rows)} == set(commands_of(commands_of(make_parser([]))["pack"]))


def test_the_options_that_stand_for_flags_of_spirv_cross_exist(capfd):
    (rows,) = tables(page("moving-from-spirv-cross.md"), "`spirv-cross`", "Option")
    source = str(ROOT / "examples/assembly/fullscreen.vert.spvasm")
    includes = f"-I{ROOT / 'examples/assembly/include'}"
    assert rows
    for flags, option, _ in rows:
        target = "msl30" if "--msl" in flags else "hlsl60" if "--set-hlsl" in flags else "glsl450"
        status = main(["reflect", source, includes, "-t", target, "--option", option.strip("`")])
        assert status == 0, capfd.readouterr().err


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles}


@each_page
def test_links_lead_somewhere(path):
    def is_dead(file, anchor):
        end = path.parent / file if file else path
        return not end.exists() or (anchor and anchor not in anchors(end))

    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8"))
    assert [link for link in links if is_dead(*link)] == []


def test_the_readme_leads_to_every_page():
    (rows,) = tables((ROOT / "README.md").read_text("utf-8"), "Page")
    linked = {ROOT / re.search(r"\((.*)\)", row[0])[1] for row in rows}
    assert linked >= set(PAGES) - {ROOT / "README.md"}


def test_the_schema_is_current():
    made = runpy.run_path(str(ROOT / "scripts/generate_schema.py"))["schema"]()
    assert json.loads((ROOT / "docs/reflection.schema.json").read_text()) == made


def test_every_field_of_the_reflection_is_described():
    schema = json.loads(page("reflection.schema.json"))
    described = page("reflection.md") + section(page("bindings.md"), "SDL3")
    listed = {name for each in (schema, *schema["$defs"].values()) for name in each.get("properties", ())}
    assert {name for name in listed if f"`{name}`" not in described} == set()
    assert names(row for rows in tables(page("reflection.md"), "Field") for row in rows) <= listed

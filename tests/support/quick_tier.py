"""Selects the tests of `tests/run --quick`, which has no driver, Wine, browser, cluster or C compiler.

A test is in the tier if it is under an entry of INCLUDED, is under none of EXCLUDED, and uses none of
HEAVY_FIXTURES and HEAVY_PARAMETERS. An entry is a folder, a file or `file::function`, relative to tests/.
tests/project/test_quick_tier.py checks that each still exists. A test in the tier that needs a missing
tool fails, since tests/run allows no skips.
"""

import os
from pathlib import Path

from tests.support import direct3d

TESTS = Path(__file__).parents[1]
HEAVY_FIXTURES = {
    "gl",
    "webgl",
    "verifier",
    "dxc",
    "slang",
    "hlsl_front_end",
    "tint_and_naga",
    "assert_accepted",
    "sdl3",
}
HEAVY_PARAMETERS = ("a.cs.hlsl", "empty HLSL")  # parts of the ids of cases that need DXC
INCLUDED = (
    "api",
    "cli/test_cli.py",
    "engine/test_programs.py",
    "engine/test_stage_builds.py",
    "engine/test_store.py::test_a_new_variant_or_option_redoes_only_its_own_steps",
    "engine/test_store.py::test_a_damaged_store_costs_only_time",
    "frontends/test_front_ends.py",
    "frontends/test_opengl_sources.py",
    "ir",
    "lift/test_bad_input.py",
    "package/test_pack_builds.py::test_a_pack_holds_the_loose_files_and_the_command_line_gives_the_same_bytes",
    "package/test_packs.py",
    "passes",
    "project/test_docs.py",
    "project/test_quick_tier.py",
    "scons/test_scons.py::test_builds_once",
    "scons/test_scons.py::test_editing_an_include_rebuilds_only_its_users",
    "scons/test_scons.py::test_a_bad_shader_fails_with_its_location_and_writes_nothing",
    "spirv",
    "targets/glsl/test_glsl.py",
    "targets/hlsl/test_hlsl.py",
    "targets/msl/test_msl.py",
    "targets/resources/test_bindings.py",
    "targets/stages/test_feature_table.py",
    "targets/test_samples.py",
    "targets/resources/test_textures.py",
    "targets/wgsl",
)
EXCLUDED = {
    "engine/test_programs.py::test_a_program_makes_a_webgpu_pipeline": "needs Dawn",
    "engine/test_programs.py::test_hlsl_varyings_have_to_agree_in_their_semantics": "needs DXC",
    "engine/test_programs.py::test_hlsl_without_registers_gives_each_resource_its_own_slot": "needs DXC",
    "engine/test_programs.py::test_locations_that_hlsl_gives_win_over_its_semantics": "needs DXC",
    "engine/test_programs.py::test_one_file_with_several_entry_points": "needs DXC",
    "engine/test_programs.py::test_registers_collide_only_in_hlsl_that_was_written_for_vulkan": "needs DXC",
    "frontends/test_front_ends.py::test_make_rebuilds_by_the_depfile": "needs make",
    "lift/test_bad_input.py::test_a_mutated_module_gives_a_translation_or_an_error_with_a_location": "slow",
    "spirv/test_bad_text.py::test_includes_that_double_are_refused_once": "slow",
    "targets/hlsl/test_hlsl.py::test_explicit_interpolation": "needs FXC",
}


def hide_heavy_tools():
    """Hides the drivers and Microsoft's compilers, so that the tier gives the same result on any machine."""
    names = ("SHADERCC_DXC", "VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS")
    os.environ.update(dict.fromkeys(names, "nowhere"))
    direct3d.IS_INSTALLED = False


def has_file(path):
    """Whether the tier has tests in this file. Other files may import what is not installed."""
    return any(path.is_relative_to(TESTS / each.partition("::")[0]) for each in INCLUDED)


def has_test(item):
    def is_under(entry):
        path, _, function = entry.partition("::")
        return item.path.is_relative_to(TESTS / path) and function in ("", item.originalname)

    is_listed = any(map(is_under, INCLUDED)) and not any(map(is_under, EXCLUDED))
    is_heavy = HEAVY_FIXTURES & set(item.fixturenames) or any(each in item.name for each in HEAVY_PARAMETERS)
    return is_listed and not is_heavy

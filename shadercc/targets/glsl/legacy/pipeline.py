"""The passes that take a shader to GLSL ES 1.00 or GLSL 1.20, in order."""

from collections.abc import Iterator
from functools import partial

from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import Rules
from shadercc.passes.arithmetic.precision import keep_precision
from shadercc.passes.control.demote import defer_demotion
from shadercc.passes.control.exits import lower_exits
from shadercc.passes.interface.builtin_types import retype_builtins
from shadercc.passes.interface.coordinates import fix_clip_space, mirror_fragments, mirror_unit_square
from shadercc.passes.interface.draw_parameters import supply_draw_parameters
from shadercc.passes.interface.early_tests import drop_unobservable_early_tests
from shadercc.passes.interface.sample_shading import keep_sample_rate
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.interface.stage_structs import merge_components
from shadercc.passes.interface.unused_builtins import drop_unused_builtins
from shadercc.passes.memory.initializers import run_initializers
from shadercc.passes.memory.long_zeros import fill_long_zeros
from shadercc.passes.memory.nested_arrays import wrap_nested_arrays
from shadercc.passes.resources import texture_operands
from shadercc.passes.resources.binding_models import choose_bindings
from shadercc.passes.resources.combine_samplers import combine_samplers
from shadercc.passes.resources.comparison_samplers import infer_comparison
from shadercc.passes.resources.descriptor_arrays import index_by_constants
from shadercc.passes.resources.promote_1d import promote_1d
from shadercc.passes.resources.subpass_inputs import subpass_inputs_as_textures
from shadercc.passes.resources.texture_swizzle import swizzle_textures
from shadercc.passes.runner import Pass, call, rewriting
from shadercc.passes.shaping.declare_locals import declare_locals
from shadercc.passes.shaping.inline import inline_values
from shadercc.passes.shaping.loop_forms import recover_loops
from shadercc.passes.shaping.short_circuits import recover_short_circuits
from shadercc.spirv.opengl_notes import OpenGlNotes
from shadercc.targets.glsl.builtins import builtin_type
from shadercc.targets.glsl.constant_indices import clamp_constant_indices
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.host_names import keep_host_names
from shadercc.targets.glsl.legacy.arrays import split_array_values
from shadercc.targets.glsl.legacy.features import require_old_stage, require_old_types
from shadercc.targets.glsl.legacy.functions import check_floats, function_rules
from shadercc.targets.glsl.legacy.indices import lower_indices, write_out_indices
from shadercc.targets.glsl.legacy.integers import lower_integers
from shadercc.targets.glsl.legacy.interface import (
    can_declare,
    pass_floats,
    write_colours_last,
    write_position,
)
from shadercc.targets.glsl.legacy.loops import bound_loops
from shadercc.targets.glsl.legacy.matrices import lower_matrices
from shadercc.targets.glsl.legacy.retyping import make_integers_signed
from shadercc.targets.glsl.legacy.switches import lower_switches
from shadercc.targets.glsl.legacy.textures import sample_instead, texture_calls
from shadercc.targets.glsl.legacy.uniforms import flatten_blocks
from shadercc.targets.glsl.opengl_sources import link_by_name, loosen_uniforms
from shadercc.targets.glsl.operations.memory import memory_rules
from shadercc.targets.glsl.operations.stages import require_features
from shadercc.targets.glsl.operations.subgroups import subgroup_rules
from shadercc.targets.glsl.pipeline import mark_narrow_builtins, precise_as_invariant
from shadercc.targets.glsl.slots import assign_slots, keep_sets_apart
from shadercc.targets.glsl.webgl.deep_branches import flatten_deep_branches
from shadercc.targets.glsl.webgl.deep_structs import flatten_deep_structs
from shadercc.targets.glsl.webgl.limits import check_webgl_limits
from shadercc.targets.options import GlslOptions


def legacy_passes(dialect: Dialect, options: GlslOptions, source: OpenGlNotes | None) -> Iterator[Pass]:
    """`source` is given for an OpenGL source."""
    yield call(require_old_stage, dialect)
    yield call(require_features, dialect=dialect)
    yield call(require_old_types, dialect)
    yield call(choose_bindings, model=options.bindings, has_classes=True)
    if source:
        yield call(link_by_name, source, dialect)
    elif options.bindings != "compact":
        yield call(keep_sets_apart)

    # The stage's interface.
    yield Pass("split_varyings", lambda e: split_varyings(e, partial(can_declare, dialect, e.stage)))
    if not source:
        yield call(keep_sample_rate)
    yield call(drop_unused_builtins)
    yield call(run_initializers)
    if dialect.is_es:
        yield call(write_colours_last)
    yield call(merge_components, between_stages=True)
    yield call(drop_unobservable_early_tests)
    yield call(fix_clip_space, flip_y=options.flip_y, depth_from_minus_one=options.remap_depth)
    if options.flip_fragment_y:
        yield call(mirror_fragments)
    if options.flip_y if source else not (options.flip_y or options.flip_fragment_y):
        yield call(mirror_unit_square, name="PointCoord")
    yield call(supply_draw_parameters, native=(), from_zero=["InstanceIndex"])

    # Textures. Sizes and offsets come last, once projections are divided and 1D textures are 2D.
    yield call(index_by_constants, is_lacking=lambda _, __: True)
    if options.swizzle_textures:
        yield call(swizzle_textures)
    yield rewriting("adapt_textures", *_texture_operand_rules(dialect))
    yield rewriting("sample_instead", sample_instead(dialect))
    yield call(fill_long_zeros)
    yield call(infer_comparison)
    yield call(combine_samplers)
    yield call(defer_demotion)

    # Memory.
    yield Pass("retype_builtins", lambda e: retype_builtins(e, partial(builtin_type, dialect, e.stage)))
    yield call(pass_floats, dialect)
    if not dialect.is_es:
        yield call(write_position)
    yield call(assign_slots, dialect=dialect, options=options)
    if source:
        yield call(loosen_uniforms, source, dialect)
    yield call(flatten_blocks, dialect)
    yield call(prune)
    if dialect.is_webgl:
        yield call(flatten_deep_structs, keeps_uniforms=True)

    # Operations. Loops are counted while their arithmetic is still the source's.
    yield call(check_floats, dialect)
    yield call(precise_as_invariant)
    yield call(lower_switches)
    if dialect.is_es:
        yield call(bound_loops, dialect, options.loop_bound)
        yield call(lower_matrices, dialect)
    yield rewriting(
        "lower_operations",
        clamp_constant_indices(has_macros=True),
        *subgroup_rules(dialect),
        memory_rules(dialect),
        texture_calls(dialect),
    )
    yield call(lower_integers, dialect, function_rules(dialect))
    yield call(make_integers_signed)
    yield call(wrap_nested_arrays)
    if dialect.is_es:
        yield call(split_array_values)
        yield call(lower_indices)
    if source:
        yield call(keep_host_names, dialect)
    if dialect.is_webgl:
        yield call(flatten_deep_branches)
    yield call(lower_exits)
    if dialect.is_es:
        yield call(mark_narrow_builtins, dialect=dialect)
        yield call(keep_precision, narrow_results=())
        yield call(write_out_indices)

    # Statements for people to read.
    yield call(inline_values)
    yield call(recover_short_circuits)
    yield call(declare_locals)
    yield call(recover_loops)
    if dialect.is_webgl:
        yield call(check_webgl_limits)


def _texture_operand_rules(dialect: Dialect) -> Iterator[Rules]:
    yield texture_operands.ask_host([Op.QUERY_LEVELS])
    yield texture_operands.ASSUME_RESIDENT
    yield texture_operands.GATHER_OFFSETS_SEPARATELY
    yield texture_operands.GATHER_BY_SAMPLES
    yield subpass_inputs_as_textures()
    yield texture_operands.divide_projections(lambda _: True)
    yield texture_operands.ADD_FETCH_OFFSETS
    if dialect.is_es:
        yield promote_1d()

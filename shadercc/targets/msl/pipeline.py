"""The passes that take a shader to MSL, in order."""

from collections.abc import Iterator
from functools import partial

from shadercc.ir.features import Feature
from shadercc.ir.prune import prune
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import HALF, Array, Scalar, Struct, Vector, contained
from shadercc.ir.values import Storage, Variable
from shadercc.passes.arithmetic.half_precision import use_half_precision
from shadercc.passes.arithmetic.precise_nodes import note_precise_nodes
from shadercc.passes.arithmetic.total_definitions import make_definitions_total
from shadercc.passes.arithmetic.wrapping import WRAP_SIGNED
from shadercc.passes.control.bounded_counters import note_bounded_counters
from shadercc.passes.control.demote import defer_demotion
from shadercc.passes.control.exits import lower_exits
from shadercc.passes.control.kills import return_after_kills
from shadercc.passes.interface.draw_parameters import supply_draw_parameters
from shadercc.passes.interface.multiview import supply_view
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.interface.stage_structs import gather_stage_variables, merge_components
from shadercc.passes.interface.unused_builtins import drop_unused_builtins
from shadercc.passes.memory.aliased_buffers import merge_aliased_buffers
from shadercc.passes.memory.buffer_layout import lay_out_buffers
from shadercc.passes.memory.host_values import LENGTHS_FROM_HOST
from shadercc.passes.memory.initializers import run_initializers
from shadercc.passes.memory.long_zeros import fill_long_zeros
from shadercc.passes.memory.memory_access import infer_access
from shadercc.passes.memory.private_variables import narrow_private_variables
from shadercc.passes.memory.stored_types import shared_matrices_as_arrays
from shadercc.passes.memory.volatile_scalars import access_volatiles_by_scalar
from shadercc.passes.resources import texture_operands
from shadercc.passes.resources.binding_models import choose_bindings
from shadercc.passes.resources.comparison_samplers import infer_depth_textures
from shadercc.passes.resources.promote_1d import promote_1d
from shadercc.passes.resources.split_samplers import split_samplers
from shadercc.passes.resources.subpass_inputs import subpass_inputs_as_textures
from shadercc.passes.resources.texture_swizzle import swizzle_textures
from shadercc.passes.runner import Pass, call, rewriting
from shadercc.passes.shaping.declare_locals import declare_locals
from shadercc.passes.shaping.global_parameters import pass_globals
from shadercc.passes.shaping.inline import inline_values
from shadercc.passes.shaping.loop_forms import recover_loops
from shadercc.passes.shaping.short_circuits import recover_short_circuits
from shadercc.passes.sync.fences import remove_fences
from shadercc.passes.sync.float_atomics import float_atomics_as_loops
from shadercc.passes.sync.subgroup_polyfills import MASK_BALLOTS, SUBGROUP_POLYFILLS
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.features import require_features
from shadercc.targets.msl.macro_constants import choose_macro_constants
from shadercc.targets.msl.math_mode import choose_math_mode
from shadercc.targets.msl.operations.functions import function_rules, lacks_float_atomic
from shadercc.targets.msl.operations.printf import PRINTF_RULES
from shadercc.targets.msl.operations.rays import ray_rules, remember_ray_flags
from shadercc.targets.msl.operations.simd import simd_rules
from shadercc.targets.msl.operations.textures import texture_rules
from shadercc.targets.msl.program_scope import compute_constants_in_functions, store_matrix_tables_by_column
from shadercc.targets.msl.resources.framebuffer_fetch import fetch_from_framebuffer
from shadercc.targets.msl.resources.indices import assign_indices
from shadercc.targets.msl.resources.interlock import use_raster_order_group
from shadercc.targets.msl.resources.memory import is_passed, packings_for, raw_buffer, split_buffer_arrays
from shadercc.targets.msl.stages.interface import adapt_interface, flip_vertex
from shadercc.targets.msl.uninitialized import zero_locals
from shadercc.targets.options import MslOptions


def passes(dialect: Dialect, options: MslOptions) -> Iterator[Pass]:
    yield call(require_features, dialect=dialect)
    yield call(choose_bindings, model=options.bindings, has_classes=not options.argument_buffers)
    if options.half_precision:
        yield call(use_half_precision, HALF)

    # The stage's interface, as the source has it.
    yield call(split_varyings, can_declare=_can_declare)
    yield call(drop_unused_builtins)
    yield call(choose_math_mode)
    yield call(lower_meshes, dialect=dialect, flip_y=options.flip_y)
    yield rewriting(
        "float_atomics_as_loops", float_atomics_as_loops(partial(lacks_float_atomic, dialect))
    )  # asks who is a helper
    yield call(defer_demotion, always=True)
    yield call(return_after_kills)
    yield call(run_initializers)
    yield call(supply_draw_parameters, native=("BaseVertex", "BaseInstance"), from_zero=())
    yield call(supply_view)
    yield call(lower_tessellation, dialect=dialect, options=options)
    yield call(flip_vertex, flip_y=options.flip_y)  # which a kernel no longer has

    # Textures. The swizzle comes first, while subpass inputs can be told from them.
    if options.swizzle_textures:
        yield call(swizzle_textures)
    yield rewriting(
        "adapt_textures",
        fetch_from_framebuffer(dialect) if options.framebuffer_fetch else subpass_inputs_as_textures(),
        split_samplers(),
        promote_1d(),  # Metal's have no levels, offsets or comparison
        texture_operands.divide_projections(lambda _: True),
        texture_operands.ADD_FETCH_OFFSETS,
        texture_operands.INTEGER_LAYERS,
        texture_operands.GATHER_OFFSETS_SEPARATELY,
        LENGTHS_FROM_HOST,
        *SUBGROUP_POLYFILLS,
        MASK_BALLOTS,
    )
    yield call(fill_long_zeros)
    yield call(infer_depth_textures, for_every_use=True)

    # The interface as Metal has it, after all that adds a built-in.
    yield call(merge_components, between_stages=False)
    yield call(adapt_interface, dialect=dialect)

    # Memory.
    yield call(remember_ray_flags)
    yield call(split_buffer_arrays, argument_buffers=options.argument_buffers)
    yield call(prune)
    yield call(use_raster_order_group, dialect=dialect)
    yield call(narrow_private_variables)
    yield call(infer_access)
    yield call(merge_aliased_buffers)
    if not dialect.has(needs.FENCES):
        yield call(remove_fences, has_subgroup_barriers=True, remedy="msl32")
    if not dialect.has(needs.SHARED_MATRICES):
        yield call(shared_matrices_as_arrays)
    yield call(access_volatiles_by_scalar)
    yield call(
        lay_out_buffers, packings_for=packings_for, explicit_offsets=lambda _: False, as_raw=raw_buffer
    )
    yield call(assign_indices, dialect=dialect, options=options)

    # Operations.
    yield call(note_bounded_counters)
    yield call(make_definitions_total, shifts_may_lose_bits=True)
    yield call(compute_constants_in_functions)
    yield call(store_matrix_tables_by_column)
    yield rewriting(
        "lower_operations",
        texture_rules(dialect),
        *function_rules(dialect),
        WRAP_SIGNED,
        simd_rules(dialect),
        ray_rules(dialect),
        PRINTF_RULES,
    )
    yield call(lower_exits)
    yield call(gather_stage_variables)
    yield call(choose_macro_constants)

    # Statements.
    yield call(inline_values)
    yield call(recover_short_circuits)
    yield call(declare_locals)
    yield call(zero_locals)
    yield call(recover_loops)
    yield call(pass_globals, is_passed=is_passed)
    yield call(note_precise_nodes)


def lower_meshes(shader: Shader, dialect: Dialect, flip_y: bool) -> None:
    if shader.stage in (Stage.TASK, Stage.MESH):
        from shadercc.targets.msl.stages import meshes  # few builds need it

        meshes.lower_meshes(shader, dialect, flip_y)


def lower_tessellation(shader: Shader, dialect: Dialect, options: MslOptions) -> None:
    # Only a control stage can come between a vertex shader and the rasteriser here.
    is_followed = not shader.is_last if shader.is_in_program else options.vertex_for_tessellation
    if Feature.TESSELLATION in shader.features or (shader.stage is Stage.VERTEX and is_followed):
        from shadercc.targets.msl.stages import tessellation  # few builds need it

        tessellation.lower_tessellation(shader, dialect, options)


def _can_declare(variable: Variable) -> bool:
    """A patch's inputs and its own data are in buffers, where arrays and matrices can be indexed."""
    varying = variable.varying
    if not (varying.patch or (varying.arrayed and variable.storage is Storage.INPUT)):
        return isinstance(variable.type, Scalar | Vector)
    parts = contained(variable.type)
    return not any(
        isinstance(each, Struct) or (isinstance(each, Array) and each.specialised) for each in parts
    )

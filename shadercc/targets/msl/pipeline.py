"""The passes that take a shader to MSL, in order."""

from collections.abc import Iterator
from functools import partial

from shadercc.ir.prune import prune
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Scalar, Vector
from shadercc.passes.arithmetic.total_definitions import make_definitions_total
from shadercc.passes.arithmetic.wrapping import WRAP_SIGNED
from shadercc.passes.control.demote import defer_demotion
from shadercc.passes.control.exits import lower_exits
from shadercc.passes.control.kills import return_after_kills
from shadercc.passes.interface.draw_parameters import supply_draw_parameters
from shadercc.passes.interface.host_values import LENGTHS_FROM_HOST
from shadercc.passes.interface.multiview import supply_view
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.interface.stage_structs import gather_stage_variables, merge_components
from shadercc.passes.interface.unused_builtins import drop_unused_builtins
from shadercc.passes.memory.aliased_buffers import merge_aliased_buffers
from shadercc.passes.memory.buffer_layout import lay_out_buffers
from shadercc.passes.memory.initializers import run_initializers
from shadercc.passes.memory.long_zeros import LONG_ZEROS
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
from shadercc.passes.shaping.declare_locals import declare_locals
from shadercc.passes.shaping.global_parameters import pass_globals
from shadercc.passes.shaping.inline import inline_values
from shadercc.passes.shaping.loop_forms import recover_loops
from shadercc.passes.shaping.short_circuits import recover_short_circuits
from shadercc.passes.sync.fences import remove_fences
from shadercc.passes.sync.float_atomics import float_atomics_as_loops
from shadercc.passes.sync.subgroup_polyfills import MASK_BALLOTS, SUBGROUP_POLYFILLS
from shadercc.targets.backend import Pass, rewriting
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.features import require_features
from shadercc.targets.msl.operations.functions import function_rules, lacks_float_atomic
from shadercc.targets.msl.operations.printf import PRINTF_RULES
from shadercc.targets.msl.operations.rays import ray_rules, remember_ray_flags
from shadercc.targets.msl.operations.simd import simd_rules
from shadercc.targets.msl.operations.textures import texture_rules
from shadercc.targets.msl.resources.framebuffer_fetch import fetch_from_framebuffer
from shadercc.targets.msl.resources.indices import assign_indices
from shadercc.targets.msl.resources.interlock import order_resources
from shadercc.targets.msl.resources.memory import is_passed, packings_for, raw_buffer, split_buffer_arrays
from shadercc.targets.msl.stages.interface import adapt_interface, flip_vertex
from shadercc.targets.options import MslOptions


def passes(dialect: Dialect, options: MslOptions) -> Iterator[Pass]:
    yield partial(require_features, dialect=dialect)
    yield partial(choose_bindings, model=options.bindings, has_classes=not options.argument_buffers)

    # The stage's interface, as the source has it.
    yield partial(split_varyings, can_declare=lambda variable: isinstance(variable.type, Scalar | Vector))
    yield drop_unused_builtins
    yield partial(_lower_meshes, dialect=dialect, flip_y=options.flip_y)
    yield rewriting(float_atomics_as_loops(partial(lacks_float_atomic, dialect)))  # asks who is a helper
    yield partial(defer_demotion, always=True)
    yield return_after_kills
    yield run_initializers
    yield partial(flip_vertex, flip_y=options.flip_y)
    yield partial(supply_draw_parameters, native=("BaseVertex", "BaseInstance"), from_zero=())
    yield supply_view

    # Textures. The swizzle comes first, while subpass inputs can be told from them.
    if options.swizzle_textures:
        yield swizzle_textures
    yield rewriting(
        fetch_from_framebuffer(dialect) if options.framebuffer_fetch else subpass_inputs_as_textures(),
        split_samplers(),
        promote_1d(),  # Metal's have no levels, offsets or comparison
        texture_operands.divide_projections(lambda _: True),
        texture_operands.ADD_FETCH_OFFSETS,
        texture_operands.INTEGER_LAYERS,
        texture_operands.GATHER_OFFSETS_SEPARATELY,
        LENGTHS_FROM_HOST,
        LONG_ZEROS,
        *SUBGROUP_POLYFILLS,
        MASK_BALLOTS,
    )
    yield partial(infer_depth_textures, for_every_use=True)

    # The interface as Metal has it, after all that adds a built-in.
    yield partial(merge_components, between_stages=False)
    yield partial(adapt_interface, dialect=dialect)

    # Memory.
    yield remember_ray_flags
    yield partial(split_buffer_arrays, argument_buffers=options.argument_buffers)
    yield prune
    yield partial(order_resources, dialect=dialect)
    yield narrow_private_variables
    yield infer_access
    yield merge_aliased_buffers
    if not dialect.has(needs.FENCES):
        yield partial(remove_fences, has_subgroup_barriers=True, remedy="msl32")
    if not dialect.has(needs.SHARED_MATRICES):
        yield shared_matrices_as_arrays
    yield access_volatiles_by_scalar
    yield partial(
        lay_out_buffers, packings_for=packings_for, explicit_offsets=lambda _: False, as_raw=raw_buffer
    )
    yield partial(assign_indices, dialect=dialect, options=options)

    # Operations.
    yield partial(make_definitions_total, shifts_may_lose_bits=True)
    yield rewriting(
        texture_rules(dialect),
        *function_rules(dialect),
        WRAP_SIGNED,
        simd_rules(dialect),
        ray_rules(dialect),
        PRINTF_RULES,
    )
    yield lower_exits
    yield gather_stage_variables

    # Statements.
    yield inline_values
    yield recover_short_circuits
    yield declare_locals
    yield recover_loops
    yield partial(pass_globals, is_passed=is_passed)


def _lower_meshes(shader: Shader, dialect: Dialect, flip_y: bool) -> None:
    if shader.stage in (Stage.TASK, Stage.MESH):
        from shadercc.targets.msl.stages.meshes import lower_meshes  # few builds need it

        lower_meshes(shader, dialect, flip_y)

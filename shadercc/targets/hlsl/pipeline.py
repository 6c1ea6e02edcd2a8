"""The passes that take a shader to HLSL, in order."""

from collections.abc import Iterator, Mapping

from shadercc.ir.prune import prune
from shadercc.ir.types import MIN16_FLOAT, Scalar, Struct, Vector, contained
from shadercc.ir.values import Storage, Variable
from shadercc.passes.arithmetic.half_precision import use_half_precision
from shadercc.passes.arithmetic.special_values import note_special_values
from shadercc.passes.arithmetic.wrapping import WRAP_SIGNED
from shadercc.passes.control.bounded_counters import note_bounded_counters
from shadercc.passes.control.endless_loops import bound_endless_loops
from shadercc.passes.control.exits import lower_exits
from shadercc.passes.control.fall_through import REMOVE_FALL_THROUGH
from shadercc.passes.control.kills import return_after_kills
from shadercc.passes.control.switch_labels import AVOID_NEGATIVE_LABELS
from shadercc.passes.interface.coordinates import fix_clip_space
from shadercc.passes.interface.draw_parameters import supply_draw_parameters
from shadercc.passes.interface.sample_shading import use_sample_id
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.interface.unused_builtins import drop_unused_builtins
from shadercc.passes.memory.aliased_buffers import merge_aliased_buffers
from shadercc.passes.memory.buffer_layout import lay_out_buffers
from shadercc.passes.memory.indexed_stores import AVOID_INDEXED_STORES
from shadercc.passes.memory.initializers import run_initializers
from shadercc.passes.memory.long_zeros import fill_long_zeros
from shadercc.passes.memory.packings import CBUFFER, Packing
from shadercc.passes.resources import texture_operands
from shadercc.passes.resources.binding_models import choose_bindings
from shadercc.passes.resources.comparison_samplers import infer_comparison
from shadercc.passes.resources.cube_faces import cubes_as_faces
from shadercc.passes.resources.descriptor_arrays import (
    has_few_elements,
    index_by_constants,
    split_descriptor_arrays,
)
from shadercc.passes.resources.read_only_images import read_only_images_as_textures
from shadercc.passes.resources.split_samplers import split_samplers
from shadercc.passes.resources.subpass_inputs import subpass_inputs_as_textures
from shadercc.passes.runner import Pass, call, rewriting
from shadercc.passes.shaping.declare_locals import declare_locals
from shadercc.passes.shaping.inline import inline_values
from shadercc.passes.shaping.loop_forms import recover_loops
from shadercc.passes.stages.own_vertex import write_own_vertex
from shadercc.passes.sync.atomic_types import ATOMIC_TYPES
from shadercc.reflect.sdl3 import ATTRIBUTES
from shadercc.targets.hlsl.features import require_features
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.operations.buffers import as_bytes, memory_rules
from shadercc.targets.hlsl.operations.float_atomics import float_atomic_rules
from shadercc.targets.hlsl.operations.functions import function_rules, needs_initializer_list
from shadercc.targets.hlsl.operations.ray_queries import ray_query_rules
from shadercc.targets.hlsl.operations.textures import texture_rules
from shadercc.targets.hlsl.operations.waves import WAVE_POLYFILLS, wave_rules
from shadercc.targets.hlsl.resources.ordered_views import use_ordered_views
from shadercc.targets.hlsl.resources.registers import assign_registers, place_shader_record
from shadercc.targets.hlsl.resources.source_buffers import keep_source_buffers
from shadercc.targets.hlsl.source_conventions import (
    check_root_signature,
    choose_wave_size,
    refuse_descriptor_heaps,
    restore_position_w,
    restore_texel_types,
    restore_zero_based_ids,
)
from shadercc.targets.hlsl.stages.builtins import adapt_builtins
from shadercc.targets.hlsl.stages.entry_points import make_entry_point
from shadercc.targets.hlsl.stages.patches import resolve_patches
from shadercc.targets.hlsl.workarounds.gradients import check_gradients
from shadercc.targets.hlsl.workarounds.hints import choose_hints, unroll_scopes
from shadercc.targets.hlsl.workarounds.indexed_inputs import copy_indexed_inputs
from shadercc.targets.hlsl.workarounds.indices_and_divisors import guard_indices_and_divisors
from shadercc.targets.hlsl.workarounds.loop_exits import simplify_loop_exits
from shadercc.targets.hlsl.workarounds.matrix_rows import COPY_TALL_MATRICES
from shadercc.targets.hlsl.workarounds.store_order import keep_store_order
from shadercc.targets.hlsl.workarounds.uninitialized import zero_locals
from shadercc.targets.hlsl.workarounds.workgroups import satisfy_thread_checks
from shadercc.targets.options import HlslOptions


def passes(model: ShaderModel, options: HlslOptions) -> Iterator[Pass]:
    yield call(require_features, model=model)
    yield call(refuse_descriptor_heaps)
    yield call(choose_wave_size, model=model)
    yield call(note_special_values)
    yield call(choose_bindings, model=options.bindings, has_classes=True)
    if options.half_precision:
        yield call(use_half_precision, MIN16_FLOAT, has_narrow_masks=not model.is_fxc)

    # The stage's interface. Its wrapper comes after all that adds a built-in or runs before a return.
    yield call(split_varyings, can_declare=lambda variable: isinstance(variable.type, Scalar | Vector))
    yield call(write_own_vertex)
    yield call(resolve_patches, model=model, options=options)
    yield call(use_ordered_views, model=model)
    yield call(drop_unused_builtins, keep_source_inputs=True)
    yield call(return_after_kills)
    yield call(run_initializers)
    yield call(fix_clip_space, flip_y=options.flip_y, depth_from_minus_one=False)
    yield call(restore_zero_based_ids)
    # SDL3 asks for bases of zero wherever a shader reads an index.
    yield call(
        supply_draw_parameters,
        native=(),
        from_zero=("VertexIndex", "InstanceIndex"),
        bases_are_zero=options.bindings == "sdl3",
    )
    yield rewriting("polyfill_waves_and_subpass_inputs", subpass_inputs_as_textures(), *WAVE_POLYFILLS)
    yield call(adapt_builtins, model=model)
    yield call(restore_position_w)
    yield call(use_sample_id, skips_hlsl_sources=True)  # which get what they got from the compiler

    # What the compilers reject though it is valid. Some of these add a built-in too.
    if model.version == 50:
        yield call(index_by_constants, is_lacking=lambda *_: True)
        yield call(split_descriptor_arrays, is_lacking=_is_array_of_cbuffers)
    yield call(bound_endless_loops)
    if model.is_fxc:
        yield call(check_gradients, model=model)
        yield call(satisfy_thread_checks)
        yield call(guard_indices_and_divisors)
    yield call(choose_hints, model=model)
    yield call(make_entry_point, model=model, vertex_semantics=_vertex_semantics(options))
    if model.is_fxc:
        yield call(copy_indexed_inputs)

    # Textures. Samplers are split first, so that only they become comparison samplers.
    yield rewriting(
        "adapt_textures",
        restore_texel_types(),
        split_samplers(),
        cubes_as_faces(),
        texture_operands.divide_projections(lambda _: True),
        texture_operands.ADD_FETCH_OFFSETS,
        texture_operands.GATHER_OFFSETS_SEPARATELY,
    )
    yield call(fill_long_zeros)
    if options.bindings == "sdl3":
        yield rewriting("read_only_images_as_textures", read_only_images_as_textures())
    yield call(infer_comparison)

    # Memory.
    yield call(prune)
    if options.bindings == "sdl3":  # which gives aliases one register
        yield call(merge_aliased_buffers)
    yield call(keep_source_buffers, model=model, has_only_raw_views=options.bindings == "sdl3")
    yield call(place_shader_record, model=model, space=options.shader_record_space)
    yield call(
        lay_out_buffers,
        packings_for=_packings,
        explicit_offsets=lambda each: isinstance(each.type, Struct),
        as_raw=as_bytes,
    )
    yield call(assign_registers, model=model, bindings=options.bindings)
    yield call(check_root_signature)

    # Operations. FXC wraps signed integers by itself, but cannot index what it keeps in registers.
    if not model.is_fxc:
        yield call(note_bounded_counters)
    yield rewriting(
        "lower_operations",
        float_atomic_rules(model),
        ATOMIC_TYPES,
        *(
            (AVOID_INDEXED_STORES, AVOID_NEGATIVE_LABELS)
            if model.is_fxc
            else (WRAP_SIGNED, COPY_TALL_MATRICES)
        ),
        REMOVE_FALL_THROUGH,
        *function_rules(model),
        wave_rules(model),
        ray_query_rules(model),
        texture_rules(model),
        memory_rules(model),
    )
    if model.is_fxc:
        yield call(keep_store_order)
        yield call(simplify_loop_exits)
    yield call(lower_exits, continue_leaves_switch=not model.is_fxc)
    if model.is_fxc:
        yield call(unroll_scopes)

    # Statements. `&&` is not recovered, since before HLSL 2021 it evaluates both sides.
    yield call(inline_values, needs_temporary=needs_initializer_list)
    yield call(declare_locals)
    yield call(zero_locals)
    yield call(recover_loops, has_plain_steps=model.is_fxc)


def _vertex_semantics(options: HlslOptions) -> Mapping[str, str]:
    """SDL3 names each attribute TEXCOORD with its location, whatever an HLSL source calls it."""
    locations = range(ATTRIBUTES if options.bindings == "sdl3" else 0)
    return {**{str(each): f"TEXCOORD{each}" for each in locations}, **options.vertex_semantics}


def _is_array_of_cbuffers(variable: Variable) -> bool:
    return variable.storage is Storage.UNIFORM_BUFFER and has_few_elements(variable)


def _packings(variable: Variable) -> list[Packing]:
    """`packoffset` counts in 32-bit components, so blocks with smaller values are read as words."""
    has_small = any(each.width in (8, 16) for each in contained(variable.type))
    return [] if variable.storage is Storage.STORAGE_BUFFER or has_small else [CBUFFER]

"""The passes that take a shader to GLSL, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Image, Struct, innermost
from shadercc.ir.values import Storage, Variable
from shadercc.passes.arithmetic.precision import keep_precision
from shadercc.passes.arithmetic.unfused import keep_precise_unfused
from shadercc.passes.control.demote import defer_demotion
from shadercc.passes.control.exits import lower_exits
from shadercc.passes.interface.builtin_types import retype_builtins
from shadercc.passes.interface.constant_distances import index_distances_by_constants
from shadercc.passes.interface.coordinates import fix_clip_space, mirror_fragments, mirror_unit_square
from shadercc.passes.interface.draw_parameters import supply_draw_parameters
from shadercc.passes.interface.early_tests import drop_unobservable_early_tests
from shadercc.passes.interface.sample_shading import keep_sample_rate, use_sample_id
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.interface.stage_structs import merge_components
from shadercc.passes.interface.unused_builtins import drop_unused_builtins
from shadercc.passes.memory.buffer_layout import lay_out_buffers
from shadercc.passes.memory.initializers import run_initializers
from shadercc.passes.memory.long_zeros import fill_long_zeros
from shadercc.passes.memory.memory_access import infer_access
from shadercc.passes.memory.nested_arrays import wrap_nested_arrays
from shadercc.passes.memory.packings import SCALAR, STD140, STD430, Packing
from shadercc.passes.resources import texture_operands
from shadercc.passes.resources.binding_models import choose_bindings
from shadercc.passes.resources.combine_samplers import combine_samplers
from shadercc.passes.resources.comparison_samplers import infer_comparison
from shadercc.passes.resources.descriptor_arrays import index_by_constants
from shadercc.passes.resources.image_formats import choose_formats, note_image_access
from shadercc.passes.resources.promote_1d import promote_1d
from shadercc.passes.resources.read_only_images import read_only_images_as_textures
from shadercc.passes.resources.subpass_inputs import subpass_inputs_as_textures
from shadercc.passes.resources.texture_swizzle import swizzle_textures
from shadercc.passes.runner import Pass, call, rewriting
from shadercc.passes.shaping.declare_locals import declare_locals
from shadercc.passes.shaping.inline import inline_values
from shadercc.passes.shaping.loop_forms import recover_loops
from shadercc.passes.shaping.short_circuits import recover_short_circuits
from shadercc.passes.stages.own_vertex import write_own_vertex
from shadercc.passes.sync.atomic_types import ATOMIC_TYPES
from shadercc.passes.sync.interlock import widen_interlock
from shadercc.spirv.opengl_notes import OpenGlNotes
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.builtins import builtin_of, builtin_type
from shadercc.targets.glsl.computed_lengths import hide_constant_indices
from shadercc.targets.glsl.constant_indices import clamp_constant_indices
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.host_names import keep_host_names
from shadercc.targets.glsl.opengl_sources import link_by_name, loosen_uniforms
from shadercc.targets.glsl.operations.lowering import lowering_rules
from shadercc.targets.glsl.operations.memory import check_barriers, memory_rules
from shadercc.targets.glsl.operations.stages import require_features, stage_rules
from shadercc.targets.glsl.operations.subgroups import subgroup_rules
from shadercc.targets.glsl.operations.textures import has_no_projective_form, texture_rules
from shadercc.targets.glsl.output_components import index_outputs_by_constants
from shadercc.targets.glsl.slots import assign_slots, keep_sets_apart
from shadercc.targets.glsl.tessellation import settle_tessellation_modes
from shadercc.targets.glsl.webgl.deep_branches import flatten_deep_branches
from shadercc.targets.glsl.webgl.deep_structs import flatten_deep_structs
from shadercc.targets.glsl.webgl.limits import check_webgl_limits
from shadercc.targets.glsl.webgl.long_arrays import cut_long_arrays
from shadercc.targets.glsl.webgl.loops import add_unused_exits, avoid_comma_steps, discard_after_loops
from shadercc.targets.options import GlslOptions

_NARROW_IN_ES = frozenset({Op.BIT_COUNT, Op.FIND_LSB, Op.FIND_MSB, Op.UNPACK_HALF_2X16})


def passes(dialect: Dialect, options: GlslOptions, source: OpenGlNotes | None) -> Iterator[Pass]:
    """`source` is given where both the source and the target are OpenGL's."""
    is_opengl = not dialect.is_vulkan

    yield call(require_features, dialect=dialect)
    yield call(choose_bindings, model=options.bindings, has_classes=is_opengl)
    if source:
        yield call(link_by_name, source, dialect)
    elif is_opengl and options.bindings != "compact":
        yield call(keep_sets_apart)

    # The stage's interface. Built-ins are found by name only once their blocks are split.
    yield call(split_varyings, can_declare=partial(_can_declare, dialect))
    if not source:
        yield call(keep_sample_rate)
    if is_opengl and not source:
        yield call(use_sample_id)
    yield call(drop_unused_builtins)
    yield call(run_initializers)
    if not dialect.has(needs.COMPONENTS):
        yield call(merge_components, between_stages=True, widens_colours=False)
    if not dialect.has(needs.EARLY_TESTS):
        yield call(drop_unobservable_early_tests)
    yield call(fix_clip_space, flip_y=options.flip_y, depth_from_minus_one=options.remap_depth)
    if options.flip_fragment_y:
        yield call(mirror_fragments)
    if is_opengl:
        # It alone starts at the top, which for an OpenGL source is right unless the picture is flipped.
        if options.flip_y if source else not (options.flip_y or options.flip_fragment_y):
            yield call(mirror_unit_square, name="PointCoord")
        yield call(
            supply_draw_parameters,
            native=_native_draw_parameters(dialect, options),
            from_zero=["InstanceIndex"],
        )

    # Textures. Subpass inputs come after the mirroring, since they are read where they are stored.
    if is_opengl:
        yield call(index_by_constants, is_lacking=partial(_lacks_run_time_index, dialect))
    if options.swizzle_textures and is_opengl:
        yield call(swizzle_textures)
    formats = choose_formats(options.image_formats, dialect.target, needs_formats=dialect.is_es)
    yield rewriting("adapt_textures", formats, *_texture_operand_rules(dialect))
    yield call(fill_long_zeros)
    if is_opengl:
        yield call(note_image_access)
    if options.bindings == "sdl3":
        yield rewriting("read_only_images_as_textures", read_only_images_as_textures())
    yield call(infer_comparison)
    if is_opengl:
        yield call(combine_samplers)
        yield call(defer_demotion)

    # Memory. Long arrays were cleared before buffers change shape, and atomics are retyped after.
    yield Pass("retype_builtins", lambda e: retype_builtins(e, partial(builtin_type, dialect, e.stage)))
    yield call(write_own_vertex)
    if is_opengl:
        yield call(index_distances_by_constants)
    if dialect.is_es:
        yield call(index_outputs_by_constants)
    yield call(prune)
    if dialect.is_webgl:
        yield call(flatten_deep_structs, keeps_uniforms=bool(source))
        yield call(cut_long_arrays)
    if is_opengl and options.push_constant_binding is None:
        yield call(push_constants_as_uniforms)
    yield call(
        lay_out_buffers,
        packings_for=partial(_packings, dialect),
        explicit_offsets=lambda _: dialect.has(needs.EXPLICIT_OFFSETS),
    )
    yield call(infer_access)
    yield call(assign_slots, dialect=dialect, options=options)
    if source:
        yield call(loosen_uniforms, source, dialect)
    if not dialect.has(needs.ARRAYS_OF_ARRAYS):
        yield call(wrap_nested_arrays)

    yield call(check_barriers, dialect=dialect)
    yield call(settle_tessellation_modes, options)
    if not dialect.has(needs.PRECISE):
        yield call(precise_as_invariant)

    # Operations, as calls of what this version has.
    yield rewriting(
        "lower_operations",
        ATOMIC_TYPES,
        clamp_constant_indices(has_macros=is_opengl),
        *lowering_rules(dialect),
        *subgroup_rules(dialect),
        memory_rules(dialect),
        texture_rules(dialect),
        stage_rules(dialect),
    )
    if source:
        yield call(keep_host_names, dialect)
    if dialect.is_vulkan:
        yield call(hide_constant_indices)
    yield call(widen_interlock)
    if dialect.is_webgl:
        yield call(discard_after_loops)
        yield call(flatten_deep_branches)
    yield call(lower_exits)
    if dialect.is_es or dialect.is_vulkan:
        yield call(mark_narrow_builtins, dialect=dialect)
        yield call(keep_precision, narrow_results=_NARROW_IN_ES if dialect.is_es else ())

    # Statements for people to read.
    yield call(inline_values)
    yield call(recover_short_circuits)
    yield call(declare_locals)
    if dialect.is_webgl:
        yield call(avoid_comma_steps)
    yield call(recover_loops)
    if dialect.is_webgl:
        yield call(add_unused_exits)
        yield call(check_webgl_limits)


def _can_declare(dialect: Dialect, variable: Variable) -> bool:
    """Decides alike for both ends of a varying, so that stages link. ES has no arrays of attributes."""
    type = variable.type
    is_hard_array = isinstance(type, Array) and (dialect.is_es or isinstance(type.element, Array))
    return not (is_hard_array or isinstance(innermost(type), Struct))


def _lacks_run_time_index(dialect: Dialect, variable: Variable, is_nonuniform: bool) -> bool:
    """An extension will not do, since a switch works without one."""
    inner = innermost(variable.type)
    is_image = isinstance(inner, Image) and inner.form.storage
    is_storage = is_image or variable.storage is Storage.STORAGE_BUFFER
    requirement = needs.DYNAMIC_STORAGE_INDEX if is_storage else needs.DYNAMIC_SAMPLER_INDEX
    return is_nonuniform or dialect.version < (requirement.es if dialect.is_es else requirement.desktop).core


def _native_draw_parameters(dialect: Dialect, options: GlslOptions) -> Sequence[str]:
    """Omits the base vertex by default: in a draw without indices, OpenGL's is zero and Vulkan's is not."""
    if options.native_draw_parameters:
        return "BaseInstance", "DrawIndex", "BaseVertex"
    return ("BaseInstance", "DrawIndex") if dialect.version >= needs.DRAW_PARAMETERS.desktop.core else ()


def _texture_operand_rules(dialect: Dialect) -> Iterator[Rules]:
    queries = {Op.QUERY_LEVELS: needs.QUERY_LEVELS, Op.QUERY_SAMPLES: needs.QUERY_SAMPLES}
    yield texture_operands.ask_host([op for op, feature in queries.items() if not dialect.has(feature)])
    if not dialect.has(needs.SPARSE):
        yield texture_operands.ASSUME_RESIDENT
    if not dialect.has(needs.GATHER_OFFSETS):
        yield texture_operands.GATHER_OFFSETS_SEPARATELY
    if not dialect.has(needs.GATHER):
        yield texture_operands.GATHER_BY_SAMPLES
    if not dialect.is_vulkan:
        yield subpass_inputs_as_textures()
    yield texture_operands.divide_projections(has_no_projective_form)
    yield texture_operands.ADD_FETCH_OFFSETS
    if dialect.is_es:
        yield promote_1d()


def precise_as_invariant(shader: Shader) -> None:
    """Makes the position invariant too, since `precise` is mostly there so that two passes agree on it."""
    if keep_precise_unfused(shader) and (position := shader.find_builtin("Position", Storage.OUTPUT)):
        position.varying = replace(position.varying, invariant=True)


def push_constants_as_uniforms(shader: Shader) -> None:
    for variable in shader.variables(Storage.PUSH_CONSTANTS):
        variable.packing = "plain"


def _packings(dialect: Dialect, variable: Variable) -> list[Packing]:
    is_uniform = variable.storage is Storage.UNIFORM_BUFFER
    if dialect.is_vulkan:
        return [STD140, STD430, SCALAR] if is_uniform else [STD430, STD140, SCALAR]
    return [STD430, STD140] if variable.storage is Storage.STORAGE_BUFFER else [STD140]


def mark_narrow_builtins(shader: Shader, dialect: Dialect) -> None:
    for variable in shader.globals:
        if variable.varying.builtin:
            variable.relaxed = builtin_of(variable, dialect, shader.stage).is_relaxed
    narrow = {each for each in shader.globals if each.varying.builtin and each.relaxed}
    for node in shader.nodes() if narrow else ():
        if node.op is Op.ACCESS and node.args[0] in narrow:  # so that `keep_precision` widens a component too
            node.relaxed = True

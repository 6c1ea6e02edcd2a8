"""The passes that take a shader to WGSL, in order."""

from collections.abc import Iterator

from shadercc.errors import OptionError
from shadercc.ir.prune import prune
from shadercc.ir.types import HALF, Scalar, Vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.arithmetic.half_precision import use_half_precision
from shadercc.passes.arithmetic.total_definitions import make_definitions_total
from shadercc.passes.arithmetic.unfused import keep_precise_unfused
from shadercc.passes.control.endless_loops import open_endless_loops
from shadercc.passes.control.exits import lower_exits
from shadercc.passes.control.fall_through import REMOVE_FALL_THROUGH
from shadercc.passes.control.kills import return_after_kills
from shadercc.passes.interface.coordinates import fix_clip_space
from shadercc.passes.interface.draw_parameters import supply_draw_parameters
from shadercc.passes.interface.multiview import supply_view
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.interface.stage_structs import gather_stage_variables, merge_components
from shadercc.passes.interface.unused_builtins import drop_unused_builtins
from shadercc.passes.memory.aliased_buffers import merge_aliased_buffers
from shadercc.passes.memory.buffer_layout import lay_out_buffers
from shadercc.passes.memory.initializers import run_initializers
from shadercc.passes.memory.packings import WGSL_STORAGE, WGSL_UNIFORM, Packing
from shadercc.passes.memory.private_variables import narrow_private_variables
from shadercc.passes.memory.stored_types import contended_vectors_as_arrays, declare_atomics
from shadercc.passes.resources import texture_operands
from shadercc.passes.resources.binding_models import choose_bindings
from shadercc.passes.resources.comparison_samplers import infer_comparison, infer_depth_textures
from shadercc.passes.resources.cube_faces import cubes_as_faces
from shadercc.passes.resources.descriptor_arrays import split_descriptor_arrays
from shadercc.passes.resources.image_formats import choose_formats
from shadercc.passes.resources.promote_1d import promote_1d
from shadercc.passes.resources.split_samplers import split_samplers
from shadercc.passes.resources.subpass_inputs import subpass_inputs_as_textures
from shadercc.passes.resources.texel_buffers import texel_buffers_as_textures
from shadercc.passes.resources.texture_swizzle import swizzle_textures
from shadercc.passes.runner import Pass, call, rewriting
from shadercc.passes.shaping.declare_locals import declare_locals
from shadercc.passes.shaping.global_parameters import pass_globals
from shadercc.passes.shaping.inline import inline_values
from shadercc.passes.shaping.loop_forms import recover_loops
from shadercc.passes.shaping.short_circuits import recover_short_circuits
from shadercc.passes.sync.atomic_types import ATOMIC_TYPES
from shadercc.passes.sync.fences import remove_fences
from shadercc.passes.sync.float_atomics import float_atomics_as_loops
from shadercc.passes.sync.subgroup_polyfills import SUBGROUP_POLYFILLS
from shadercc.targets.options import WgslOptions
from shadercc.targets.wgsl.bindings import assign_bindings
from shadercc.targets.wgsl.features import require_features
from shadercc.targets.wgsl.interface import adapt_interface
from shadercc.targets.wgsl.layouts import note_filtering
from shadercc.targets.wgsl.operations import memory
from shadercc.targets.wgsl.operations.constant_expressions import defer_constant_expressions, is_finite
from shadercc.targets.wgsl.operations.functions import FUNCTION_RULES
from shadercc.targets.wgsl.operations.subgroups import SUBGROUP_RULES
from shadercc.targets.wgsl.operations.textures import NO_IMAGE_ATOMICS, ONLY_32_BIT_IMAGES, TEXTURE_RULES


def passes(options: WgslOptions) -> Iterator[Pass]:
    if not options.texel_buffer_width:
        raise OptionError("the option 'texel_buffer_width' must be at least 1")

    yield call(require_features)
    yield call(choose_bindings, model=options.bindings)
    if options.half_precision:
        yield call(use_half_precision, HALF)

    # The stage's interface, as the source has it.
    yield call(split_varyings, can_declare=lambda variable: isinstance(variable.type, Scalar | Vector))
    yield call(drop_unused_builtins)
    yield call(return_after_kills)
    yield call(memory.drop_workgroup_initializers)
    yield call(run_initializers, can_declare=is_finite)
    yield call(fix_clip_space, flip_y=options.flip_y, depth_from_minus_one=False)
    yield call(supply_draw_parameters, native=(), from_zero=())
    yield call(supply_view)

    # Textures. The swizzle comes first, while subpass inputs and texel buffers can be told from them.
    if options.swizzle_textures:
        yield call(swizzle_textures)
    yield rewriting(
        "adapt_textures",
        NO_IMAGE_ATOMICS,
        ONLY_32_BIT_IMAGES,
        choose_formats(options.image_formats, "wgsl", needs_formats=True),
        texture_operands.ASSUME_RESIDENT,
        subpass_inputs_as_textures(),
        split_samplers(),
        promote_1d(),
        cubes_as_faces(),
        texture_operands.divide_projections(lambda _: True),
        texture_operands.ADD_FETCH_OFFSETS,
        texel_buffers_as_textures(options.texel_buffer_width),
        texture_operands.INTEGER_LAYERS,
        texture_operands.GATHER_OFFSETS_SEPARATELY,
        *SUBGROUP_POLYFILLS,
    )
    yield call(infer_comparison)
    yield call(infer_depth_textures, for_every_use=False)

    # The interface as WebGPU has it, after all that adds a built-in.
    yield call(merge_components, between_stages=True)
    yield call(adapt_interface)

    # Memory. Atomic types come last, since an array of words may need them too.
    yield call(split_descriptor_arrays, is_lacking=lambda _: True)
    yield call(prune)
    yield call(narrow_private_variables)
    yield call(memory.choose_access_modes)
    yield call(merge_aliased_buffers)
    yield call(remove_fences, has_subgroup_barriers=False, remedy="vkglsl or spirv")
    yield call(contended_vectors_as_arrays)
    yield call(lay_out_buffers, packings_for=_packings, explicit_offsets=lambda _: False)
    yield rewriting("adapt_atomics", float_atomics_as_loops(), ATOMIC_TYPES)
    yield call(declare_atomics)
    yield call(note_filtering)
    yield call(assign_bindings, is_compact=options.bindings == "compact")

    # Operations. Uniformity is judged on the control flow that Tint will see.
    yield call(keep_precise_unfused)
    yield call(make_definitions_total, shifts_may_lose_bits=False)
    yield rewriting("remove_fall_through", REMOVE_FALL_THROUGH)
    yield call(lower_exits)
    yield call(open_endless_loops)
    yield call(memory.make_barriers_uniform)
    yield rewriting("lower_operations", *FUNCTION_RULES, SUBGROUP_RULES, TEXTURE_RULES, memory.MEMORY_RULES)
    yield call(defer_constant_expressions)
    yield call(gather_stage_variables)

    # Statements. Inputs are parameters, since a private variable never counts as uniform.
    yield call(inline_values)
    yield call(recover_short_circuits)
    yield call(declare_locals)
    yield call(recover_loops, has_continuing=True)
    yield call(pass_globals, is_passed=lambda variable: variable.storage is Storage.INPUT)


def _packings(variable: Variable) -> list[Packing]:
    return [WGSL_STORAGE if variable.storage is Storage.STORAGE_BUFFER else WGSL_UNIFORM]

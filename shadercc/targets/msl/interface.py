"""Gives each input and output its attribute, and adapts those that Metal has differently."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, indices, root
from shadercc.ir.ops import INTERPOLATIONS, Op
from shadercc.ir.rewrite import Rules, at_end, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import BOOL, FLOAT, UINT, Dimension, Type, Varying, vector
from shadercc.ir.values import Constant, Slot, Storage, Value, Variable
from shadercc.passes.builtin_types import retype_builtins
from shadercc.passes.computed_builtins import compute_builtins
from shadercc.passes.coordinates import adjust_builtin, fix_clip_space
from shadercc.passes.sample_shading import keep_sample_rate, mask_own_sample, own_sample, runs_per_sample
from shadercc.passes.stage_structs import is_between_stages, require_position
from shadercc.passes.subgroup_polyfills import SUBGROUP_MASKS
from shadercc.passes.views import Direct, Location, Scattered, relocate
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect, Feature
from shadercc.targets.msl.simd import require_simd

INTERPOLANT = "interpolant"  # a qualifier, of inputs that the shader interpolates itself


class _Builtin(NamedTuple):
    attribute: str
    type: Type = UINT
    feature: Feature | None = None


_VEC2, _VEC3, _VEC4, _UVEC3 = vector(FLOAT, 2), vector(FLOAT, 3), vector(FLOAT, 4), vector(UINT, 3)
_BUILTINS = {
    "VertexIndex": _Builtin("vertex_id"),
    "InstanceIndex": _Builtin("instance_id"),
    "BaseVertex": _Builtin("base_vertex"),
    "BaseInstance": _Builtin("base_instance"),
    "Position": _Builtin("position", _VEC4),
    "PointSize": _Builtin("point_size", FLOAT),
    "ClipDistance": _Builtin("clip_distance", FLOAT),
    "Layer": _Builtin("render_target_array_index"),
    "ViewportIndex": _Builtin("viewport_array_index"),
    "FragCoord": _Builtin("position", _VEC4),
    "FrontFacing": _Builtin("front_facing", BOOL),
    "PointCoord": _Builtin("point_coord", _VEC2),
    "PrimitiveId": _Builtin("primitive_id", feature=needs.PRIMITIVE_ID),
    "SampleId": _Builtin("sample_id"),
    "SampleMask": _Builtin("sample_mask"),
    "FragDepth": _Builtin("depth(any)", FLOAT),
    "FragStencilRefEXT": _Builtin("stencil"),
    "BaryCoordKHR": _Builtin("barycentric_coord, center_perspective", _VEC3, needs.BARYCENTRICS),
    "BaryCoordNoPerspKHR": _Builtin("barycentric_coord, center_no_perspective", _VEC3, needs.BARYCENTRICS),
    "CullPrimitiveEXT": _Builtin("primitive_culled", BOOL),
    "NumWorkgroups": _Builtin("threadgroups_per_grid", _UVEC3),
    "WorkgroupId": _Builtin("threadgroup_position_in_grid", _UVEC3),
    "LocalInvocationId": _Builtin("thread_position_in_threadgroup", _UVEC3),
    "GlobalInvocationId": _Builtin("thread_position_in_grid", _UVEC3),
    "LocalInvocationIndex": _Builtin("thread_index_in_threadgroup"),
    "SubgroupSize": _Builtin("threads_per_simdgroup"),
    "SubgroupLocalInvocationId": _Builtin("thread_index_in_simdgroup"),
    "NumSubgroups": _Builtin("simdgroups_per_threadgroup"),
    "SubgroupId": _Builtin("simdgroup_index_in_threadgroup"),
}
_DEPTH_PROMISES = {"DepthGreater": "depth(greater)", "DepthLess": "depth(less)"}


def flip_vertex(shader: Shader, flip_y: bool) -> None:
    """A mesh's are flipped as they are exported."""
    fix_clip_space(shader, flip_y and shader.stage is Stage.VERTEX, depth_from_minus_one=False)


def adapt_interface(shader: Shader, dialect: Dialect) -> None:
    stencil = shader.find_builtin("FragStencilRefEXT", Storage.OUTPUT)
    if stencil and "EarlyFragmentTests" in shader.modes:  # it has no effect then, and Metal rejects it
        stencil.storage, stencil.varying = Storage.PRIVATE, Varying()
    for variable in shader.variables(Storage.INPUT):
        if variable.varying.per_primitive:
            variable.varying = replace(variable.varying, interpolation="flat")
    _check_barycentrics(shader, dialect)
    if shader.variables(Storage.OUTPUT):  # a function with none draws nothing, and returns nothing
        require_position(shader)
    keep_sample_rate(shader)
    if runs_per_sample(shader):
        for axis in range(2):
            adjust_builtin(shader, "FragCoord", axis, partial(_at_own_sample, axis))
    _interpolate_explicitly(shader, dialect)
    _pass_clip_distances(shader)
    compute_builtins(
        shader,
        {
            **SUBGROUP_MASKS,
            "SamplePosition": _sample_position,
            "HelperInvocation": partial(_is_helper, dialect),
        },
    )
    for variable in shader.variables(Storage.INPUT, Storage.OUTPUT):
        semantic = variable.varying.semantic or _attribute(shader, variable, dialect)
        variable.varying = replace(variable.varying, semantic=semantic)
    retype_builtins(shader, _builtin_type)
    mask_own_sample(shader)
    if sample := shader.find_builtin("SampleId", Storage.INPUT):
        sample.varying = replace(sample.varying, semantic=_BUILTINS["SampleId"].attribute)


def _builtin_type(variable: Variable) -> Type:
    name = variable.varying.builtin
    return variable.type if name == "ClipDistance" or name not in _BUILTINS else _BUILTINS[name].type


def _attribute(shader: Shader, variable: Variable, dialect: Dialect) -> str:
    varying, name = variable.varying, variable.varying.builtin
    if name and name not in _BUILTINS:
        raise dialect.refuse(variable.origin, f"the built-in {name}")
    if name:
        if "Subgroup" in name:
            require_simd(dialect, shader, variable.origin or shader.entry.origin)
        dialect.require(_BUILTINS[name].feature, variable.origin)
        if name == "SampleMask" and variable.storage is Storage.INPUT and "PostDepthCoverage" in shader.modes:
            return "sample_mask, post_depth_coverage"
        promises = (
            _DEPTH_PROMISES[mode] for mode in _DEPTH_PROMISES if mode in shader.modes and name == "FragDepth"
        )
        return next(promises, _BUILTINS[name].attribute)
    if variable.type.width == 64:
        raise dialect.refuse(variable.origin, "64-bit inputs and outputs")
    if is_between_stages(shader, variable):
        return f"user(locn{varying.location}{f'_{varying.component}' if varying.component else ''})"
    return f"{'attribute' if shader.stage is Stage.VERTEX else 'color'}({varying.location})"


def _check_barycentrics(shader: Shader, dialect: Dialect) -> None:
    found = [each for each in shader.variables(Storage.INPUT) if each.varying.builtin.startswith("BaryCoord")]
    for variable in found:
        if variable.varying.sampling != "center":
            raise dialect.refuse(
                variable.origin, f"barycentric coordinates at the {variable.varying.sampling}"
            )
        if variable is not found[0]:
            raise dialect.refuse(variable.origin, "barycentric coordinates both with and without perspective")


def _sample_position(builder: Builder) -> Value:
    return builder.intrinsic(Op.CONVERT, "get_sample_position", _VEC2, [own_sample(builder)])


def _at_own_sample(axis: int, builder: Builder, centre: Value) -> Value:
    return builder.op(Op.ADD, builder.op(Op.FLOOR, centre), builder.extract(_sample_position(builder), axis))


def _is_helper(dialect: Dialect, builder: Builder) -> Value:
    dialect.require(needs.HELPER_INVOCATION, builder.origin or builder.shader.entry.origin)
    return builder.intrinsic(Op.IS_HELPER, "simd_is_helper_thread", BOOL, [])


def clip_varyings(distances: Variable) -> list[Variable]:
    """A fragment function cannot read clip distances, so they also travel as these."""
    return [
        Variable(FLOAT, distances.storage, varying=Varying(semantic=f"user(clip{at})"), name=f"clip_{at}")
        for at in range(distances.type.count)
    ]


def copy_clip_distances(
    builder: Builder, written: Variable, vertex: Sequence[Value], member: Variable, varyings: list[Variable]
) -> None:
    """The member is a C array, which cannot be copied whole."""
    for at, output in enumerate(varyings):
        distance = builder.load(builder.access(written, *vertex, at))
        builder.store(builder.access(member, at), distance)
        builder.store(output, distance)


def _pass_clip_distances(shader: Shader) -> None:
    if given := shader.find_builtin("ClipDistance", Storage.INPUT):
        inputs = clip_varyings(given)
        view = Scattered(given.type, lambda at: Direct(FLOAT, Location(inputs[at])))
        relocate(shader, {given: (inputs, lambda _: view)})
    if shader.stage is Stage.VERTEX and (written := shader.find_builtin("ClipDistance", Storage.OUTPUT)):
        member, outputs = shader.add(replace(written)), [shader.add(each) for each in clip_varyings(written)]
        written.storage, written.varying = Storage.PRIVATE, Varying()
        at_end(shader, lambda builder: copy_clip_distances(builder, written, (), member, outputs))


def _interpolate_explicitly(shader: Shader, dialect: Dialect) -> None:
    """An input that is ever interpolated by hand has to be every time."""
    if shader.ops.isdisjoint(INTERPOLATIONS):
        return
    for node in shader.nodes():
        if node.op in INTERPOLATIONS and root(node.args[0]).varying.interpolation != "flat":
            dialect.require(needs.INTERPOLANTS, node.origin)
            if root(node.args[0]).varying.builtin:
                raise dialect.refuse(node.origin, "interpolating a built-in explicitly")
            root(node.args[0]).qualifiers |= {INTERPOLANT}

    def interpolate(builder: Builder, node: Node) -> Value | None:
        (place, *args), variable = node.args, root(node.args[0])
        if INTERPOLANT not in variable.qualifiers:
            return None if node.op is Op.LOAD else builder.load(place)
        where = variable.varying.sampling if node.op is Op.LOAD else node.op.name.rpartition("_")[2].lower()
        if where == "sample":
            args = [builder.unsigned(args[0]) if args else own_sample(builder)]
        elif where == "offset":  # Metal's is from the pixel's corner
            args = [builder.op(Op.ADD, args[0], 0.5)]
        whole = builder.intrinsic(
            Op.INTERPOLATE_AT_OFFSET, f".interpolate_at_{where}", variable.type, [variable, *args]
        )
        return builder.extract(whole, *indices(place)) if indices(place) else whole

    rewrite(shader, dict.fromkeys({Op.LOAD, *INTERPOLATIONS}, interpolate))


def fetch_from_framebuffer(dialect: Dialect) -> Rules:
    """Input attachment n is colour attachment n."""
    colours: dict[int, Variable] = {}

    def read(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or node.form.dimension is not Dimension.SUBPASS:
            return None
        dialect.require(needs.FRAMEBUFFER_FETCH, node.origin)
        image, path = root(node.args[0]), indices(node.args[0])
        known = [each.bits for each in path if isinstance(each, Constant)]
        if Role.SAMPLE in node.roles or len(known) != len(path):
            what = "fetching another sample, or an attachment that is chosen at run time"
            raise dialect.refuse(node.origin, what, "framebuffer_fetch=False")
        number = ((image.resource and image.resource.attachment) or 0) + sum(known)
        if number not in colours:
            varying = Varying(builtin="SubpassInput", semantic=f"color({number})")
            colour = replace(image, type=node.type, storage=Storage.INPUT, varying=varying)
            colour.slot, colour.element = Slot(None, number, "color"), next(iter(known), None)
            colours[number] = builder.shader.add(colour)
        return builder.bitcast(builder.load(colours[number]), node.type)

    return {Op.READ: read}

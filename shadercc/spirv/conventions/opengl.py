"""Rewrites an OpenGL source's module so that it draws the same rows of memory under Vulkan's conventions.

    gl_Position = p;        gl_Position = vec4(p.xy, (p.z + p.w) * 0.5, p.w);
    gl_PointCoord           vec2(gl_PointCoord.x, 1.0 - gl_PointCoord.y)
    gl_InstanceID           gl_InstanceIndex - gl_BaseInstance

Row 0 is the bottom of the picture, as on OpenGL. So `gl_FragCoord`, `dFdy` and textures that were rendered to
need no change.
"""

from collections.abc import Callable

from shadercc.spirv.editing import Editor, enumerant
from shadercc.spirv.module import Instruction, SpirvModule, encode_string
from shadercc.spirv.numbers import float_to_bits

_EMITS = ("OpEmitVertex", "OpEmitStreamVertex")


def with_vulkan_conventions(
    module: SpirvModule, is_last_stage: bool, mirrors_points: bool, negates_y: bool
) -> SpirvModule:
    """`is_last_stage` is whether the rasteriser takes this stage's position."""
    rewriter = _Rewriter(module)
    if is_last_stage:
        rewriter.convert_position(negates_y)
    if mirrors_points:
        rewriter.mirror_point_coordinate()
    rewriter.count_instances_from_zero()
    return rewriter.finish()


class _Rewriter(Editor):
    def __init__(self, module: SpirvModule) -> None:
        super().__init__(module)
        self._entry = next(each for each in self.head if each.name == "OpEntryPoint")
        self._built: list[Instruction] = []

    def _add(self, name: str, *words: int, type: int = 0, id: int = 0) -> int:
        self._built.append(self.make(name, *words, type=type, id=id))
        return self._built[-1].id

    def _replace_code(self, replace: Callable[[Instruction], bool]) -> None:
        """`replace` builds what comes before an instruction, and returns whether that replaces it."""
        self._built = []
        for each in self.code:
            if not replace(each):
                self._built.append(each)
        self.code = self._built

    def _float(self, value: float) -> int:
        return self.declare("OpConstant", float_to_bits(value, 32), type=self.declare("OpTypeFloat", 32))

    def _index(self, value: int) -> int:
        return self.declare("OpConstant", value, type=self.declare("OpTypeInt", 32, 1))

    def _builtin(self, storage: str, name: str) -> Instruction | None:
        wanted = (enumerant("BuiltIn", name),)
        found = (
            e for e in self.variables(storage) if tuple(self.decorations[e.id].get("BuiltIn", ())) == wanted
        )
        return next(found, None)

    def _position(self) -> list[int]:
        """Returns the variable that holds the position, and then its index there if that is a block."""
        if variable := self._builtin("Output", "Position"):
            return [variable.id]
        wanted = (enumerant("Decoration", "BuiltIn"), enumerant("BuiltIn", "Position"))
        marks = (e.words for e in self.head if e.name == "OpMemberDecorate" and tuple(e.words[2:]) == wanted)
        members = {words[0]: words[1] for words in marks}
        for variable in self.variables("Output"):
            if self.pointee(variable).id in members:
                return [variable.id, self._index(members[self.pointee(variable).id])]
        return []

    def convert_position(self, negates_y: bool) -> None:
        if not (position := self._position()):
            return
        real = self.declare("OpTypeFloat", 32)
        pointer = self.declare("OpTypePointer", enumerant("StorageClass", "Output"), real)
        is_geometry = self._entry.words[0] == enumerant("ExecutionModel", "Geometry")
        function = 0

        def component(index: int) -> int:
            return self._add("OpAccessChain", *position, self._index(index), type=pointer)

        def replace(instruction: Instruction) -> bool:
            nonlocal function
            function = instruction.id if instruction.name == "OpFunction" else function
            ends = instruction.name == "OpReturn" and function == self._entry.words[1]
            if not (instruction.name in _EMITS if is_geometry else ends):
                return False
            z, w = (self._add("OpLoad", component(each), type=real) for each in (2, 3))
            depth = self._add("OpFMul", self._add("OpFAdd", z, w, type=real), self._float(0.5), type=real)
            self._add("OpStore", component(2), depth)
            originals = {2: z}
            if negates_y:
                originals[1] = self._add("OpLoad", component(1), type=real)
                self._add("OpStore", component(1), self._add("OpFNegate", originals[1], type=real))
            self._built.append(instruction)
            if is_geometry:  # drivers keep an output for the next vertex, and shaders rely on that
                for index, value in originals.items():
                    self._add("OpStore", component(index), value)
            return True

        self._replace_code(replace)

    def mirror_point_coordinate(self) -> None:
        """OpenGL measures it from the top of the picture, which is the last row."""
        if not (variable := self._builtin("Input", "PointCoord")):
            return
        pair, real = self.pointee(variable).id, self.declare("OpTypeFloat", 32)
        chains = {
            each.id: each.words[1]
            for each in self.code
            if each.name == "OpAccessChain" and each.words[0] == variable.id
        }

        def replace(load: Instruction) -> bool:
            if load.name != "OpLoad" or (load.words[0] != variable.id and load.words[0] not in chains):
                return False
            whole, is_whole = self._add("OpLoad", variable.id, type=pair), load.words[0] == variable.id
            y = self._add(
                "OpFSub", self._float(1), self._add("OpCompositeExtract", whole, 1, type=real), type=real
            )
            mirrored = self._add("OpCompositeInsert", y, whole, 1, type=pair, id=load.id * is_whole)
            if not is_whole:
                self._add("OpVectorExtractDynamic", mirrored, chains[load.words[0]], type=real, id=load.id)
            return True

        self._replace_code(replace)

    def count_instances_from_zero(self) -> None:
        if not (variable := self._builtin("Input", "InstanceId")):
            return
        self.decorations[variable.id]["BuiltIn"] = [enumerant("BuiltIn", "InstanceIndex")]
        self.names[variable.id] = "gl_InstanceIndex"
        base = self._builtin("Input", "BaseInstance") or self._declare_base_instance(variable)

        def replace(load: Instruction) -> bool:
            if load.name != "OpLoad" or load.words[0] != variable.id:
                return False
            operands = [self._add("OpLoad", each.id, type=load.type_id) for each in (variable, base)]
            self._add("OpISub", *operands, type=load.type_id, id=load.id)
            return True

        self._replace_code(replace)

    def _declare_base_instance(self, like: Instruction) -> Instruction:
        base = self.make("OpVariable", *like.words, type=like.type_id)
        self.globals.append(base)
        self.names[base.id] = "gl_BaseInstance"
        self.decorations[base.id]["BuiltIn"] = [enumerant("BuiltIn", "BaseInstance")]
        self.head[self.head.index(self._entry)] = self._entry.changed(
            self._entry.entry, (*self._entry.words, base.id)
        )
        self.require("DrawParameters")
        self.head.append(self.make("OpExtension", *encode_string("SPV_KHR_shader_draw_parameters")))
        return base

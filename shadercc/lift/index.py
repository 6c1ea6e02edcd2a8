"""A module's instructions, sorted by what they say about which id."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shadercc.errors import OptionError, ShaderError, SourceLocation, suggestion
from shadercc.ir.shader import Stage
from shadercc.spirv.grammar import name_of
from shadercc.spirv.hlsl_notes import hlsl_source
from shadercc.spirv.module import Instruction, SpirvModule

_STAGES = {
    "Vertex": Stage.VERTEX,
    "TessellationControl": Stage.TESSELLATION_CONTROL,
    "TessellationEvaluation": Stage.TESSELLATION_EVALUATION,
    "Geometry": Stage.GEOMETRY,
    "Fragment": Stage.FRAGMENT,
    "GLCompute": Stage.COMPUTE,
    "TaskEXT": Stage.TASK,
    "TaskNV": Stage.TASK,
    "MeshEXT": Stage.MESH,
    "MeshNV": Stage.MESH,
    "RayGenerationKHR": Stage.RAY_GENERATION,
    "IntersectionKHR": Stage.INTERSECTION,
    "AnyHitKHR": Stage.ANY_HIT,
    "ClosestHitKHR": Stage.CLOSEST_HIT,
    "MissKHR": Stage.MISS,
    "CallableKHR": Stage.CALLABLE,
}

# Those that the lift reads, and those that only permit or hint. Any other is refused where it is used.
_UNDERSTOOD_DECORATIONS = frozenset(
    """RelaxedPrecision SpecId Block BufferBlock RowMajor ColMajor ArrayStride MatrixStride BuiltIn
    NoPerspective Flat Centroid Sample Invariant Restrict Aliased Volatile Coherent NonWritable NonReadable
    Location Component Index Binding DescriptorSet Offset NoContraction InputAttachmentIndex NonUniform
    Uniform UniformId NoSignedWrap NoUnsignedWrap FPFastMathMode Alignment RestrictPointer AliasedPointer
    CounterBuffer UserSemantic UserTypeGOOGLE XfbBuffer XfbStride
    Patch Stream PerPrimitiveEXT PerVertexKHR""".split()  # noqa: SIM905
)

Decorations = Mapping[str, Sequence[int]]
_UNDECORATED: Decorations = {}


class EntryPoint(NamedTuple):
    name: str
    function: int
    interface: Sequence[int]
    instruction: Instruction

    @property
    def stage(self) -> Stage:
        model = name_of("ExecutionModel", self.instruction.words[0])
        if model not in _STAGES:
            raise self.instruction.unsupported(f"'{self.name}' is an OpenCL kernel, not a shader")
        return _STAGES[model]


class Index:
    def __init__(self, module: SpirvModule) -> None:
        self.module = module
        self.hlsl = hlsl_source(module)
        self.definitions: dict[int, Instruction] = {}
        self.globals: dict[int, Instruction] = {}  # what is defined outside functions
        self.functions: dict[int, list[Instruction]] = {}
        self.entry_points: list[EntryPoint] = []
        self.modes: list[Instruction] = []
        self.extensions: list[str] = []
        self.strange_decorations: dict[int, tuple[str, Instruction]] = {}
        self._names: dict[int | tuple[int, int], str] = {}
        self._decorations: dict[int | tuple[int, int], dict[str, Sequence[int]]] = defaultdict(dict)
        body: list[Instruction] | None = None
        for instruction in module.instructions:
            if instruction.id and self.definitions.setdefault(instruction.id, instruction) is not instruction:
                raise instruction.error(f"%{instruction.id} is defined twice")
            if instruction.name == "OpFunction":
                if body is not None:
                    raise instruction.error("a function begins inside another: OpFunctionEnd is missing")
                body = self.functions[instruction.id] = []
            elif instruction.name == "OpFunctionEnd":
                body = None
            elif body is not None:
                body.append(instruction)
            elif instruction.id:
                self.globals[instruction.id] = instruction
            else:
                self._annotate(instruction)
        if body is not None:
            raise module.instructions[-1].error("the module ends inside a function: OpFunctionEnd is missing")
        self.type_ids = {id: each.type_id for id, each in self.definitions.items()}
        self.annotated = {*self._names, *self._decorations}  # what has a name or a decoration
        self.decoration_names = {name for each in self._decorations.values() for name in each}

    def _annotate(self, instruction: Instruction) -> None:
        words = instruction.words
        match instruction.name:
            case "OpName":
                self._names[words[0]] = instruction.string(1)
            case "OpMemberName":
                self._names[words[0], words[1]] = instruction.string(2)
            case "OpDecorate" | "OpDecorateId" | "OpDecorateString":
                self._decorate(instruction, words[0], words[1:])
            case "OpMemberDecorate" | "OpMemberDecorateString" | "OpMemberDecorateIdEXT":
                self._decorate(instruction, (words[0], words[1]), words[2:])
            case "OpGroupDecorate":
                self._apply_group(words[0], words[1:])
            case "OpGroupMemberDecorate":
                self._apply_group(words[0], list(zip(words[1::2], words[2::2], strict=True)))
            case "OpExtension":
                self.extensions.append(instruction.string(0))
            case "OpEntryPoint":
                interface = words[instruction.string_end(2) :]
                self.entry_points.append(EntryPoint(instruction.string(2), words[1], interface, instruction))
            case "OpExecutionMode" | "OpExecutionModeId":
                self.modes.append(instruction)

    def _decorate(
        self, instruction: Instruction, target: int | tuple[int, int], words: Sequence[int]
    ) -> None:
        name = name_of("Decoration", words[0])
        self._decorations[target][name] = words[1:]
        if name not in _UNDERSTOOD_DECORATIONS:
            self.strange_decorations[instruction.words[0]] = name, instruction

    def _apply_group(self, group: int, targets: Sequence[int | tuple[int, int]]) -> None:
        for target in targets:
            self._decorations[target].update(self.decorations(group))
            if group in self.strange_decorations:
                id = target if isinstance(target, int) else target[0]
                self.strange_decorations[id] = self.strange_decorations[group]

    def name(self, target: int | tuple[int, int]) -> str:
        """Returns the name of an id, or of a struct's member."""
        return self._names.get(target, "")

    def decorations(self, target: int | tuple[int, int]) -> Decorations:
        return self._decorations.get(target, _UNDECORATED)

    def definition(self, id: int, user: Instruction) -> Instruction:
        if id not in self.definitions:
            raise user.error(f"{user.name} uses %{id}, which is never defined")
        return self.definitions[id]

    def string(self, id: int, user: Instruction, definer: str) -> str:
        definition = self.definition(id, user)
        if definition.name != definer:
            raise user.error(f"{user.name} needs the result of {definer}, not of {definition.name}")
        return definition.string(0)

    def refuse_strange_decoration(self, id: int) -> None:
        if id in self.strange_decorations:
            name, instruction = self.strange_decorations[id]
            raise instruction.unsupported(f"the decoration {name} is not translated; only 'spirv' keeps it")

    def entry_point(self, wanted: str | None) -> EntryPoint:
        """Finds an entry point by its name, as `stage:name` or as `stage:`. None stands for the only one."""
        place = SourceLocation(self.module.file)
        if not self.entry_points:
            raise ShaderError("the module has no entry point", place)
        found = [
            each
            for each in self.entry_points
            if wanted in (None, each.name, f"{each.stage}:{each.name}", f"{each.stage}:")
        ]
        if len(found) == 1:
            return found[0]
        names = self.entry_point_names()
        if found:
            raise OptionError(f"choose one of the module's entry points: {', '.join(names)}", place)
        hint = suggestion(wanted or "", names) or f"; it has {', '.join(names)}"
        raise OptionError(f"the module has no entry point '{wanted}'{hint}", place)

    def entry_point_names(self) -> list[str]:
        names = [each.name for each in self.entry_points]
        return [f"{e.stage}:{e.name}" if names.count(e.name) > 1 else e.name for e in self.entry_points]

"""What a target works with. Its package has a function `emit(unit, entry_point, target) -> Emitted`."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from types import FunctionType
from typing import NamedTuple, TypeVar

from shadercc.errors import SourceLocation
from shadercc.ir.nodes import location_of, unsupported
from shadercc.ir.shader import Shader
from shadercc.ir.values import SpecConstant
from shadercc.lift.entry import lift
from shadercc.lift.index import Index
from shadercc.passes.interface.link import link
from shadercc.passes.runner import Pass, call, run_passes
from shadercc.passes.trace import Trace, timed
from shadercc.recursion import on_large_stack
from shadercc.reflect.linkage import Linkage
from shadercc.reflect.model import Reflection
from shadercc.spirv.lines import source_lines
from shadercc.spirv.module import Instruction, SpirvModule
from shadercc.spirv.rewrites import fix_at_defaults, specialise, without_relaxed_precision
from shadercc.targets.options import Constants

_Result = TypeVar("_Result")
_IS_COMPILED = not isinstance(lift, FunctionType)
_LEVELS_ON_ANY_STACK = 400  # which take less than a megabyte of it


def _most_levels(module: SpirvModule) -> int:
    """Bounds how deep a module's constructs, calls and computed constants can nest."""
    names = [each.name for each in module.instructions]
    return names.count("OpLabel") + names.count("OpSpecConstantOp")


class TranslationUnit:
    """A module with some constants fixed. It lifts each entry point once, for all targets."""

    def __init__(self, module: SpirvModule, constants: Constants) -> None:
        self.module, typos = specialise(module, constants) if constants else (module, [])
        self.warnings = dict(module.warnings) | dict.fromkeys(typos, SourceLocation(module.file))
        self.index = Index(self.module)
        self._is_specialised = len(self.module.instructions) != len(module.instructions)
        self._may_be_deep = _IS_COMPILED and _most_levels(self.module) > _LEVELS_ON_ANY_STACK
        self._lifted: dict[Instruction, Shader] = {}
        self._rewritten: dict[Hashable, TranslationUnit] = {}
        self.first_passes: Sequence[Pass] = ()
        self.allowed: tuple[str, ...] = ()
        self.linkage: Linkage | None = None
        self.trace: Trace | None = None
        self._clones: list[Shader] = []

    def with_enough_stack(self, function: Callable[[], _Result]) -> _Result:
        """Calls a function that walks this module. The caller's stack may be too small for that."""
        return on_large_stack(function) if self._may_be_deep else function()

    def lines(self, are_wanted: bool) -> Mapping[Instruction, tuple[str, int]]:
        return source_lines(self.module) if are_wanted else {}

    def linked(self, linkage: Linkage | None, trace: Trace | None = None) -> "TranslationUnit":
        """Returns the same unit as a stage of a program, whose passes report to `trace`."""
        unit = copy(self)
        unit.linkage, unit.trace, unit._clones = linkage, trace, []
        return unit

    def with_defaults(
        self, reasons: Mapping[SpecConstant, str]
    ) -> tuple["TranslationUnit", dict[str, SourceLocation]]:
        """Fixes the constants that a target cannot leave open, and warns of each."""
        warnings = {
            f"the specialisation constant '{each.name or each.id}' {reason}, so it is fixed at "
            f"{each.default.number}; set it with the option 'constants'": location_of(each.origin)
            for each, reason in reasons.items()
        }
        defaults = Constants({each.id: each.default.number for each in reasons})
        return self._in_same_role(TranslationUnit(self.module, defaults)) if reasons else self, warnings

    def with_all_defaults(self) -> "TranslationUnit":
        """Fixes every open constant at its default, for a host that has no way to set one."""
        if not any("SpecId" in self.index.decorations(id) for id in self.index.globals):
            return self
        unit = self.rewritten(fix_at_defaults)
        unit._is_specialised = True
        return unit

    def rewritten(self, rewrite: Callable[..., SpirvModule], *arguments: Hashable) -> "TranslationUnit":
        """Returns the unit of `rewrite(module, *arguments)`, which all the targets that ask for it share."""
        key = (rewrite, *arguments)
        if key not in self._rewritten:
            module = rewrite(self.module, *arguments)
            unit = self._rewritten[key] = (
                copy(self) if module is self.module else TranslationUnit(module, Constants({}))
            )
            unit.warnings, unit._is_specialised = self.warnings, self._is_specialised
        return self._in_same_role(self._rewritten[key])

    def at_full_precision(self) -> "TranslationUnit":
        is_relaxed = "RelaxedPrecision" in self.index.decoration_names
        return self.rewritten(without_relaxed_precision) if is_relaxed else self

    def _in_same_role(self, other: "TranslationUnit") -> "TranslationUnit":
        unit = other.linked(self.linkage, self.trace)
        unit.first_passes, unit.allowed, unit._clones = self.first_passes, self.allowed, self._clones
        return unit

    def lifted(self, entry_point: str | None) -> Shader:
        """Returns the lifted shader. All targets share it, so it must not be changed."""
        entry = self.index.entry_point(entry_point)
        if entry.instruction not in self._lifted:
            with timed(self.trace, "lift"):
                self._lifted[entry.instruction] = self.with_enough_stack(
                    lambda: lift(self.index, entry, folding=self._is_specialised)
                )
        return self._lifted[entry.instruction]

    def lowered(self, entry_point: str | None, passes: Iterable[Pass]) -> Shader:
        shader = self.with_enough_stack(self.lifted(entry_point).clone)
        shader.allowed = self.allowed
        self._clones.append(shader)
        if self.trace:
            self.trace.record("lift", 0, shader)
        linking = [call(link, self.linkage)] if self.linkage else []
        self.with_enough_stack(
            lambda: run_passes(shader, [*linking, *self.first_passes, *passes], self.trace)
        )
        return shader

    def free_clones(self) -> None:
        """Frees the code of what `lowered` gave. Passes' closures may hold it, until the collector runs."""
        while self._clones:
            for block in self._clones.pop().blocks():
                block.clear()


class Emitted(NamedTuple):
    code: str | bytes
    reflection: Reflection
    warnings: dict[str, SourceLocation]


def first_with_id(shader: Shader, constant: SpecConstant) -> SpecConstant:
    """Returns the first constant with this one's id.

    Text has one value for each id, so the two must be alike.
    """
    first = next(each for each in shader.spec_constants if each.id == constant.id)
    are_integers = first.type.is_integer and constant.type.is_integer
    if first.default.bits != constant.default.bits or not (are_integers or first.type is constant.type):
        cause = f"two specialisation constants have the id {constant.id} but different types or defaults"
        raise unsupported(constant.origin, f"{cause}; fix them with the option 'constants'")
    return first

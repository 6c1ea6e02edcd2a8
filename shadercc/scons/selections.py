"""What the builders return: nodes that know which translations they stand for."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from SCons.Node import NodeList
from SCons.Util import flatten

from shadercc.engine.bundling import item_name
from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.variants import AxisValue, axes_of, value_text
from shadercc.engine.products import CODE, KINDS, NATIVE, REFLECTION
from shadercc.engine.store.keys import key_of
from shadercc.errors import OptionError, suggestion
from shadercc.frontends.recipe import stage_named
from shadercc.package.pack.spool import digest_of
from shadercc.scons.nodes import FilelessNode
from shadercc.scons.settings import mapping
from shadercc.scons.step_nodes import ForwardsToRecords
from shadercc.scons.steps import Step
from shadercc.scons.translation import NativeStep, Translation


class Selection(ForwardsToRecords, FilelessNode):
    """Some outputs of one plan, as one node that is no file. It fails only if one of them does."""

    def __init__(self, translation: Translation, outputs: Sequence[int], kinds: Iterable[str]) -> None:
        self.translation, self.outputs, self.kinds = translation, array("i", outputs), frozenset(kinds)
        self._targets = sorted({each // translation.plan.shader_count for each in outputs})
        key = key_of(translation.node.name, digest_of(bytes(self.outputs)), sorted(self.kinds))
        super().__init__(
            f"the shaders of {translation.name} ({key.hex()[:12]}), which are not files", translation.env
        )

    def steps(self) -> list[Step]:
        native = self.translation.native_steps if NATIVE in self.kinds else {}
        return [self.translation, *(native[each] for each in self._targets if each in native)]

    def records(self) -> list[Any]:
        return [each.node for each in self.steps()]

    def failed_steps(self) -> list[Step]:
        return [each for each in self.steps() if each.failed and not each.failed.isdisjoint(self.outputs)]

    def children(self, scan: bool = True) -> list[Any]:
        failures = (node for each in self.failed_steps() for node in each.failures())
        return [*self.records(), *dict.fromkeys(failures)]

    def get_csig(self) -> str:
        """Returns a signature of the products, and of the names, targets and variants that identify them."""
        translation, plan = self.translation, self.translation.plan
        names = [item_name(plan, each, translation.sources[each.file]) for each in plan.inputs]
        targets = [(each.name, each.language, each.options.native_suffix) for each in plan.targets]
        digests = [
            step.digest(target, [each for each in step.kinds if each in self.kinds])
            for step in self.steps()
            for target in self._targets
            if target * plan.shader_count in step.outputs
        ]
        self.get_ninfo().csig = signature = key_of(self.name, names, targets, plan.variants, digests).hex()
        return signature


def translations_of(node: Any) -> tuple[Translation, Sequence[int], Iterable[str]] | None:
    """Returns a node's translation, output numbers and kinds, or None if no builder of ours made it."""
    if isinstance(node, Selection):
        return node.translation, node.outputs, node.kinds
    step = getattr(getattr(node, "attributes", None), "step", None)
    if not isinstance(step, Translation | NativeStep):
        return None
    return (
        step.translation if isinstance(step, NativeStep) else step,
        [node.attributes.output],
        [node.attributes.kind],
    )


def nodes_of(translation: Translation) -> Iterator[Any]:
    """Yields what a builder returns for a translation: its loose files, or else one selection of all."""
    if translation.folder is None:
        whole = Selection(translation, translation.outputs, KINDS)
        translation.node.dir.add_dependency([whole])  # so that a build of `.` has it, as it would the files
        yield whole
    for output in translation.outputs if translation.folder else ():
        yield from translation.files[2 * output : 2 * output + 2]
        if native := translation.native_steps.get(output // translation.plan.shader_count):
            yield native.files[output - native.outputs.start]


class ShaderNodes(NodeList):  # type: ignore[misc]
    def select(
        self,
        *,
        target: str | Iterable[str] | None = None,
        stage: str | Iterable[str] | None = None,
        variant: Mapping[str, AxisValue] | None = None,
        kind: str | Iterable[str] | None = None,
    ) -> "ShaderNodes":
        """Returns the nodes that match all the arguments that are given. `variant` may leave axes out."""
        found = [(node, *origin) for node in self if (origin := translations_of(node))]
        steps = {id(step): step for _, step, _, _ in found}.values()
        targets = _among(target, {each.name for step in steps for each in step.plan.targets}, "target")
        stages, kinds = {stage_named(each) for each in flatten(stage or [])}, _among(kind, set(KINDS), "kind")
        _check_variant(mapping(variant or {}, "variant"), [step.plan for step in steps])
        for step, input in [(own, each) for own in steps if stages for each in own.plan.inputs]:
            if input.known_stage is None:
                raise OptionError(
                    f"the name of {step.sources[input.file]} does not tell its stage; give it with stage="
                )
        wanted = {(axis, value_text(value)) for axis, value in (variant or {}).items()}
        has_values = cache(lambda each: wanted <= {(axis, value_text(value)) for axis, value in each.values})

        def matches(plan: Plan, number: int) -> bool:
            input, variant, target = plan.output(number)
            return (
                target.name in targets and (not stages or input.known_stage in stages) and has_values(variant)
            )

        chosen = ShaderNodes()
        for node, step, outputs, own_kinds in found:
            kept_kinds = kinds.intersection(own_kinds)
            is_native = kept_kinds.isdisjoint((CODE, REFLECTION))
            kept = [
                each
                for each in (outputs if kept_kinds else ())
                if matches(step.plan, each) and (not is_native or step.plan.target_of(each).options.native)
            ]
            if kept:
                chosen.append(Selection(step, kept, kept_kinds) if isinstance(node, Selection) else node)
        return chosen


def _among(chosen: object, known: set[str], what: str) -> set[str]:
    names = known if chosen is None else {getattr(each, "name", each) for each in flatten(chosen)}
    for name in names - known if known else ():
        raise OptionError(f"these nodes have no {what} '{name}'{suggestion(name, known, cutoff=0)}")
    return names


def _check_variant(variant: Mapping[str, AxisValue], plans: Iterable[Plan]) -> None:
    known = {
        f"{axis}={value_text(each)}"
        for plan in plans
        for axis, values in axes_of(plan.variants).items()
        for each in values
    }
    for setting in (f"{axis}={value_text(value)}" for axis, value in variant.items()):
        if setting not in known:
            raise OptionError(f"these nodes have no variant {setting}{suggestion(setting, known, cutoff=0)}")

"""The third step: from SPIR-V, with a target's options and the linkage, to code and reflection."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shadercc.engine.products import CODE, REFLECTION
from shadercc.engine.steps.compiling import Compilation, Compilations
from shadercc.engine.steps.state import BuildState
from shadercc.engine.store.keys import key_of
from shadercc.engine.workers.jobs import Job, TranslatedOutput, TranslationRequest
from shadercc.errors import Message, ShaderError
from shadercc.package.pack.spool import digest_of
from shadercc.targets.target import Target, for_translation

if TYPE_CHECKING:
    from shadercc.reflect.linkage import Linkage

_GROUPS_AT_ONCE = 2048  # bounds the keys in memory


@dataclass(slots=True, eq=False, repr=False)
class _TranslationGroup:
    """The outputs that share a module and a set of constants, so that one job lifts it once for all."""

    compilation: Compilation
    outputs: dict[bytes, list[int]]  # by the key of their request

    def key(self, request: bytes, has_warnings: bool = False) -> bytes:
        """Returns a translation's key. Warnings name lines, so with them it covers the exact source too."""
        own, recipe = self.compilation, self.compilation.recipe
        names = f"{recipe.file}\0{recipe.selector}".encode(errors="surrogatepass")
        source = b"".join(own.source_keys[:1]) + b"!" if has_warnings else b""
        return digest_of(b"".join((own.module_key or b"", request, source, names)))


def translate(
    state: BuildState, compilations: Compilations, outputs: Iterable[int], linkages: "Mapping[int, Linkage]"
) -> None:
    translator = _Translator(state, compilations)
    groups = translator.groups(outputs, linkages)
    share = (0.5 if state.plan.is_linked else 1) / max(len(groups), 1)
    for at in range(0, len(groups), _GROUPS_AT_ONCE):
        some = groups[at : at + _GROUPS_AT_ONCE]
        translator.load_stored(some)
        translator.run([each for each in some if each.outputs], share * len(some))


class _Translator:
    def __init__(self, state: BuildState, compilations: Compilations) -> None:
        self._state = state
        self._compilations = compilations
        self._requests: dict[bytes, TranslationRequest] = {}
        # Few reflections differ, so they are stored separately. This maps their digests to the spool.
        self._reflections: dict[bytes, int] = {}

    def groups(self, outputs: Iterable[int], linkages: "Mapping[int, Linkage]") -> list[_TranslationGroup]:
        plan, of_output = self._state.plan, self._compilations.of_output
        groups: dict[Hashable, _TranslationGroup] = {}
        for target, input, variants in plan.groups(outputs):
            keys: dict[Hashable, bytes] = {}
            for number, output in variants.items():
                compilation, variant = of_output.get(output), plan.each_variant[number]
                if compilation is None or compilation.has_failed:
                    continue
                constants = repr(variant.constant_values) if variant.constants else ""
                linkage = linkages.get(output)
                if (constants, id(linkage)) not in keys:
                    keys[constants, id(linkage)] = self._request(
                        variant.with_constants(for_translation(target)), linkage
                    )
                identity = (input, compilation.module_key or compilation, constants)
                if (group := groups.get(identity)) is None:
                    group = groups[identity] = _TranslationGroup(compilation, {})
                group.outputs.setdefault(keys[constants, id(linkage)], []).append(output)
        return list(groups.values())

    def _request(self, target: Target, linkage: "Linkage | None") -> bytes:
        key = key_of(target, linkage)
        self._requests[key] = TranslationRequest(target, linkage)
        return key

    def load_stored(self, groups: Sequence[_TranslationGroup]) -> None:
        results, spool = self._state.results, self._state.products.spool
        wanted = {
            each.key(request, has_warnings): (each, request)
            for each in groups
            if results and each.compilation.module_key
            for request in each.outputs
            for has_warnings in (False, True)
        }
        found = [(key, spool.add(each[0]), each[1], each[2]) for key, each in results.get(wanted)]
        for digest, content in results.get({each[2] for each in found} - self._reflections.keys()):
            self._reflections[digest] = spool.add(content)
        for key, code, reflection, warnings in found:
            group, request = wanted[key]
            if reflection in self._reflections and request in group.outputs:
                self._assign(group.outputs.pop(request), code, self._reflections[reflection], warnings)

    def run(self, groups: Sequence[_TranslationGroup], share: float) -> None:
        tracing, plan = self._state.tracing, self._state.plan

        def job_for(group: _TranslationGroup) -> Job:
            requests = tuple(map(self._requests.__getitem__, group.outputs))
            job = self._compilations.job(group.compilation, requests)
            return job._replace(dump_after=tracing.dump_after) if tracing else job

        for group, reply in self._state.run(groups, job_for, share):
            if reply.failure:
                self._state.report.fail(
                    reply.failure, (e for outputs in group.outputs.values() for e in outputs)
                )
                continue
            self._compilations.accept(group.compilation, reply)
            for request, product, trace in zip(group.outputs, reply.products, reply.traces, strict=True):
                if tracing and trace:
                    tracing.report(plan.output(group.outputs[request][0]), trace)
                if isinstance(product, ShaderError):
                    self._state.report.fail(product, group.outputs[request])
                else:
                    self._store(group, request, product)

    def _store(self, group: _TranslationGroup, request: bytes, product: TranslatedOutput) -> None:
        results, spool = self._state.results, self._state.products.spool
        reflection = spool.add(product.reflection)
        digest = spool.digests[reflection]
        if digest not in self._reflections:
            self._reflections[digest] = reflection
            results.put(digest, product.reflection)
        if group.compilation.source_keys or not product.warnings:
            results.put(group.key(request, bool(product.warnings)), (product.code, digest, product.warnings))
        self._assign(group.outputs[request], spool.add(product.code), reflection, product.warnings)

    def _assign(self, outputs: list[int], code: int, reflection: int, warnings: Sequence[Message]) -> None:
        self._state.products.assign(CODE, outputs, code)
        self._state.products.assign(REFLECTION, outputs, reflection)
        if warnings:
            self._state.report.add(warnings, outputs)

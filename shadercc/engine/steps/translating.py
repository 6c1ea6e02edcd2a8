"""The third step: from SPIR-V, with a target's options and the linkage, to code and reflection."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shadercc.engine.products import CODE, REFLECTION
from shadercc.engine.steps.compiling import Compilation, Compilations
from shadercc.engine.steps.results import key_of
from shadercc.engine.steps.work import Work
from shadercc.engine.workers.jobs import Job, Product, Request
from shadercc.errors import Message, ShaderError
from shadercc.package.pack.spool import digest_of
from shadercc.targets.target import Target, for_translation

if TYPE_CHECKING:
    from shadercc.reflect.linkage import Linkage

_MODULES_AT_ONCE = 2048  # which bounds the keys in memory


@dataclass(slots=True, eq=False)
class _Module:
    """With one set of constants, so that it is lifted once, in one job."""

    compilation: Compilation
    outputs: dict[bytes, list[int]]  # by the key of their request

    def key(self, request: bytes, has_warnings: bool = False) -> bytes:
        """A warning names a line, so it holds only for the very source that drew it."""
        own, recipe = self.compilation, self.compilation.recipe
        names = f"{recipe.file}\0{recipe.selector}".encode(errors="surrogatepass")
        source = b"".join(own.source_keys[:1]) + b"!" if has_warnings else b""
        return digest_of(b"".join((own.module_key or b"", request, source, names)))


def translate(
    work: Work, compilations: Compilations, outputs: Iterable[int], linkages: "Mapping[int, Linkage]"
) -> None:
    translator = _Translator(work, compilations)
    modules = translator.modules(outputs, linkages)
    share = (0.5 if work.plan.is_linked else 1) / max(len(modules), 1)
    for at in range(0, len(modules), _MODULES_AT_ONCE):
        some = modules[at : at + _MODULES_AT_ONCE]
        translator.take_stored(some, has_warnings=False)
        translator.take_stored(some, has_warnings=True)
        translator.run([each for each in some if each.outputs], share * len(some))


class _Translator:
    def __init__(self, work: Work, compilations: Compilations) -> None:
        self._work = work
        self._compilations = compilations
        self._requests: dict[bytes, Request] = {}
        self._reflections: dict[bytes, int] = {}  # few differ, so the store has them apart, by their digest

    def modules(self, outputs: Iterable[int], linkages: "Mapping[int, Linkage]") -> list[_Module]:
        plan, of_output = self._work.plan, self._compilations.of_output
        modules: dict[Hashable, _Module] = {}
        for target, input, variants in plan.runs(outputs):
            keys: dict[Hashable, bytes] = {}
            for number, output in variants.items():
                compilation, variant = of_output.get(output), plan.each_variant[number]
                if compilation is None or compilation.has_failed:
                    continue
                fixed, linkage = repr(variant.fixed) if variant.constants else "", linkages.get(output)
                if (fixed, id(linkage)) not in keys:
                    keys[fixed, id(linkage)] = self._request(
                        variant.with_constants(for_translation(target)), linkage
                    )
                group = (input, compilation.module_key or compilation, fixed)
                module = modules.get(group) or modules.setdefault(group, _Module(compilation, {}))
                module.outputs.setdefault(keys[fixed, id(linkage)], []).append(output)
        return list(modules.values())

    def _request(self, target: Target, linkage: "Linkage | None") -> bytes:
        key = key_of(target, linkage)
        self._requests[key] = Request(target, linkage)
        return key

    def take_stored(self, modules: Sequence[_Module], has_warnings: bool) -> None:
        results, spool = self._work.results, self._work.products.spool
        known = (each for each in modules if results and each.compilation.module_key)
        wanted = {
            each.key(request, has_warnings): (each, request) for each in known for request in each.outputs
        }
        found = [(key, spool.add(each[0]), each[1], each[2]) for key, each in results.get(wanted)]
        for digest, content in results.get({each[2] for each in found} - self._reflections.keys()):
            self._reflections[digest] = spool.add(content)
        for key, code, reflection, warnings in found:
            module, request = wanted[key]
            if reflection in self._reflections:
                self._assign(module.outputs.pop(request), code, self._reflections[reflection], warnings)

    def run(self, modules: Sequence[_Module], share: float) -> None:
        def job_for(module: _Module) -> Job:
            return self._compilations.job(
                module.compilation, tuple(map(self._requests.__getitem__, module.outputs))
            )

        for module, reply in self._work.run(modules, job_for, share):
            if reply.failure:
                self._work.report.fail(
                    reply.failure, (e for outputs in module.outputs.values() for e in outputs)
                )
                continue
            self._compilations.take(module.compilation, reply)
            for request, product in zip(module.outputs, reply.products, strict=True):
                if isinstance(product, ShaderError):
                    self._work.report.fail(product, module.outputs[request])
                else:
                    self._keep(module, request, product)

    def _keep(self, module: _Module, request: bytes, product: Product) -> None:
        results, spool = self._work.results, self._work.products.spool
        reflection = spool.add(product.reflection)
        digest = spool.digests[reflection]
        if digest not in self._reflections:
            self._reflections[digest] = reflection
            results.put(digest, product.reflection)
        if module.compilation.source_keys or not product.warnings:
            results.put(module.key(request, bool(product.warnings)), (product.code, digest, product.warnings))
        self._assign(module.outputs[request], spool.add(product.code), reflection, product.warnings)

    def _assign(self, outputs: list[int], code: int, reflection: int, warnings: Sequence[Message]) -> None:
        self._work.products.assign(CODE, outputs, code)
        self._work.products.assign(REFLECTION, outputs, reflection)
        if warnings:
            self._work.report.add(warnings, outputs)

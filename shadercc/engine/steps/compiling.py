"""The first two steps: from a source and its defines to the preprocessed text, and from that to SPIR-V.

Only commands are run here. A library compiles in the job that first needs its module, which saves a round.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shadercc.engine.plans.plan import Input
from shadercc.engine.plans.workspace import changed_during_build
from shadercc.engine.steps.results import files_key, key_of
from shadercc.engine.steps.work import Work
from shadercc.engine.workers.jobs import Asked, Job, Reply, Request
from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends import dispatch
from shadercc.frontends.logs import Compiled, Semantic
from shadercc.frontends.programs import commands
from shadercc.frontends.recipe import Moves, Recipe
from shadercc.package.pack.spool import Spool, digest_of
from shadercc.sources.file_system import DISK, read_disk
from shadercc.targets.target import with_source_options

_TEXTS_IN_A_JOB = 32  # preprocessing one takes little longer than sending a job


@dataclass(slots=True, eq=False)
class Compilation:
    """One run of a front end, which serves all the variants that have its preprocessed text."""

    recipe: Recipe
    outputs: list[int]
    source_keys: list[bytes] = field(default_factory=list)  # none where its inputs are not all known
    text_key: bytes | None = None
    module_key: bytes | None = None  # of its SPIR-V, once that is known
    semantics: tuple[Semantic, ...] = ()
    asked: Asked = ()
    has_failed: bool = False


class _Source(NamedTuple):
    recipe: Recipe  # with no target's options yet
    files: Mapping[str, bytes | None]
    key: bytes | None  # of those files and the front end's build


class Compilations:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._sources: dict[Input, _Source | None] = {}
        self._files: dict[str, Mapping[str, bytes | None]] = {}
        self._modules = Spool()
        self._module_numbers: dict[bytes, int] = {}
        self.of_output: dict[int, Compilation] = {}

    def find(self, outputs: Iterable[int], moves: Mapping[int, Moves] = {}) -> None:
        """Gives each output its compilation, with the module if the store has it or a command makes it."""
        missing = self._not_in_store(self._declared(outputs, moves))
        self._run_commands([each for each in missing if isinstance(each.recipe.front_end, tuple)])
        with_text = [each for each in missing if dispatch.can_preprocess(each.recipe)]
        if self._work.results or len(with_text) > 1:
            self._find_by_text(self._preprocessed(with_text))
        self._work.results.save()

    def job(self, compilation: Compilation, requests: tuple[Request, ...] = ()) -> Job:
        number = self._module_numbers.get(compilation.module_key or b"")
        compiled = None if number is None else pickle.loads(self._modules[number])
        return Job(compilation.recipe, self._files[compilation.recipe.file], requests, compiled)

    def take(self, compilation: Compilation, reply: Reply) -> None:
        """From a job that may have compiled it."""
        if reply.failure:
            self.fail(compilation, reply.failure)
        elif reply.compiled and not compilation.module_key:
            compilation.asked += reply.asked
            self._learn(compilation, reply.compiled, reply.read)

    def fail(self, compilation: Compilation, error: ShaderError) -> None:
        compilation.has_failed = True
        self._work.report.fail(error, compilation.outputs)

    def _declared(self, outputs: Iterable[int], moves: Mapping[int, Moves]) -> list[Compilation]:
        plan, found = self._work.plan, dict[bytes, Compilation]()
        by_variant: dict[Recipe, dict[int, Compilation]] = defaultdict(dict)  # most targets share them
        for target, input, variants in plan.runs(outputs):
            if (source := self._source(input)) is None:
                continue
            base = with_source_options(source.recipe, target.options)
            base = base._replace(moved_bindings=moves.get(next(iter(variants.values())), ()))
            known, base_key = by_variant[base], key_of(source.key, base)
            for variant, output in variants.items():
                if variant not in known:
                    recipe = plan.each_variant[variant].with_defines(base)
                    key = key_of(base_key, recipe.defines)
                    known[variant] = found.setdefault(
                        key, Compilation(recipe, [], [key] if source.key else [])
                    )
                known[variant].outputs.append(output)
                self.of_output[output] = known[variant]
        return list(found.values())

    def _source(self, input: Input) -> _Source | None:
        if input not in self._sources:
            try:
                self._sources[input] = self._scan(input)
            except ShaderError as error:
                self._sources[input] = None
                self._work.report.fail(error)
        return self._sources[input]

    def _scan(self, input: Input) -> _Source:
        plan, workspace = self._work.plan, self._work.workspace
        files = self._files[input.file] = workspace.files_of(plan, input)
        if (data := files[input.file]) is None:
            raise ShaderError("the file is missing, or is not a regular file", SourceLocation(input.file))
        recipe, seen, is_complete = plan.recipe(input, data, workspace.include_path), files, True
        if isinstance(recipe.front_end, tuple):
            seen, is_complete = workspace.files_of_command(plan, input, recipe.front_end)
        if isinstance(recipe.front_end, tuple) or not recipe.front_end:
            self._work.read.update(path for path, content in seen.items() if content is not None)
        is_stored = bool(self._work.results and recipe.front_end)
        tool = dispatch.identity(recipe.front_end, workspace.environment) if is_stored else ""
        others = workspace.commands_key * isinstance(recipe.front_end, tuple)
        return _Source(recipe, files, key_of(files_key(seen), tool, others) if is_complete else None)

    def _not_in_store(self, compilations: Sequence[Compilation]) -> list[Compilation]:
        by_key = {}
        for each in compilations:
            if each.recipe.language == "spirv":
                each.module_key = each.source_keys[0]
            elif each.source_keys:
                by_key[each.source_keys[0]] = each
        modules: dict[bytes, list[Compilation]] = defaultdict(list)
        for key, (module_key, read, asked) in self._work.results.get(by_key):
            if all(self._digest_of_file(path) == digest for path, digest in asked):
                modules[module_key].append(by_key[key])
                self._work.read.update(read)
        self._load(modules)
        return [each for each in compilations if not each.module_key]

    def _digest_of_file(self, path: str) -> bytes | None:
        content = self._work.workspace.files.content(path)
        return None if content is None else digest_of(content)

    def _load(self, modules: Mapping[bytes, Sequence[Compilation]]) -> None:
        for key, compiled in self._work.results.get(modules):
            self._module_numbers[key] = self._modules.add(pickle.dumps(compiled))
            for each in modules[key]:
                each.module_key, each.semantics = key, compiled.semantics

    def _learn(self, compilation: Compilation, compiled: Compiled, read: Iterable[str]) -> None:
        results, key = self._work.results, key_of(digest_of(compiled.binary), compiled[1:])
        compilation.module_key, compilation.semantics = key, compiled.semantics
        if key not in self._module_numbers:
            self._module_numbers[key] = self._modules.add(pickle.dumps(compiled))
            results.put(key, compiled)
        if compilation.text_key and not compiled.warnings:  # which have lines, as the text's key has not
            results.put(compilation.text_key, key)
        self._remember(compilation, read)

    def _remember(self, compilation: Compilation, read: Iterable[str]) -> None:
        entry = (compilation.module_key, sorted(read), compilation.asked)
        for key in compilation.source_keys:
            self._work.results.put(key, entry)

    def _preprocessed(self, compilations: Sequence[Compilation]) -> dict[Compilation, frozenset[str]]:
        """Merges those that have one text. Returns the others, each with the files that it may have read."""
        by_base: dict[Recipe, list[Compilation]] = defaultdict(list)
        for each in compilations:
            by_base[each.recipe._replace(defines=())].append(each)
        batches = [
            (base, alike[at : at + _TEXTS_IN_A_JOB])
            for base, alike in by_base.items()
            for at in range(0, len(alike), _TEXTS_IN_A_JOB)
        ]

        def job_for(batch: tuple[Recipe, list[Compilation]]) -> Job:
            defines = tuple(each.recipe.defines for each in batch[1])
            return Job(batch[0], self._files[batch[0].file], defines_to_preprocess=defines)

        firsts: dict[tuple[Recipe, bytes], Compilation] = {}
        distinct = {}
        for (base, batch), reply in self._work.run(batches, job_for, 0):
            if reply.failure and len(batch) == 1:  # among several, each one's own job tells whose fault it is
                self.fail(batch[0], reply.failure)
            base_key = key_of(base, self._work.results and dispatch.identity(base.front_end))
            for each, text in zip(batch, reply.texts, strict=False):
                if text is None:
                    continue
                first = firsts.setdefault((base, text.exact), each)
                first.text_key = key_of(base_key, text.without_lines)
                first.asked = tuple(dict.fromkeys((*first.asked, *reply.asked)))
                distinct[first] = reply.read
                if first is not each:
                    first.outputs += each.outputs
                    first.source_keys += each.source_keys
                    self.of_output |= dict.fromkeys(each.outputs, first)
        return distinct

    def _find_by_text(self, read_by: Mapping[Compilation, frozenset[str]]) -> None:
        by_text: dict[bytes, list[Compilation]] = defaultdict(list)
        for each in read_by:
            by_text[each.text_key or b""].append(each)
        modules: dict[bytes, list[Compilation]] = defaultdict(list)
        for key, module_key in self._work.results.get(by_text):
            modules[module_key] += by_text[key]
        self._load(modules)
        for each, read in read_by.items():
            if each.module_key:
                self._remember(each, read)

    def _run_commands(self, compilations: Sequence[Compilation]) -> None:
        for compilation, outcome in self._work.run_here(compilations, self._run_command):
            if isinstance(outcome, ShaderError):
                self.fail(compilation, outcome)
            else:
                self._learn(compilation, outcome, ())

    def _run_command(self, compilation: Compilation) -> Compiled:
        plan, workspace, recipe = self._work.plan, self._work.workspace, compilation.recipe
        assert isinstance(recipe.front_end, tuple)
        file = recipe.file
        real = recipe._replace(file=workspace.real_path(file), include_path=workspace.real_folders(file))
        compiled = commands.compile_source(real, read_disk, workspace.environment, workspace.seconds)
        input = plan.output(compilation.outputs[0]).input
        for path, content in workspace.files_of_command(plan, input, recipe.front_end).files.items():
            if DISK.content(path) != content:
                raise changed_during_build(path)
        return compiled

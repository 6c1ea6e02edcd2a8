"""The first two steps: from a source and its defines to the preprocessed text, and from that to SPIR-V.

Only front ends that are commands run here. A library runs in the job that first needs its module, which saves
a round trip to the workers.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shadercc.engine.plans.plan import Input
from shadercc.engine.plans.workspace import changed_during_build
from shadercc.engine.steps.state import BuildState
from shadercc.engine.store.keys import files_key, key_of
from shadercc.engine.workers.jobs import Job, Reply, RequestedFiles, TranslationRequest
from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends import dispatch
from shadercc.frontends.logs import Compiled, Semantic
from shadercc.frontends.programs import commands
from shadercc.frontends.recipe import Moves, Recipe
from shadercc.package.pack.spool import Spool, digest_of
from shadercc.sources.file_system import DISK, read_disk
from shadercc.spirv.opengl_notes import Numbering
from shadercc.targets.target import with_source_options

_TEXTS_IN_A_JOB = 32  # preprocessing one takes little longer than sending a job


@dataclass(slots=True, eq=False, repr=False)
class Compilation:
    """One run of a front end, which serves all the variants that have its preprocessed text."""

    recipe: Recipe
    outputs: list[int]
    source_keys: list[bytes] = field(default_factory=list)  # empty if some inputs are unknown
    text_key: bytes | None = None
    module_key: bytes | None = None  # the key of its SPIR-V, once that is known
    semantics: tuple[Semantic, ...] = ()
    requested: RequestedFiles = ()
    has_failed: bool = False


class _ScannedSource(NamedTuple):
    recipe: Recipe  # before any target's options are applied
    files: Mapping[str, bytes | None]
    key: bytes | None  # covers those files and the front end's build


class Compilations:
    """Finds or produces the SPIR-V for each output of one plan."""

    def __init__(self, state: BuildState) -> None:
        self._state = state
        self._sources: dict[Input, _ScannedSource | None] = {}
        self._files: dict[str, Mapping[str, bytes | None]] = {}
        self._modules = Spool()
        self._module_numbers: dict[bytes, int] = {}
        self.of_output: dict[int, Compilation] = {}

    def find(
        self,
        outputs: Iterable[int],
        moves: Mapping[int, Moves] = {},
        numberings: Mapping[int, Numbering] = {},
    ) -> None:
        """Assigns each output its compilation, with the module if the store has it or a command makes it."""
        missing = self._find_by_source(self._group_outputs(outputs, moves, numberings))
        self._run_commands([each for each in missing if isinstance(each.recipe.front_end, tuple)])
        with_text = [each for each in missing if dispatch.can_preprocess(each.recipe)]
        if self._state.results or len(with_text) > 1:
            self._find_by_text(self._preprocessed(with_text))
        self._state.results.save()

    def job(self, compilation: Compilation, requests: tuple[TranslationRequest, ...] = ()) -> Job:
        number = self._module_numbers.get(compilation.module_key or b"")
        compiled = None if number is None else pickle.loads(self._modules[number])
        return Job(compilation.recipe, self._files[compilation.recipe.file], requests, compiled)

    def accept(self, compilation: Compilation, reply: Reply) -> None:
        """Records the failure or the new module from a job that may have run the front end."""
        if reply.failure:
            self.fail(compilation, reply.failure)
        elif reply.compiled and not compilation.module_key:
            compilation.requested += reply.requested
            self._store_module(compilation, reply.compiled, reply.files_read)

    def fail(self, compilation: Compilation, error: ShaderError) -> None:
        compilation.has_failed = True
        self._state.report.fail(error, compilation.outputs)

    def _group_outputs(
        self, outputs: Iterable[int], moves: Mapping[int, Moves], numberings: Mapping[int, Numbering]
    ) -> list[Compilation]:
        """Returns one compilation for each distinct recipe among the outputs."""
        plan, found = self._state.plan, dict[bytes, Compilation]()
        # Each recipe's key, and its compilations by variant and numbering. Most targets share them.
        by_recipe: dict[Recipe, tuple[bytes, dict[tuple[int, int], Compilation]]] = {}
        for target, input, variants in plan.groups(outputs):
            if (source := self._source(input)) is None:
                continue
            base = with_source_options(source.recipe, target.options)
            if moved := moves.get(next(iter(variants.values()))):
                base = base._replace(moved_bindings=moved)
            if base not in by_recipe:
                by_recipe[base] = key_of(source.key, base), {}
            base_key, known = by_recipe[base]
            for variant, output in variants.items():
                numbering = numberings.get(output)
                if (compilation := known.get((variant, id(numbering)))) is None:
                    recipe = plan.each_variant[variant].with_defines(base)
                    recipe = recipe._replace(numbering=numbering) if numbering else recipe
                    key = key_of(base_key, recipe.defines, numbering)
                    compilation = found.setdefault(key, Compilation(recipe, [], [key] if source.key else []))
                    known[variant, id(numbering)] = compilation
                compilation.outputs.append(output)
                self.of_output[output] = compilation
        return list(found.values())

    def _source(self, input: Input) -> _ScannedSource | None:
        if input not in self._sources:
            try:
                self._sources[input] = self._scan(input)
            except ShaderError as error:
                self._sources[input] = None
                self._state.report.fail(error)
        return self._sources[input]

    def _scan(self, input: Input) -> _ScannedSource:
        plan, workspace = self._state.plan, self._state.workspace
        files = self._files[input.file] = workspace.files_of(plan, input)
        if (data := files[input.file]) is None:
            raise ShaderError("the file is missing, or is not a regular file", SourceLocation(input.file))
        recipe, seen, is_complete = plan.recipe(input, data, workspace.include_path), files, True
        if isinstance(recipe.front_end, tuple):
            seen, is_complete = workspace.files_of_command(plan, input, recipe.front_end)
        if isinstance(recipe.front_end, tuple) or not recipe.front_end:
            self._state.files_read.update(path for path, content in seen.items() if content is not None)
        is_stored = bool(self._state.results and recipe.front_end)
        tool = dispatch.identity(recipe.front_end, workspace.environment) if is_stored else ""
        others = workspace.commands_key * isinstance(recipe.front_end, tuple)
        return _ScannedSource(recipe, files, key_of(files_key(seen), tool, others) if is_complete else None)

    def _find_by_source(self, compilations: Sequence[Compilation]) -> list[Compilation]:
        """Loads the modules that are stored under a source's key. Returns the other compilations."""
        by_key = {}
        for each in compilations:
            if each.recipe.language == "spirv":
                each.module_key = each.source_keys[0]
            elif each.source_keys:
                by_key[each.source_keys[0]] = each
        modules: dict[bytes, list[Compilation]] = defaultdict(list)
        for key, (module_key, read, requested) in self._state.results.get(by_key):
            if all(self._digest_of_file(path) == digest for path, digest in requested):
                modules[module_key].append(by_key[key])
                self._state.files_read.update(read)
        self._load(modules)
        return [each for each in compilations if not each.module_key]

    def _digest_of_file(self, path: str) -> bytes | None:
        content = self._state.workspace.files.content(path)
        return None if content is None else digest_of(content)

    def _load(self, modules: Mapping[bytes, Sequence[Compilation]]) -> None:
        for key, compiled in self._state.results.get(modules):
            self._module_numbers[key] = self._modules.add(pickle.dumps(compiled))
            for each in modules[key]:
                each.module_key, each.semantics = key, compiled.semantics

    def _store_module(self, compilation: Compilation, compiled: Compiled, read: Iterable[str]) -> None:
        results, key = self._state.results, key_of(digest_of(compiled.binary), compiled[1:])
        compilation.module_key, compilation.semantics = key, compiled.semantics
        if key not in self._module_numbers:
            self._module_numbers[key] = self._modules.add(pickle.dumps(compiled))
            results.put(key, compiled)
        if compilation.text_key and not compiled.warnings:  # warnings have lines, and the key has none
            results.put(compilation.text_key, key)
        self._store_source_keys(compilation, read)

    def _store_source_keys(self, compilation: Compilation, read: Iterable[str]) -> None:
        entry = (compilation.module_key, sorted(read), compilation.requested)
        for key in compilation.source_keys:
            self._state.results.put(key, entry)

    def _preprocessed(self, compilations: Sequence[Compilation]) -> dict[Compilation, frozenset[str]]:
        """Preprocesses the compilations, and merges those that have the same text.

        Returns the distinct ones, each with the files that it may have read.
        """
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
        for (base, batch), reply in self._state.run(batches, job_for, 0):
            if reply.failure and len(batch) == 1:  # in a larger batch, later jobs find the culprit
                self.fail(batch[0], reply.failure)
            base_key = key_of(base, self._state.results and dispatch.identity(base.front_end))
            for each, text in zip(batch, reply.texts, strict=False):
                if text is None:
                    continue
                first = firsts.setdefault((base, text.exact), each)
                first.text_key = key_of(base_key, text.without_lines)
                first.requested = tuple(dict.fromkeys((*first.requested, *reply.requested)))
                distinct[first] = reply.files_read
                if first is not each:
                    first.outputs += each.outputs
                    first.source_keys += each.source_keys
                    self.of_output |= dict.fromkeys(each.outputs, first)
        return distinct

    def _find_by_text(self, read_by: Mapping[Compilation, frozenset[str]]) -> None:
        """Loads the modules that are stored under the key of a preprocessed text."""
        by_text: dict[bytes, list[Compilation]] = defaultdict(list)
        for each in read_by:
            by_text[each.text_key or b""].append(each)
        modules: dict[bytes, list[Compilation]] = defaultdict(list)
        for key, module_key in self._state.results.get(by_text):
            modules[module_key] += by_text[key]
        self._load(modules)
        for each, read in read_by.items():
            if each.module_key:
                self._store_source_keys(each, read)

    def _run_commands(self, compilations: Sequence[Compilation]) -> None:
        for compilation, outcome in self._state.run_locally(compilations, self._run_command):
            if isinstance(outcome, ShaderError):
                self.fail(compilation, outcome)
            else:
                self._store_module(compilation, outcome, ())

    def _run_command(self, compilation: Compilation) -> Compiled:
        plan, workspace, recipe = self._state.plan, self._state.workspace, compilation.recipe
        assert isinstance(recipe.front_end, tuple)
        file = recipe.file
        real = recipe._replace(file=workspace.real_path(file), include_path=workspace.real_folders(file))
        compiled = commands.compile_source(real, read_disk, workspace.environment, workspace.seconds)
        input = plan.output(compilation.outputs[0]).input
        for path, content in workspace.files_of_command(plan, input, recipe.front_end).files.items():
            if DISK.content(path) != content:
                raise changed_during_build(path)
        return compiled

"""A plan: the inputs, targets and variants of one builder call, or of one file on the command line."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from shadercc.engine.plans.variants import Variant, Variants, axes_of, variants_of
from shadercc.engine.products import CODE, REFLECTION
from shadercc.errors import OptionError
from shadercc.frontends.recipe import (
    FRONT_ENDS,
    STAGES,
    FrontEnd,
    Recipe,
    chosen_language,
    default_front_end,
    front_end_for,
    is_language_open,
    stage_named,
    stage_of,
)
from shadercc.sources.file_system import Reader
from shadercc.targets.target import LANGUAGES, Target

_NOT_IN_FILE_NAMES = re.compile(r'[\0-\x1f<>"/\\|?*]')  # on Windows


class Input(NamedTuple):
    """One stage of a plan: a source file and an entry point in it."""

    file: str
    stage: str | None = None
    entry_point: str | None = None
    label: str = ""  # distinguishes its outputs from those of the file's other entry points

    @property
    def known_stage(self) -> str | None:
        return self.stage or stage_of(self.file)


def input_of(file: str, stage: str | None, entry_point: str | None) -> Input:
    """Makes an input. `entry_point` is a name, `stage:name` or `stage:`, and labels the outputs as given."""
    recipe = Recipe(file, stage=stage).with_entry_point(entry_point)
    label = ".".join(filter(None, (entry_point or "").split(":")))
    return Input(file, recipe.stage, recipe.entry_point, _NOT_IN_FILE_NAMES.sub("_", label))


def checked_stages(names: Iterable[str]) -> list[str]:
    """Returns the stages that the argument `stages` names."""
    stages = list(map(stage_named, names))
    if not stages or len(set(stages)) < len(stages):
        raise OptionError("stages must name at least one stage, and each of them once")
    return stages


def file_inputs(
    file: str, stage: str | None, stages: Sequence[str], entry_points: Sequence[str | None]
) -> list[Input]:
    """Makes the inputs of a source that is translated by itself: one for each stage, or each entry point."""
    if not stages:
        return [input_of(file, stage and stage_named(stage), each) for each in entry_points]
    if stage or any(entry_points):
        raise OptionError(
            "stages goes with neither a stage nor an entry point; write those as 'vertex:vs_main'"
        )
    return [input_of(file, None, f"{each}:") for each in stages]


def program_inputs(
    name: str, files: Sequence[str], entry_points: Mapping[str, str], stages: Sequence[str] = ()
) -> list[Input]:
    """Makes the inputs of a program whose sources are a list.

    A stage is in the file whose name gives that stage, or else in the one whose name gives none.
    """
    _check_program(name, files)
    names, held = _by_stage(entry_points), []
    for stage in dict.fromkeys([*stages, *names]):
        holders = [each for each in files if stage_of(each) == stage] or [
            each for each in files if not stage_of(each)
        ]
        if len(holders) != 1:
            raise OptionError(
                f"cannot tell which source of '{name}' has the {stage} shader; "
                f"give it a suffix such as .{STAGES[stage].suffix}{'.hlsl' if stage in names else ''}"
            )
        held.append((stage, holders[0]))
    inputs = _stage_inputs(held, names)
    return inputs + [Input(each) for each in files if all(each != input.file for input in inputs)]


def mapped_program_inputs(
    name: str, sources: Sequence[tuple[str, str]], entry_points: Mapping[str, str]
) -> list[Input]:
    """Makes the inputs of a program whose sources are pairs of a stage and a file."""
    _check_program(name, sources)
    names, held = _by_stage(entry_points), [(stage_named(stage), file) for stage, file in sources]
    if missing := sorted(names.keys() - dict(held).keys()):
        raise OptionError(f"the program '{name}' has an entry point for {missing[0]}, but no source")
    return _stage_inputs(list(dict.fromkeys(held)), names)


def _check_program(name: str, sources: Sequence[object]) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.+-]*", name):
        raise OptionError(
            f"{name!r} cannot name a program's folder: use letters, digits, '_', '-', '+' and '.'"
        )
    if not sources:
        raise OptionError(f"the program '{name}' has no sources")


def _by_stage(entry_points: Mapping[str, str]) -> dict[str, str]:
    return dict(zip(checked_stages(entry_points), entry_points.values(), strict=True)) if entry_points else {}


def _stage_inputs(held: Sequence[tuple[str, str]], entry_points: Mapping[str, str]) -> list[Input]:
    """Makes an input of each stage and file. Its label has the stage where nothing else is distinct."""
    inputs = []
    for stage, file in held:
        own, is_shared = entry_points.get(stage), [each for _, each in held].count(file) > 1
        is_repeated = list(entry_points.values()).count(own or "") > 1 and (is_shared or not stage_of(file))
        is_ambiguous = is_repeated if own else is_shared
        inputs.append(input_of(file, stage, f"{stage}:{own or ''}" if is_ambiguous else own))
    return inputs


class Output(NamedTuple):
    """One variant of one input for one target."""

    input: Input
    variant: Variant
    target: Target  # without the variant's values


@dataclass(frozen=True)
class Plan:
    """Inputs, targets and variants. Each combination is an output, which is known by its number."""

    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    variants: Variants | None = None
    program: str | None = None  # the program's name, if the inputs are its stages
    front_ends: Mapping[str, FrontEnd] = field(default_factory=dict)  # by language
    language: str | None = None  # of its sources, if the caller chooses it

    @cached_property
    def each_variant(self) -> tuple[Variant, ...]:
        return variants_of(self.variants)

    @cached_property
    def shader_count(self) -> int:
        return len(self.inputs) * len(self.each_variant)

    @property
    def output_count(self) -> int:
        return len(self.targets) * self.shader_count

    @property
    def is_linked(self) -> bool:
        """Whether its shaders have to be numbered together."""
        return self.program is not None or bool(axes_of(self.variants))

    def output(self, number: int) -> Output:
        """Returns the output with this number. They are ordered by target, then by input, then by variant."""
        rest, variant = divmod(number, len(self.each_variant))
        target, input = divmod(rest, len(self.inputs))
        return Output(self.inputs[input], self.each_variant[variant], self.targets[target])

    def target_of(self, number: int) -> Target:
        return self.targets[number // self.shader_count]

    def outputs_of(self, target: int, input: int | None = None) -> range:
        count = self.shader_count if input is None else len(self.each_variant)
        first = target * self.shader_count + (input or 0) * count
        return range(first, first + count)

    def groups(self, outputs: Iterable[int]) -> Iterator[tuple[Target, Input, dict[int, int]]]:
        """Groups outputs by target and input. Each group maps variant numbers to output numbers."""
        count = len(self.each_variant)
        for run, numbers in groupby(outputs, lambda each: each // count):
            target, input = divmod(run, len(self.inputs))
            yield self.targets[target], self.inputs[input], {each % count: each for each in numbers}

    def with_same_targets(self, outputs: Iterable[int]) -> list[int]:
        """Returns all the outputs of the targets that these outputs have."""
        count = self.shader_count
        return [each for target in sorted({e // count for e in outputs}) for each in self.outputs_of(target)]

    def with_other_stages(self, outputs: Iterable[int]) -> list[int]:
        """Returns these outputs together with the other stages of their variants."""
        count, variants = self.shader_count, len(self.each_variant)
        firsts = {each - each % count + each % variants for each in outputs}
        return sorted(first + offset for first in firsts for offset in range(0, count, variants))

    def file_names(self, number: int, kinds: Iterable[str], sources: Mapping[str, PurePath]) -> list[str]:
        """Returns an output's paths under the output folder. `sources` has each input's project path."""
        output = self.output(number)
        stem = self.stem(output, sources[output.input.file])
        return [f"{stem}.{suffix_of(output.target, each)}" for each in kinds]

    def stem(self, output: Output, source: PurePath) -> str:
        """Returns an output's path under the output folder, with no suffix. `source` is its project path."""
        start = f"{output.target.name}/{_path_under_target(self.program, source, output.input.label)}"
        return f"{start}.{output.variant.name}" if output.variant.values else start

    def recipe(self, input: Input, data: bytes, include_path: tuple[str, ...]) -> Recipe:
        language = chosen_language(input.file, data, self.language)
        front_end = front_end_for(language, self.front_ends.get(language), input.file)
        stages = tuple(dict.fromkeys(e.stage for e in self.inputs if e.file == input.file and e.stage))
        return Recipe(
            input.file, language, front_end, input.stage, input.entry_point, include_path,
            file_stages=stages if len(stages) > 1 else (),
            is_language_open=is_language_open(input.file, data, self.language),
        )  # fmt: skip

    def tools(self, read: Reader) -> Iterator[FrontEnd]:
        """Yields the front end of each input, or "" for SPIR-V."""
        for input in self.inputs:
            language = chosen_language(input.file, read(input.file) or b"", self.language)
            yield (
                self.front_ends.get(language) or default_front_end(language) if language in FRONT_ENDS else ""
            )

    def possible_defines(self) -> Iterator[tuple[str, str]]:
        for target in self.targets:
            yield from ((name, value) for name, value in target.options.defines.items() if value is not None)
        yield from ((axis, str(value)) for axis, values in axes_of(self.variants).items() for value in values)


@lru_cache(256)
def _path_under_target(program: str | None, source: PurePath, label: str) -> str:
    *folders, file = ["__" if each == ".." else each for each in source.parts[bool(source.anchor) :]]
    return "/".join(filter(None, (*folders, program, f"{file}.{label}" if label else file)))


def suffix_of(target: Target, kind: str) -> str:
    if kind == CODE:
        return LANGUAGES[target.language].extension
    return "json" if kind == REFLECTION else target.options.native_suffix

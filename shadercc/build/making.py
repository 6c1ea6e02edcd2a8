"""Carries out a plan: as few jobs as will do, in at most two rounds.

A lone shader takes one. Stages and variants are first compiled and surveyed, so that they can be checked
and numbered together, and so that those which give the same SPIR-V are translated once.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache

from shadercc.api import with_source_options
from shadercc.build import linking
from shadercc.build.jobs import Job, Product, Reply, Request
from shadercc.build.plan import Output, Plan
from shadercc.build.report import Report
from shadercc.build.stage_checks import Stage, mismatches
from shadercc.build.variants import axes_of, variants_of
from shadercc.build.workers import Workers
from shadercc.build.workspace import Workspace
from shadercc.errors import OptionError, Place, ShaderError, suggestion
from shadercc.frontends import commands
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.reflect.linkage import Linkage
from shadercc.spirv.includes import read_disk
from shadercc.targets.survey import Survey, shared_by
from shadercc.targets.target import LANGUAGES, for_translation


class Making:
    """`products` is complete if the report's status is 0."""

    def __init__(self, plan: Plan, workspace: Workspace, workers: Workers) -> None:
        self.report = Report(workspace)
        self.products: dict[Output, Product] = {}
        self.read: set[str] = set()
        self._plan = plan
        self._workspace = workspace
        self._workers = workers
        self._files = {each.file: workspace.files_of(plan, each) for each in plan.inputs}
        self._targets = {each: each.variant.applied_to(each.target) for each in plan.outputs()}
        self._recipes: dict[Output, Recipe] = {}
        self._users: dict[Recipe, list[Output]] = defaultdict(list)
        self._compiled: dict[Recipe, Compiled] = {}
        self._surveys: dict[Recipe, Survey] = {}
        self._linkages: dict[Output, Linkage] = {}
        is_linked = plan.program is not None or bool(axes_of(plan.variants))
        steps = [self._survey, self._check_axes, self._link] if is_linked else []
        try:
            for step in (self._choose_recipes, self._run_commands, *steps, self._translate):
                if not self.report.status:
                    step()
        except ShaderError as error:
            self.report.fail(error)

    def _choose_recipes(self) -> None:
        plan, folders = self._plan, self._workspace.include_path
        bases = {
            each: plan.recipe(each, self._files[each.file][each.file] or b"", folders) for each in plan.inputs
        }
        for output, target in self._targets.items():
            recipe = self._recipes[output] = with_source_options(bases[output.input], target.options)
            self._users[recipe].append(output)

    def _run_commands(self) -> None:
        """Here and not in a worker, which may have neither the program nor the files."""
        workspace, recipes = (
            self._workspace,
            [each for each in self._users if isinstance(each.front_end, tuple)],
        )

        def compile(recipe: Recipe) -> Reply:
            real = recipe._replace(
                file=workspace.real_path(recipe.file), include_path=workspace.real_folders(recipe.file)
            )
            try:
                compiled = commands.compile_source(real, read_disk, workspace.environment, workspace.seconds)
                found = workspace.files_of_command(self._plan, self._users[recipe][0].input)
                workspace.confirm(found)
            except ShaderError as error:
                return Reply(error)
            return Reply(compiled=compiled, read=frozenset(found))

        for recipe, reply in zip(recipes, self._workers.map(compile, recipes), strict=True):
            self._take(recipe, reply, self._users[recipe])

    def _run(self, jobs: Sequence[Job]) -> list[Reply]:
        return self._workers.run(jobs, self._workspace.read, self._workspace.seconds)

    def _job(self, recipe: Recipe, requests: tuple[Request, ...] = ()) -> Job:
        return Job(recipe, self._files[recipe.file], requests, self._compiled.get(recipe))

    def _take(self, recipe: Recipe, reply: Reply, outputs: Sequence[Output]) -> None:
        self.read |= reply.read
        if reply.failure:
            self.report.fail(reply.failure, outputs)
        elif reply.compiled:
            self._compiled[recipe] = reply.compiled

    def _survey(self) -> None:
        distinct: dict[Survey, Survey] = {}
        for recipe, reply in zip(
            self._users, self._run([self._job(each) for each in self._users]), strict=True
        ):
            self._take(recipe, reply, self._users[recipe])
            if reply.survey:
                self._surveys[recipe] = distinct.setdefault(reply.survey, reply.survey)

    def _check_axes(self) -> None:
        """An axis that nothing answers to would give copies of one shader."""
        known = {name for each in self._surveys.values() for name in each.constants}
        constants, place = variants_of(self._plan.variants)[0].constants, Place(self._plan.inputs[0].file)
        for axis in axes_of(self._plan.variants):
            if axis in constants and axis not in known:
                raise OptionError(
                    f"the axis '{axis}' is no specialisation constant{suggestion(axis, known)}", place
                )
            if axis not in constants and all(each.language == "spirv" for each in self._users):
                raise OptionError(
                    f"SPIR-V has no defines; make '{axis}' an axis of Variants(constants=...)", place
                )

    def _link(self) -> None:
        plan, checked, link = (
            self._plan,
            cache(lambda stages: list(mismatches(stages))),
            cache(linking.linkages),
        )
        for target in plan.targets:
            rows = [
                [Output(each, variant, target) for each in plan.inputs]
                for variant in variants_of(plan.variants)
            ]
            surveys = dict.fromkeys(self._stage(each).survey for row in rows for each in row)
            is_by_stage = target.options.bindings == "sdl3"
            stage_names = dict.fromkeys(each.stage for each in surveys)
            shared = {
                name: shared_by(each for each in surveys if each.stage == name or not is_by_stage)
                for name in stage_names
            }
            links_by_name = LANGUAGES[target.language].package == "glsl" and target.language != "vkglsl"
            for row in rows:
                if plan.program is None:
                    self._linkages |= {each: shared[self._stage(each).survey.stage] for each in row}
                    continue
                row.sort(key=lambda output: list(STAGES).index(self._stage(output).survey.stage))
                stages = tuple(map(self._stage, row))
                self.report.add(checked(stages), row[-1:])
                self._linkages.update(
                    zip(
                        row,
                        link(tuple(shared[each.survey.stage] for each in stages), stages, links_by_name),
                        strict=True,
                    )
                )

    def _stage(self, output: Output) -> Stage:
        recipe = self._recipes[output]
        return Stage(
            self._workspace.real_path(recipe.file),
            self._surveys[recipe],
            recipe.language in ("hlsl", "slang"),
            self._compiled[recipe].semantics if recipe in self._compiled else (),
        )

    def _translate(self) -> None:
        # Each set of constants is lifted by itself, so it may as well be a job of its own.
        groups: dict[Hashable, dict[Request, list[Output]]] = defaultdict(lambda: defaultdict(list))
        for output, target in self._targets.items():
            recipe = self._recipes[output]
            module = (output.input, self._compiled.get(recipe) or recipe)
            constants = [each for each in output.variant.values if each[0] in output.variant.constants]
            groups[module, *constants][Request(for_translation(target), self._linkages.get(output))].append(
                output
            )
        jobs = [
            self._job(self._recipes[next(iter(group.values()))[0]], tuple(group)) for group in groups.values()
        ]
        for job, group, reply in zip(jobs, groups.values(), self._run(jobs), strict=True):
            self._take(job.recipe, reply, [each for outputs in group.values() for each in outputs])
            for outputs, product in zip(group.values(), reply.products, strict=False):
                if isinstance(product, ShaderError):
                    self.report.fail(product, outputs)
                else:
                    self.report.add(product.warnings, outputs)
                    self.products |= dict.fromkeys(outputs, product)

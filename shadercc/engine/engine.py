"""Builds a plan, for every caller. Each step runs only if the store lacks its result.

    source, includes and defines -> preprocessed text -> SPIR-V -> code and reflection -> native file

Stages and variants are surveyed between the second step and the third, so that they can be checked and
numbered together. A failure affects only the outputs that depend on what has failed.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from shadercc.engine.context import BuildContext
from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.products import CODE, NATIVE, REFLECTION, NewProducts, Products
from shadercc.engine.report import Report
from shadercc.engine.steps.compiling import Compilations
from shadercc.engine.steps.state import BuildState
from shadercc.engine.steps.translating import translate
from shadercc.errors import OptionError, ShaderError, SourceLocation
from shadercc.frontends.libraries.crashes import is_crash

if TYPE_CHECKING:
    from shadercc.engine.steps.native import CodePath
    from shadercc.engine.steps.surveying import Surveys
    from shadercc.reflect.linkage import Linkage

# Takes an output's number, some kinds and their contents. Writes the files, and returns the first one's path.
Save = Callable[[int, Sequence[str], Sequence[bytes]], str]


class BuildResult(NamedTuple):
    """What one build of a plan has produced. `products` is complete if the report's status is 0."""

    plan: Plan
    products: NewProducts
    report: Report
    files_read: set[str]
    surveys: "Surveys | None" = None  # present if the plan's shaders were linked


def build_plan(
    plan: Plan,
    workspace: Workspace,
    context: BuildContext,
    outputs: Sequence[int] | None = None,
    *,
    save: Save | None = None,
    with_native: bool = True,
    earlier: "Surveys | None" = None,
) -> BuildResult:
    """Builds the outputs with these numbers, or all of them.

    Given the surveys of an `earlier` build, it assumes that the variants outside `outputs` are unchanged.
    """
    state, surveys = BuildState(plan, workspace, context), None
    outputs = range(plan.output_count) if outputs is None else outputs
    with _reporting_failures(state, outputs, with_native):
        surveys = _translate(state, outputs, earlier)
        translated = [each for each in outputs if state.products.has(CODE, each)]
        paths = _save(state, translated, (CODE, REFLECTION), save)
        if native := [each for each in translated if with_native and plan.target_of(each).options.native]:
            _compile_natively(state, state.products, native, paths.get)
            _save(state, [each for each in native if state.products.has(NATIVE, each)], (NATIVE,), save)
    return BuildResult(plan, state.products, state.report, state.files_read, surveys)


def build_native(
    plan: Plan,
    workspace: Workspace,
    context: BuildContext,
    outputs: Sequence[int],
    translated: Products,
    code_path: "CodePath",
) -> BuildResult:
    """Runs only the native step, on what an earlier `build_plan(with_native=False)` has translated."""
    state = BuildState(plan, workspace, context)
    with _reporting_failures(state, outputs, with_native=True):
        _compile_natively(state, translated, outputs, code_path)
    return BuildResult(plan, state.products, state.report, state.files_read)


def _compile_natively(state: BuildState, code: Products, outputs: Sequence[int], path: "CodePath") -> None:
    from shadercc.engine.steps.native import compile_natively  # which brings slow imports with it

    compile_natively(state, code, outputs, path)


@contextmanager
def _reporting_failures(state: BuildState, outputs: Sequence[int], with_native: bool) -> Iterator[None]:
    """Reports an error that concerns the whole plan, and then counts the outputs that have failed."""
    try:
        yield
    except ConnectionError:  # the cluster has failed, which concerns every plan
        raise
    except (ShaderError, OSError) as error:
        state.report.fail(error if isinstance(error, ShaderError) else _as_option_error(error))
        state.products = NewProducts(state.plan.output_count)
    state.count_failures(outputs, with_native)


def _as_option_error(error: OSError) -> OptionError:
    if is_crash(error):
        raise error
    return OptionError(error.strerror or str(error), SourceLocation(error.filename or "shadercc"))


def _translate(state: BuildState, outputs: Sequence[int], earlier: "Surveys | None") -> "Surveys | None":
    """Runs the steps from source to code. Returns the surveys, if the plan needs linking."""
    compilations, surveys = Compilations(state), None
    linkages: dict[int, Linkage] = {}
    if state.plan.is_linked:
        # This loads the IR, which a single shader does not need in this process.
        from shadercc.engine.steps.surveying import survey_and_link

        surveys, linkages = survey_and_link(state, compilations, outputs, earlier)
        outputs = [each for each in outputs if each in linkages]
    else:
        compilations.find(outputs)
    translate(state, compilations, outputs, linkages)
    return surveys


def _save(
    state: BuildState, outputs: Sequence[int], kinds: Sequence[str], save: Save | None
) -> dict[int, str]:
    """Writes the outputs' files. Returns the path of each output's file of the first kind."""
    if save is None:
        return {}
    paths = {}
    for output in outputs:
        state.stop_if_cancelled()
        paths[output] = save(output, kinds, [state.products.read(kind, output) for kind in kinds])
    return paths

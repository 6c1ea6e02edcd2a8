"""The one way from a plan to its products. Each step runs only if the store lacks its result.

    source, includes and defines -> preprocessed text -> SPIR-V -> code and reflection -> native file

Stages and variants are surveyed between the second step and the third, so that they can be checked and
numbered together. Whatever fails takes with it only the outputs that need it.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.products import CODE, NATIVE, REFLECTION, NewProducts
from shadercc.engine.steps.compiling import Compilations
from shadercc.engine.steps.native import compile_natively
from shadercc.engine.steps.translating import translate
from shadercc.engine.steps.work import Means, Work
from shadercc.errors import OptionError, ShaderError, SourceLocation
from shadercc.frontends.libraries.crashes import is_crash

if TYPE_CHECKING:
    from shadercc.engine.steps.surveying import Surveys
    from shadercc.reflect.linkage import Linkage

# Writes some kinds of one output to their files, and gives the path of the first.
Save = Callable[[int, Sequence[str], Sequence[bytes]], str]


def make(
    plan: Plan,
    workspace: Workspace,
    means: Means,
    outputs: Sequence[int] | None = None,
    *,
    save: Save | None = None,
    with_native: bool = True,
    earlier: "Surveys | None" = None,
) -> Work:
    """Makes the outputs with these numbers, or all.

    A quick first build of some variants may take the other variants to be as they were in an `earlier` one.
    """
    work = Work(plan, workspace, means)
    outputs = range(plan.output_count) if outputs is None else outputs
    try:
        _translate(work, outputs, earlier)
        translated = [each for each in outputs if work.products.has(CODE, each)]
        paths = _save(work, translated, (CODE, REFLECTION), save)
        if native := [each for each in translated if with_native and plan.target_of(each).options.native]:
            compile_natively(work, work.products, native, paths.get)
            _save(work, [each for each in native if work.products.has(NATIVE, each)], (NATIVE,), save)
    except ConnectionError:  # of a cluster, and so of every plan
        raise
    except (ShaderError, OSError) as error:
        work.report.fail(error if isinstance(error, ShaderError) else _as_fault_of_the_call(error))
        work.products = NewProducts(plan.output_count)
    work.count_failures(outputs, with_native)
    return work


def _as_fault_of_the_call(error: OSError) -> OptionError:
    if is_crash(error):
        raise error
    return OptionError(error.strerror or str(error), SourceLocation(error.filename or "shadercc"))


def _translate(work: Work, outputs: Sequence[int], earlier: "Surveys | None") -> None:
    plan, compilations = work.plan, Compilations(work)
    linkages: dict[int, Linkage] = {}
    if plan.is_linked:
        from shadercc.engine.steps.surveying import (
            survey_and_link,  # a lone shader does without the IR it loads
        )

        linkages = survey_and_link(work, compilations, outputs, earlier)
        outputs = [each for each in outputs if each in linkages]
    else:
        compilations.find(outputs)
    translate(work, compilations, outputs, linkages)


def _save(work: Work, outputs: Sequence[int], kinds: Sequence[str], save: Save | None) -> dict[int, str]:
    """Returns the paths of the first kind."""
    paths = {}
    for output in outputs if save else ():
        assert save
        work.stop_if_cancelled()
        paths[output] = save(output, kinds, [work.products.read(kind, output) for kind in kinds])
    return paths

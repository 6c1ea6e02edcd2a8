"""A job compiles and lifts one source under one set of defines, and translates it for each request.

A job carries its files and returns bytes, so it can run in any process.
"""

import re
import sys
import threading
import time
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from shadercc.errors import Message, ShaderError
from shadercc.frontends import dispatch
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import Recipe
from shadercc.garbage import not_collecting
from shadercc.package.pack.spool import digest_of
from shadercc.passes.trace import Trace
from shadercc.sources.file_system import FileSystem
from shadercc.targets.target import LANGUAGES, Target

if TYPE_CHECKING:
    from shadercc.api import Compiler, Module
    from shadercc.reflect.linkage import Linkage
    from shadercc.targets.survey import Survey

# The paths that a job requested because it did not carry them, each with the digest of its content.
RequestedFiles = tuple[tuple[str, bytes | None], ...]

_LINE_MARK = re.compile(rb"^[ \t]*#[ \t]*(?:line[ \t]+)?\d+(.*)", re.MULTILINE)
_loaded: set[str] = set()


class TranslationRequest(NamedTuple):
    target: Target
    linkage: "Linkage | None" = None


class Job(NamedTuple):
    recipe: Recipe
    files: Mapping[str, bytes | None]  # None for a path that is known to have no file
    requests: tuple[TranslationRequest, ...] = ()  # with none, the job is a survey
    compiled: Compiled | None = None  # if the front end has run already
    defines_to_preprocess: tuple[tuple[tuple[str, str], ...], ...] = ()  # with any, it only preprocesses
    front_end_limits: Limits | None = None  # for the front end's child process; None if already in a child
    dump_after: tuple[str, ...] | None = None  # the names of passes; unless it is None, the job is traced


class TranslatedOutput(NamedTuple):
    code: bytes
    reflection: bytes
    warnings: tuple[Message, ...]


class TextDigests(NamedTuple):
    """The digests of a preprocessed source."""

    exact: bytes
    without_lines: bytes  # an edit to a comment does not change this one


class Reply(NamedTuple):
    """A job's result."""

    failure: ShaderError | None = None  # set if the whole job has failed
    products: tuple[TranslatedOutput | ShaderError, ...] = ()
    traces: tuple[Trace | None, ...] = ()  # one for each product
    texts: tuple[TextDigests | None, ...] = ()
    compiled: Compiled | None = None  # if this job ran the front end
    survey: "Survey | None" = None
    files_read: frozenset[str] = frozenset()
    requested: RequestedFiles = ()
    seconds: float = 0


@not_collecting()  # most of a job's objects are freed by its end, and so are never walked
def run(job: Job, files: FileSystem) -> Reply:
    """Runs a job in this process. `files` supplies the files that the job does not carry."""
    found, requested, began = set[str](), dict[str, bytes | None](), time.perf_counter()

    def read(path: str) -> bytes | None:
        content = job.files[path] if path in job.files else files.read(path)
        found.update([] if content is None else [path])
        if path not in job.files:
            requested[path] = None if content is None else digest_of(content)
        return content

    own = files.with_reader(read)
    try:
        reply = Reply(texts=_texts(job, own)) if job.defines_to_preprocess else _reply(job, own)
    except ShaderError as error:
        reply = Reply(error)
    return reply._replace(
        files_read=frozenset(found), requested=tuple(requested.items()), seconds=time.perf_counter() - began
    )


def _texts(job: Job, files: FileSystem) -> tuple[TextDigests | None, ...]:
    preprocess = dispatch.preprocessed_text
    if job.front_end_limits is not None:
        from shadercc.frontends.children import isolated

        preprocess = partial(isolated.preprocessed_text, limits=job.front_end_limits)
    data = files.read(job.recipe.file) or b""
    texts = (preprocess(job.recipe._replace(defines=each), data, files) for each in job.defines_to_preprocess)
    return tuple(
        None if each is None else TextDigests(digest_of(each), _without_lines(each)) for each in texts
    )


def _without_lines(text: bytes) -> bytes:
    """Digests a text without its line numbers. File names stay: an optimised module's ids depend on them."""
    files = sorted({each.strip() for each in _LINE_MARK.findall(text)} - {b""})
    lines = filter(None, map(bytes.strip, _LINE_MARK.sub(b"", text).split(b"\n")))
    return digest_of(b"\n".join((*files, b"", *lines)))


def _reply(job: Job, files: FileSystem) -> Reply:
    recipe, compiled, compiler = job.recipe, job.compiled, _compiler(job)
    data = files.read(recipe.file) or b""
    if recipe.language != "spirv" and not compiled:
        compiled = _compile_while_loading(job, compiler, data, files)
    from shadercc.api import Module
    from shadercc.targets.survey import survey

    module = Module(recipe, data, files, compiler, compiled)
    reply = Reply(compiled=None if job.compiled else compiled)
    if job.requests:
        traces = tuple(None if job.dump_after is None else Trace(job.dump_after) for _ in job.requests)
        return reply._replace(
            products=tuple(map(partial(_product, module), job.requests, traces)), traces=traces
        )
    return reply._replace(survey=survey(module._unit(recipe), recipe.selector))


def _compiler(job: Job) -> "Compiler":
    if job.front_end_limits is None or job.recipe.language == "spirv":
        return dispatch.compile_source
    from shadercc.frontends.children import isolated  # SPIR-V and a pool's workers never need it

    return partial(isolated.compile_source, limits=job.front_end_limits)


def _compile_while_loading(job: Job, compiler: "Compiler", data: bytes, files: FileSystem) -> Compiled:
    """Runs the front end while another thread imports the compiler.

    A front end's first run takes about as long as those imports, and does not hold the GIL.
    """
    names = ["api", *(f"targets.{LANGUAGES[each.target.language].package}" for each in job.requests)]
    if _loaded.issuperset(names):
        return compiler(job.recipe, data, files)
    _loaded.update(names)
    loader = threading.Thread(target=lambda: [import_module(f"shadercc.{each}") for each in names])
    loader.start()
    try:
        return compiler(job.recipe, data, files)
    finally:
        loader.join()


def _product(
    module: "Module", request: TranslationRequest, trace: Trace | None
) -> TranslatedOutput | ShaderError:
    try:
        (code, reflection, _), warnings = module._translate(request.target, None, request.linkage, trace)
    except ShaderError as error:
        return error
    except Exception:  # a bug of ours, which ends the build before any reply could carry the dumps
        for name, text in trace.dumps if trace else ():
            print(f"; after {name}\n{text}", file=sys.stderr)
        raise
    return TranslatedOutput(
        code.encode() if isinstance(code, str) else code, reflection.to_json().encode(), tuple(warnings)
    )

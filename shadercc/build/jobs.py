"""One source under one set of defines: compiled and lifted once, then translated for each request.

A job carries its files, and gives back bytes, so it can run in any process.
"""

import threading
import time
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from shadercc.errors import Message, ShaderError
from shadercc.frontends.dispatch import compile_source
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import Recipe
from shadercc.spirv.includes import Reader, far_disk
from shadercc.targets.target import LANGUAGES, Target

if TYPE_CHECKING:
    from shadercc.api import Module
    from shadercc.reflect.linkage import Linkage
    from shadercc.targets.survey import Survey

_loaded: set[str] = set()


class Request(NamedTuple):
    target: Target
    linkage: "Linkage | None" = None


class Job(NamedTuple):
    recipe: Recipe
    files: Mapping[str, bytes | None]  # None where it is known that there is none
    requests: tuple[Request, ...] = ()  # with none, it asks for a survey
    compiled: Compiled | None = None  # if the front end has run already
    is_remote: bool = False  # whether it runs on a machine whose disk says nothing of its files


class Product(NamedTuple):
    code: bytes
    reflection: bytes
    warnings: tuple[Message, ...]


class Reply(NamedTuple):
    failure: ShaderError | None = None  # of the whole job
    products: tuple[Product | ShaderError, ...] = ()
    compiled: Compiled | None = None
    survey: "Survey | None" = None
    read: frozenset[str] = frozenset()
    seconds: float = 0


def run(job: Job, ask: Reader) -> Reply:
    """`ask` gives the files that the job does not carry."""
    found, began = set[str](), time.perf_counter()
    far_disk.set(ask if job.is_remote else None)

    def read(path: str) -> bytes | None:
        content = job.files[path] if path in job.files else ask(path)
        found.update([] if content is None else [path])
        return content

    try:
        reply = _reply(job, read)
    except ShaderError as error:
        reply = Reply(error)
    return reply._replace(read=frozenset(found), seconds=time.perf_counter() - began)


def _reply(job: Job, read: Reader) -> Reply:
    recipe, compiled = job.recipe, job.compiled
    data = read(recipe.file) or b""
    if recipe.language != "spirv" and not compiled:
        compiled = _compile_while_loading(job, data, read)
    from shadercc.api import Module
    from shadercc.targets.survey import survey

    module = Module(recipe, data, read, compiled)
    if job.requests:
        return Reply(products=tuple(_product(module, each) for each in job.requests))
    return Reply(compiled=compiled, survey=survey(module._source(recipe), recipe.selector))


def _compile_while_loading(job: Job, data: bytes, read: Reader) -> Compiled:
    """A front end's first run takes about as long as importing the compiler, and needs no interpreter."""
    names = ["api", *(f"targets.{LANGUAGES[each.target.language].package}" for each in job.requests)]
    if _loaded.issuperset(names):
        return compile_source(job.recipe, data, read)
    _loaded.update(names)
    loader = threading.Thread(target=lambda: [import_module(f"shadercc.{each}") for each in names])
    loader.start()
    try:
        return compile_source(job.recipe, data, read)
    finally:
        loader.join()


def _product(module: "Module", request: Request) -> Product | ShaderError:
    try:
        (code, reflection, _), warnings = module._translate(request.target, None, request.linkage)
    except ShaderError as error:
        return error
    return Product(
        code.encode() if isinstance(code, str) else code, reflection.to_json().encode(), tuple(warnings)
    )

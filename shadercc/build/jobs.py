"""One source under one set of defines: compiled and lifted once, then translated for each request.

A job carries its files, and gives back bytes, so it can run in any process.
"""

from collections.abc import Mapping
from typing import NamedTuple

from shadercc.api import Module
from shadercc.errors import Message, ShaderError
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import Recipe
from shadercc.reflect.linkage import Linkage
from shadercc.spirv.includes import Reader
from shadercc.targets.survey import Survey, survey
from shadercc.targets.target import Target


class Request(NamedTuple):
    target: Target
    linkage: Linkage | None = None


class Job(NamedTuple):
    recipe: Recipe
    files: Mapping[str, bytes | None]  # None where it is known that there is none
    requests: tuple[Request, ...] = ()  # with none, it asks for a survey
    compiled: Compiled | None = None  # if the front end has run already


class Product(NamedTuple):
    code: bytes
    reflection: bytes
    warnings: tuple[Message, ...]


class Reply(NamedTuple):
    failure: ShaderError | None = None  # of the whole job
    products: tuple[Product | ShaderError, ...] = ()
    compiled: Compiled | None = None
    survey: Survey | None = None
    read: frozenset[str] = frozenset()


def run(job: Job, ask: Reader) -> Reply:
    """`ask` gives the files that the job does not carry."""
    recipe, found = job.recipe, set[str]()

    def read(path: str) -> bytes | None:
        content = job.files[path] if path in job.files else ask(path)
        found.update([] if content is None else [path])
        return content

    try:
        module = Module(recipe, read(recipe.file) or b"", read, job.compiled)
        if job.requests:
            return Reply(None, tuple(_product(module, each) for each in job.requests), read=frozenset(found))
        compiled = None if recipe.language == "spirv" else module._compile(recipe)
        return Reply(None, (), compiled, survey(module._source(recipe), recipe.selector), frozenset(found))
    except ShaderError as error:
        return Reply(error, read=frozenset(found))


def _product(module: Module, request: Request) -> Product | ShaderError:
    try:
        (code, reflection, _), warnings = module._translate(request.target, None, request.linkage)
    except ShaderError as error:
        return error
    return Product(
        code.encode() if isinstance(code, str) else code, reflection.to_json().encode(), tuple(warnings)
    )

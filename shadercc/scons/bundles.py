"""`env.ShaderPack` and `env.ShaderHeader`, which make one file straight from many steps' records."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from SCons.Node import NodeList
from SCons.Util import flatten

from shadercc.engine.bundling import items_of_plan, write_bundle
from shadercc.engine.products import KINDS, REFLECTION, Products
from shadercc.engine.store.fingerprint import fingerprint
from shadercc.errors import OptionError, ShaderError, SourceLocation, suggestion
from shadercc.package.header.options import HeaderOptions, header_options
from shadercc.package.items import Item
from shadercc.scons import registry
from shadercc.scons.actions import ShaderAction
from shadercc.scons.bundle_nodes import BundleContent, BundleExecutor, bundle_file
from shadercc.scons.selections import Selection, translations_of
from shadercc.scons.settings import file_nodes, mapping, overridden
from shadercc.scons.translation import Translation


def shader_pack(
    env: Any, target: Any, nodes: Any, targets: Any = None, *, compress: bool = True, **overrides: Any
) -> Any:
    """Declares one file with the code and reflection of the shaders that `nodes` belong to."""
    if compress not in (True, False):
        raise OptionError(f"compress is True or False, not {compress!r}")
    return _declare(
        overridden(env, overrides, ["targets", "compress"]), target, nodes, targets, None, compress
    )


def shader_header(
    env: Any,
    target: Any,
    nodes: Any,
    targets: Any = None,
    *,
    prefix: str = "",
    types: Mapping[str, str] | None = None,
    includes: Sequence[str] | str = (),
    embed: bool = False,
    **overrides: Any,
) -> Any:
    """Declares one C header with the structs and constants of the shaders that `nodes` belong to."""
    types, includes = mapping(types or {}, "types"), flatten(includes or ())
    for text in (prefix, *types, *types.values(), *includes):
        if not isinstance(text, str):
            raise OptionError(f"the prefix, types and includes are strings, which {text!r} is not")
    options = header_options(prefix, types, includes, embed)
    return _declare(
        overridden(env, overrides, ("targets", *HeaderOptions._fields)), target, nodes, targets, options
    )


def _declare(
    env: Any, target: Any, nodes: Any, targets: Any, header: HeaderOptions | None, compress: bool = False
) -> Any:
    if any(map(translations_of, flatten(target))):
        raise OptionError("the file to make comes first, and then the shaders")
    files = file_nodes(env, target, partial(bundle_file, env.fs))
    if len(files) != 1:
        raise OptionError(f"it makes one file, not {len(files)}")
    (file,) = files
    if file.has_builder():
        raise OptionError(f"{file} would be made twice; give one call all of its shaders")
    selections = _selections(nodes, targets, KINDS if header is None or header.embed else [REFLECTION])
    if not selections:
        raise OptionError(f"there are no shaders to put in {file}")
    action = BundleAction(env, file, selections, header, compress)
    action.declare(file, selections)
    registry.actions.append(action)
    return NodeList([file])


def _selections(nodes: Any, targets: Any, kinds: Sequence[str]) -> list[Selection]:
    """Returns the outputs to bundle. Any one of an output's nodes stands for all of its kinds.

    `targets` has the names of the targets to keep, or is None for all.
    """
    found: dict[int, tuple[Translation, set[int]]] = {}
    for node in flatten(nodes):
        if (origin := translations_of(node)) is None:
            raise OptionError(f"{node} does not come from env.Shader or env.ShaderProgram")
        found.setdefault(id(origin[0]), (origin[0], set()))[1].update(origin[1])
    groups = [
        (step, target.name, own.values())
        for step, outputs in found.values()
        for target, _, own in step.plan.groups(sorted(outputs))
    ]
    known = {name for _, name, _ in groups}
    listed = targets.split() if isinstance(targets, str) else flatten(targets)
    wanted = known if targets is None else {getattr(each, "name", each) for each in listed}
    for name in sorted(wanted - known):
        raise OptionError(f"no shader here is built for '{name}'{suggestion(name, known, cutoff=0)}")
    for step, name, outputs in groups:
        found[id(step)][1].difference_update(() if name in wanted else outputs)
    selections = (Selection(step, sorted(outputs), kinds) for step, outputs in found.values() if outputs)
    return sorted(selections, key=str)


class BundleAction(ShaderAction):
    def __init__(
        self, env: Any, file: Any, selections: list[Selection], header: HeaderOptions | None, compress: bool
    ) -> None:
        message, verb = ("SHADERHEADERCOMSTR", "Writing") if header else ("SHADERPACKCOMSTR", "Packing")
        super().__init__(env, message, f"{verb} {file.get_internal_path()}")
        self.selections, self.header, self.compress = selections, header, compress
        self._content = BundleContent(file, env)
        self._nocache = False  # as the script has set it

    def declare(self, node: Any, sources: list[Any]) -> None:
        super().declare(node, sources)
        node.set_executor(BundleExecutor(self, self.env, [{}], [node], sources))
        node.add_dependency([self._content])

    def describe(self) -> str:
        pack = "a pack" if self.compress else "a pack without compression"
        return f"shadercc {fingerprint()}: {self.header or pack}"

    def make(self) -> None:
        if not self._content.has_failed:
            self._nocache = self.node.nocache
        self._content.has_failed = self.node.nocache = True  # or --cache-force would cache the old file
        write_bundle(self.node.get_abspath(), self._items(), self.header, self.compress)
        self._content.has_failed, self.node.nocache = False, self._nocache

    def _items(self) -> Iterator[tuple[str, Item]]:
        for selection in self.selections:
            translation, with_code = selection.translation, selection.kinds != {REFLECTION}
            if selection.failed_steps():  # SCons goes on under -i
                raise ShaderError(
                    f"{translation.name} has failed", SourceLocation(self.node.get_internal_path())
                )
            with ExitStack() as stack:
                opened = [(each, stack.enter_context(each.opened())) for each in selection.steps()]

                def read(kind: str, output: int, opened: Sequence[tuple[Any, Products]] = opened) -> bytes:
                    own = (each for step, each in opened if kind in step.kinds and output in step.outputs)
                    return next(own).read(kind, output)

                yield from items_of_plan(
                    translation.plan, selection.outputs, translation.sources, read, with_code
                )

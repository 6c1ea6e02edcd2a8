"""Packs and headers: one file that is made from many translations, straight from their records."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import SCons.Action
from SCons.Node import NodeList
from SCons.Node.FS import File
from SCons.Util import flatten

from shadercc.engine.bundling import items_of_plan, write_bundle
from shadercc.engine.files import retry_while_open
from shadercc.engine.products import KINDS, REFLECTION, Products
from shadercc.engine.store.fingerprint import fingerprint
from shadercc.errors import OptionError, ShaderError, SourceLocation, suggestion
from shadercc.package.header.options import HeaderOptions, header_options
from shadercc.package.items import Item
from shadercc.scons import this_run
from shadercc.scons.actions import ShaderAction
from shadercc.scons.outputs import Selection, translations_of
from shadercc.scons.settings import file_nodes, mapping, overridden
from shadercc.scons.translation import Translation


def shader_pack(env: Any, target: Any, nodes: Any, targets: Any = None, **overrides: Any) -> Any:
    """One file with the code and reflection of the shaders that `nodes` belong to."""
    return _declare(overridden(env, overrides, ["targets"]), target, nodes, targets, None)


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
    """One C header with the structs and constants of the shaders that `nodes` belong to."""
    types, includes = mapping(types or {}, "types"), flatten(includes or ())
    for text in (prefix, *types, *types.values(), *includes):
        if not isinstance(text, str):
            raise OptionError(f"the prefix, types and includes are strings, which {text!r} is not")
    options = header_options(prefix, types, includes, embed)
    return _declare(
        overridden(env, overrides, ("targets", *HeaderOptions._fields)), target, nodes, targets, options
    )


def _declare(env: Any, target: Any, nodes: Any, targets: Any, header: HeaderOptions | None) -> Any:
    if any(map(translations_of, flatten(target))):
        raise OptionError("the file to make comes first, and then the shaders")
    files = file_nodes(env, target)
    if len(files) != 1:
        raise OptionError(f"it makes one file, not {len(files)}")
    (file,) = files
    if file.has_builder():
        raise OptionError(f"{file} would be made twice; give one call all of its shaders")
    selections = _selections(nodes, targets, KINDS if header is None or header.embed else [REFLECTION])
    if not selections:
        raise OptionError(f"there are no shaders to put in {file}")
    action = BundleAction(env, file, selections, header)
    action.declare(file, _BundleFile, selections)
    this_run.bundles.append(action)
    return NodeList([file])


def _selections(nodes: Any, targets: Any, kinds: Sequence[str]) -> list[Selection]:
    """Any one of a translation's nodes stands for all of them. `targets` are names, or None for all."""
    found: dict[int, tuple[Translation, set[int]]] = {}
    for node in flatten(nodes):
        if (origin := translations_of(node)) is None:
            raise OptionError(f"{node} does not come from env.Shader or env.ShaderProgram")
        found.setdefault(id(origin[0]), (origin[0], set()))[1].update(origin[1])
    runs = [
        (step, target.name, own.values())
        for step, outputs in found.values()
        for target, _, own in step.plan.runs(sorted(outputs))
    ]
    known = {name for _, name, _ in runs}
    listed = targets.split() if isinstance(targets, str) else flatten(targets)
    wanted = known if targets is None else {getattr(each, "name", each) for each in listed}
    for name in sorted(wanted - known):
        raise OptionError(f"no shader here is built for '{name}'{suggestion(name, known, cutoff=0)}")
    for step, name, outputs in runs:
        found[id(step)][1].difference_update(() if name in wanted else outputs)
    selections = (Selection(step, sorted(outputs), kinds) for step, outputs in found.values() if outputs)
    return sorted(selections, key=str)


class BundleAction(ShaderAction):
    def __init__(
        self, env: Any, file: Any, selections: list[Selection], header: HeaderOptions | None
    ) -> None:
        message, verb = ("SHADERHEADERCOMSTR", "Writing") if header else ("SHADERPACKCOMSTR", "Packing")
        super().__init__(env, message, f"{verb} {file.get_internal_path()}")
        self.selections, self.header = selections, header
        self.has_failed = False

    def describe(self) -> str:
        return f"shadercc {fingerprint()}: {self.header or 'a pack'}"

    def make(self) -> None:
        self.has_failed = True
        write_bundle(self.node.get_abspath(), self._items(), self.header)
        self.has_failed = False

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


class _BundleFile(File):  # type: ignore[misc]  # SCons has no type stubs
    """Out of date unless it holds what was last recorded, which after a kill or `-i` it may not."""

    __slots__ = ()

    def get_binfo(self) -> Any:
        is_new, binfo = not hasattr(self, "binfo"), super().get_binfo()
        if is_new:
            binfo.bact += f" -> {self._digest()}"
        return binfo

    def _digest(self) -> str:
        for node in () if self.attributes.action.has_failed else (self, self.rfile()):
            with suppress(OSError), Path(node.get_abspath()).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:32]
        return ""

    def is_up_to_date(self) -> bool:
        if not super().is_up_to_date():
            return False
        then, now = self.rfile().get_stored_info().binfo.bact or "", self.get_binfo().bact
        return bool(then.rpartition(" ")[2] == now.rpartition(" ")[2] != "")

    def retrieve_from_cache(self) -> Any:
        """SCons would copy into the old file, under a program that has it open."""
        cache = self.get_build_env().get_CacheDir()
        is_wanted = cache.is_enabled() and SCons.Action.execute_actions and not self.nocache
        if is_wanted and Path(cache.cachepath(self)[1]).exists():
            try:
                Path(self.get_abspath()).unlink(missing_ok=True)
            except PermissionError:  # the action runs instead, and waits for the file if it has to change
                return False
        return super().retrieve_from_cache()

    def visited(self: Any) -> None:
        self.nocache = self.nocache or self.attributes.action.has_failed  # for --cache-force
        super().visited()

    def remove(self) -> Any:
        return retry_while_open(self.get_abspath(), super().remove)

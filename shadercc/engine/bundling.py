"""Makes bundles, which are packs and headers, from the products of plans."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import PurePath

from shadercc.engine.atomic_files import write_if_changed, write_pieces_if_changed
from shadercc.engine.plans.plan import Input, Plan, suffix_of
from shadercc.engine.plans.variants import axes_of, value_text
from shadercc.engine.products import CODE, NATIVE, REFLECTION
from shadercc.package.header.options import HeaderOptions
from shadercc.package.items import Item
from shadercc.targets.target import Target


def shipped_kind(target: Target) -> str:
    """Returns the kind of product that a bundle holds as a target's code."""
    return NATIVE if target.options.native else CODE


def item_name(plan: Plan, input: Input, source: PurePath) -> str:
    """Returns a shader's name in a bundle. `source` is the input's path in its project."""
    own = ".".join(filter(None, (source.as_posix(), input.label)))
    stages = [each.known_stage for each in plan.inputs]
    is_repeated = input.known_stage is not None and stages.count(input.known_stage) > 1  # as miss shaders are
    return f"{plan.program}/{PurePath(own).name}" if is_repeated else plan.program or own


def items_of_plan(
    plan: Plan,
    outputs: Iterable[int],
    sources: Mapping[str, PurePath],
    read: Callable[[str, int], bytes],
    with_code: bool,
) -> Iterator[tuple[str, Item]]:
    """Yields each output's source file and item. Items share their data, since there may be a million."""
    axes = {axis: tuple(map(value_text, values)) for axis, values in axes_of(plan.variants).items()}
    texts = cache(lambda number: {axis: value_text(each) for axis, each in plan.each_variant[number].values})
    shared = lru_cache(4096)(lambda content: content)
    for target, input, variants in plan.groups(outputs):
        name, kind = item_name(plan, input, sources[input.file]), shipped_kind(target)
        for variant, output in variants.items():
            code = read(kind, output) if with_code else b""
            reflection = shared(read(REFLECTION, output))
            yield (
                input.file,
                Item(name, target.name, axes, texts(variant), suffix_of(target, kind), code, reflection),
            )


def bundle_bytes(items: Iterable[tuple[str, Item]], header: HeaderOptions | None, compress: bool) -> bytes:
    """Returns a header if it is given options for one, or else a pack."""
    if header:
        from shadercc.package.header.writer import c_header

        return c_header((each for _, each in items), header)
    from shadercc.package.pack.writer import pack_bytes

    return pack_bytes(items, compress)


def write_bundle(
    path: str, items: Iterable[tuple[str, Item]], header: HeaderOptions | None, compress: bool
) -> bool:
    """Writes a header if it is given options for one, or else a pack. Returns whether the file changed."""
    if header:
        return write_if_changed(path, bundle_bytes(items, header, compress))
    from shadercc.package.pack.writer import pack_pieces

    return write_pieces_if_changed(path, pack_pieces(items, compress))

"""Formats a variant as the text that the C reader takes, such as `LIGHTS=4,SKINNED=1`."""

import re
from collections.abc import Mapping


def variant_text(variant: Mapping[str, str]) -> str:
    return ",".join(f"{_escaped(axis)}={_escaped(value)}" for axis, value in sorted(variant.items()))


def _escaped(text: str) -> str:
    return re.sub(r"[\\,=]", r"\\\g<0>", text)

"""`mypyc_attr`, which tells mypyc what a class needs. Plain Python ignores it, and needs no package."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**_):
        return lambda cls: cls


__all__ = ["mypyc_attr"]

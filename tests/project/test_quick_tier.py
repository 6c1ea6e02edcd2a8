"""The lists that select the quick tier name folders, files and tests that exist."""

import pytest

from tests.support.quick_tier import EXCLUDED, INCLUDED, TESTS


@pytest.mark.parametrize("entry", [*INCLUDED, *EXCLUDED])
def test_an_entry_exists(entry):
    path, _, function = entry.partition("::")
    assert (TESTS / path).exists()
    assert not function or f"def {function}(" in (TESTS / path).read_text("utf-8")

"""A quick sample of the random programs. tests/sweep.py runs any range of them."""

import pytest


@pytest.mark.usefixtures("verifier")
@pytest.mark.parametrize("seeds", [range(6), range(6, 12)], ids=str)
def test_random_programs_give_the_same_bits(seeds):
    from sweep import TARGETS, verdicts

    found = {run: str(verdict) for run, verdict in verdicts(seeds, TARGETS)}
    assert found == dict.fromkeys(found, "same")
    assert len(found) == 2 * len(seeds) * len(TARGETS)

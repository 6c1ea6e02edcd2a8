"""A small sample of the random programs. `python -m tests.sweep` runs any range of them."""

import pytest

from tests.support.generators import random_control_flow


@pytest.mark.usefixtures("verifier")
@pytest.mark.hlsl_not_compiled("running it compiles it")
@pytest.mark.parametrize("seeds", [range(6), range(6, 12)], ids=str)
def test_random_programs_give_the_same_bits(seeds):
    from tests.sweep import TARGETS, verdicts

    found = {run: str(verdict) for run, verdict in verdicts(seeds, TARGETS)}
    assert found == dict.fromkeys(found, "same")
    assert len(found) == 2 * len(seeds) * len(TARGETS)


@pytest.mark.usefixtures("verifier")
@pytest.mark.hlsl_not_compiled("running it compiles it")
def test_random_control_flow_through_fxc():
    from tests.sweep import verdicts

    found = {run: str(verdict) for run, verdict in verdicts(range(18), ["hlsl50"], random_control_flow)}
    assert found == dict.fromkeys(found, "same")
    assert len(found) == 36


@pytest.mark.usefixtures("verifier")
@pytest.mark.hlsl_not_compiled("running it compiles it")
def test_a_program_whose_loops_in_a_switch_fxc_cannot_flatten():
    from tests.sweep import verdicts

    assert [str(verdict) for _, verdict in verdicts([194], ["hlsl50"])] == ["same", "same"]

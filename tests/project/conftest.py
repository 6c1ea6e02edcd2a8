import pytest

from tests.support.builds.examples import examples_in


@pytest.fixture(scope="session")
def built(shaderc, tmp_path_factory):
    """A copy of examples/ that scons has built."""
    project = examples_in(tmp_path_factory.mktemp("examples"))
    project.scons("-j2")
    return project

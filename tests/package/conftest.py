"""The three pack readers, as fixtures."""

import pytest

from tests.support.packaging.packs import SANITIZED, STRICT, CReader, JavaScriptReader, read_in_python


@pytest.fixture(scope="session")
def c(tmp_path_factory):
    return CReader(tmp_path_factory.mktemp("c"), "gcc", "-std=c99", *STRICT, *SANITIZED)


@pytest.fixture(scope="session")
def javascript(tmp_path_factory):
    return JavaScriptReader(tmp_path_factory.mktemp("javascript"))


@pytest.fixture(params=["python", "c", "javascript"])
def read(request):
    return read_in_python if request.param == "python" else request.getfixturevalue(request.param)

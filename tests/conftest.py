import os
import signal

import pytest

import shadercc
from shadercc.frontends.dispatch import identity
from tests.support import direct3d, quick_tier
from tests.support.direct3d import emitted_hlsl
from tests.support.emitted_essl import EmittedEssl
from tests.support.runners.sdl3 import Sdl3
from tests.support.runners.webgl import open_webgl
from tests.support.shaders import kernel

os.environ["SHADERCC_CHECK_IR"] = "1"
# A shell ignores Ctrl-C in its background jobs, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="run only the tests that tests/support/quick_tier.py selects"
    )


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "hlsl_not_compiled(reason): FXC and DXC do not compile this test's HLSL"
    )
    config.addinivalue_line("markers", "not_for_webgl(reason): Chromium does not link this test's essl300")
    if config.option.quick:
        quick_tier.hide_heavy_tools()


def pytest_ignore_collect(collection_path, config):
    if (
        config.option.quick
        and collection_path.match("test_*.py")
        and not quick_tier.has_file(collection_path)
    ):
        return True
    return None


def pytest_collection_modifyitems(config, items):
    if config.option.quick:
        config.hook.pytest_deselected(items=[each for each in items if not quick_tier.has_test(each)])
        items[:] = filter(quick_tier.has_test, items)


def _without_skips(report):
    """tests/run installs every tool that its tests need, so it turns a skip into a failure."""
    if report.skipped and os.environ.get("SHADERCC_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped under tests/run: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """FXC or DXC must accept all HLSL that a test emits, in this process or into its `tmp_path`."""
    if item.get_closest_marker("hlsl_not_compiled") or not direct3d.IS_INSTALLED:
        return (yield)
    with emitted_hlsl.compiled_afterwards(getattr(item, "funcargs", {}).get("tmp_path")):
        return (yield)


@pytest.fixture(scope="session")
def emitted_for_webgl(pytestconfig):
    """WebGL 2 must link all `essl300` that the tests emit. One browser checks it when they are done."""
    emitted = EmittedEssl()
    yield emitted
    if not pytestconfig.option.quick:
        emitted.check()


@pytest.fixture(autouse=True)
def _recording_essl(request, emitted_for_webgl):
    if request.node.get_closest_marker("not_for_webgl"):
        yield
    else:
        with emitted_for_webgl.recording(request.node):
            yield


@pytest.fixture(scope="module")
def webgl():
    """This lasts only for a module, since a thread can drive one browser at a time."""
    with open_webgl() as webgl:
        yield webgl


@pytest.fixture(scope="session")
def shaderc():
    if not identity("shaderc"):
        pytest.skip("libshaderc is not installed; tests/run installs it")


@pytest.fixture(scope="session")
def slang():
    if not identity("slang"):
        pytest.skip("Slang is not installed; tests/run installs it")


@pytest.fixture(scope="session")
def dxc():
    if not identity("dxc"):
        pytest.skip("DXC is not installed; tests/run installs it")


@pytest.fixture(scope="session", params=["dxc", "slang"])
def hlsl_front_end(request):
    request.getfixturevalue(request.param)
    return request.param


@pytest.fixture(scope="session")
def sdl3(tmp_path_factory):
    """Runs `spirv` results through SDL's GPU API."""
    return Sdl3(tmp_path_factory.mktemp("sdl3"))


@pytest.fixture(scope="session")
def gl():
    moderngl = pytest.importorskip("moderngl")
    pytest.importorskip("numpy")
    try:
        context = moderngl.create_context(standalone=True, backend="egl", require=450)
    except Exception as error:  # moderngl raises nothing narrower
        pytest.skip(f"no OpenGL 4.5 through EGL: {error}")
    from tests.support.runners.opengl import OpenGL

    return OpenGL(context)


@pytest.fixture(scope="session")
def verifier():
    verify = pytest.importorskip("shadercc.verify", exc_type=ImportError)
    with verify.Verifier() as verifier:
        try:
            for target in ("glsl450", "vkglsl", "hlsl51", "msl30", "wgsl"):
                verifier.verify(shadercc.loads(kernel("OpStore %at_0 %int_7")), target)
        except OSError as error:
            pytest.skip(str(error))
        yield verifier


@pytest.fixture(scope="session")
def on_direct3d_11(verifier):
    from tests.support.direct3d.verifier import Direct3d11Verifier

    with Direct3d11Verifier() as verifier:
        yield verifier


@pytest.fixture(scope="session")
def tint_and_naga():
    dawn, wgpu = (pytest.importorskip(name).gpu.request_adapter_sync() for name in ("wgpudawn", "wgpu"))
    return dawn.request_device_sync(required_features=list(dawn.features)), wgpu.request_device_sync()

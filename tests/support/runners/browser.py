"""Opens a folder in headless Chromium, through a web server on the loopback address."""

import io
import os
import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

_FLAGS = [
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--enable-features=Vulkan",  # without these two, showing a WebGPU canvas crashes the GPU process
    "--use-vulkan=swiftshader",
    # Linking would start SwiftShader's own compiler, which is slow, and crashes on some mediump arrays.
    "--disable-angle-features=warmUpPipelineCacheAtLink",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--force-color-profile=srgb",
]
# These choose Mesa and conda-forge's libraries for the other tests. Chromium has its own.
_NOT_INHERITED = ("LD_LIBRARY_PATH", "VK_DRIVER_FILES", "EGL_PLATFORM", "__EGL_VENDOR_LIBRARY_DIRS")


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def _serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def browser_on(folder):
    """Yields a Playwright context, whose URLs are relative to the folder."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed; tests/run installs it")
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    with _serving(folder) as address, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=_FLAGS, env=environment)
        context = browser.new_context(base_url=address, viewport={"width": 1280, "height": 800})
        context.set_default_timeout(120_000)
        yield context
        browser.close()


def screenshot(locator):
    """Returns a picture of the element, as rows of RGB bytes."""
    image = pytest.importorskip("PIL.Image").open(io.BytesIO(locator.screenshot()))
    return pytest.importorskip("numpy").asarray(image.convert("RGB"))

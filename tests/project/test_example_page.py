"""The example renderer's web page draws what Vulkan draws from the untranslated shaders."""

import json
from functools import cache
from itertools import combinations
from typing import NamedTuple

import pytest

import shadercc
from tests.support.runners.browser import browser_on, screenshot


class Difference(NamedTuple):
    mean: float  # of all channels, in levels out of 255
    visible: float  # the percentage of pixels in which a channel is off by more than VISIBLE_LEVELS


VISIBLE_LEVELS = 8
TOLERANCE = Difference(mean=0.5, visible=0.3)
SETTINGS = {"lights": "4", "skinned": True, "shadows": True, "particles": False}
LAST_FRAME = """async () => JSON.stringify(
    (await import("./main.js")).lastFrame(), (_, each) => ArrayBuffer.isView(each) ? [...each] : each)"""


def difference(one, other):
    levels = abs(one.astype(int) - other)
    return Difference(float(levels.mean()), 100 * float((levels.max(axis=2) > VISIBLE_LEVELS).mean()))


@pytest.fixture(scope="module")
def page(built):
    with browser_on(built.folder / "build/web") as browser:
        page = browser.new_page()
        page.goto("?animate=0&width=640")
        yield page


def show(page, **controls):
    for name, value in controls.items():
        control = page.locator(f"[name={name}]")
        if isinstance(value, str):
            control.select_option(value)
        elif control.is_enabled():
            control.set_checked(value)
        page.wait_for_selector("form[aria-busy=false]")
    assert page.inner_text("output") == ""
    return screenshot(page.locator("canvas:visible"))


@pytest.fixture(scope="module")
def picture(built, page):
    vulkan_scene = pytest.importorskip("tests.support.runners.vulkan_scene", exc_type=(ImportError, OSError))
    pack = shadercc.Pack(built.folder / "build/packs/linux.pack")

    @cache
    def picture(api, **changes):
        if api != "vulkan":
            return show(page, api=api, **SETTINGS | changes)
        show(page, api="webgpu", **SETTINGS | changes)
        return vulkan_scene.render(pack, "vulkan", json.loads(page.evaluate(LAST_FRAME)))

    return picture


@pytest.mark.parametrize(
    "changes", [{}, {"skinned": False, "lights": "1"}, {"lights": "2"}, {"particles": True}], ids=str
)
def test_every_api_draws_the_same_picture(picture, changes):
    apis = ["webgpu", "vulkan"] if changes.get("particles") else ["webgl2", "webgpu", "vulkan"]
    for one, other in combinations(apis, 2):
        found = difference(picture(one, **changes), picture(other, **changes))
        print(changes, one, other, found)
        assert found.mean <= TOLERANCE.mean and found.visible <= TOLERANCE.visible, (one, other)


@pytest.mark.parametrize(
    "changes", [{"skinned": False}, {"lights": "2"}, {"shadows": False}, {"particles": True}], ids=str
)
def test_another_picture_is_far_outside_the_tolerance(picture, changes):
    api = "webgpu" if changes.get("particles") else "webgl2"
    found = difference(picture(api, **changes), picture("vulkan"))
    print(changes, api, found)
    assert found.visible > 4 * TOLERANCE.visible


@pytest.mark.parametrize("api", ["webgl2", "webgpu"])
def test_the_page_animates(page, api):
    moving = page.context.new_page()
    moving.goto(f"?api={api}&animate=0&width=160")
    before = show(moving, api=api)
    show(moving, animate=True)
    assert difference(before, show(moving, animate=False)).visible > TOLERANCE.visible
    moving.close()

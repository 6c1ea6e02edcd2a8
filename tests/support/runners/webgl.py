"""Compiles, links and draws `essl300` code in Chromium's WebGL 2, with every extension that it has."""

import re
from contextlib import contextmanager
from pathlib import Path

from tests.support.runners.browser import browser_on

_SCRIPT = Path(__file__).with_suffix(".js")
_PROGRAMS_PER_CALL = 50
_EXTENSION = re.compile(r"^#extension GL_(?:NV_shader_nop|OES_shader_multi|OVR_multi).*\n", re.MULTILINE)
_DISTANCES = re.compile(r"^in (\w+ )?float (gl_C\w+Distance)(\[\w+\]);", re.MULTILINE)
# What a device may lack though WebGL allows it: an extension of WebGL's that SwiftShader lacks, and room.
_BEYOND_THE_DEVICE = re.compile(
    r"'GL_EXT_blend_func_extended' : extension is not supported|Could not pack varying|exceeds GL_MAX_"
)
_VARYING = re.compile(
    r"^(?:invariant )?((?:\w+ )*?)(in|out) ((?:\w+ )+)(?!gl_)(\w+)(\[\d+\])?;", re.MULTILINE
)


class WebGl:
    def __init__(self, page):
        self._page = page
        page.add_script_tag(path=_SCRIPT.with_name("webgl_programs.js"))
        page.add_script_tag(path=_SCRIPT)
        self.extensions = page.evaluate("webgl.extensions")

    def link_errors(self, programs):
        """Takes pairs of vertex and fragment code. Returns the log of each, which is empty if it links."""
        batches = (
            programs[at : at + _PROGRAMS_PER_CALL] for at in range(0, len(programs), _PROGRAMS_PER_CALL)
        )
        errors = [each for batch in batches for each in self._page.evaluate("p => webgl.errors(p)", batch)]
        assert "the context was lost" not in errors, f"on program {errors.index('the context was lost')}"
        return errors

    def errors(self, stages):
        """Takes pairs of code and stage, and links each with a partner that is made for it."""
        return self.link_errors([with_partner(*each) for each in stages])

    def draw(self, vertex, fragment, size=(4, 4), uniforms=(), blocks=(), depth_levels=(), clips=False):
        """Draws three vertices, and returns RGBA floats in memory order.

        `uniforms` has floats by name, and `blocks` bytes. `depth_levels` has an array of square layers for
        each level of the texture on unit 0. `clips` enables the first clip distance.
        """
        job = {"vertex": vertex, "fragment": fragment, "width": size[0], "height": size[1], "clips": clips}
        job |= {
            "uniforms": dict(uniforms),
            "blocks": {name: list(data) for name, data in dict(blocks).items()},
        }
        job["depthLevels"] = [
            {"size": each.shape[1], "layers": len(each), "depths": each.ravel().tolist()}
            for each in depth_levels
        ]
        return self._page.evaluate("job => webgl.draw(job)", job)


@contextmanager
def open_webgl():
    with browser_on(_SCRIPT.parent) as browser:
        yield WebGl(browser.new_page())


def is_beyond_the_device(log):
    """Returns whether a log only says that this device is too small, or lacks one of WebGL's extensions."""
    return bool(_BEYOND_THE_DEVICE.search(log.partition("\n")[0]))


def with_partner(code, stage):
    """Returns a vertex and a fragment shader: this one, and one that uses all of its varyings."""
    is_vertex = stage == "vertex"
    own, other = ("out", "in") if is_vertex else ("in", "out")
    lines, uses = ["#version 300 es\n", *_EXTENSION.findall(code), "precision highp float;\n"], []
    for interpolation, direction, type, name, length in _VARYING.findall(code):
        if direction == own:
            lines.append(f"{interpolation}{other} {type}{name}{length};\n")
            element = name + "[0]" * bool(length)
            uses.append(
                f"partner_sum.x += float({element});" if is_vertex else f"{element} = {type.split()[-1]}(1);"
            )
    if is_vertex:
        return code, f"{''.join(lines)}out vec4 partner_sum;\nvoid main() {{ {' '.join(uses)} }}"
    if distances := _DISTANCES.findall(code):
        lines.insert(1, "#extension GL_ANGLE_clip_cull_distance : require\n")
        lines += (f"out float {name}{length};\n" for _, name, length in distances)
        uses += (f"{name}[0] = 1.0;" for _, name, _ in distances)
    lines += ["layout(num_views = 2) in;\n"] * ("#extension GL_OVR_multiview" in code)
    return f"{''.join(lines)}void main() {{ gl_Position = vec4(0); {' '.join(uses)} }}", code

"""Compiles, links and draws `essl100` code in Chromium's WebGL 1, as docs/legacy-glsl.md tells a host to."""

import re
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from shadercc.verify import Verifier
from shadercc.verify.members import scalars
from shadercc.verify.runners.opengl.legacy import with_float_attributes
from shadercc.verify.scenario import CLEAR_COLOUR, Sampler, descriptors, host_value, key_of
from tests.support.runners.browser import browser_on

_SCRIPT = Path(__file__).with_suffix(".js")
_VARYING = re.compile(r"^((?:invariant )?varying (?:\w+p )?(\w+) (\w+)(\[\d+\])?;)", re.MULTILINE)
_WRAPS = {"repeat": "REPEAT", "mirror": "MIRRORED_REPEAT", "clamp": "CLAMP_TO_EDGE"}
_ALL_LEVELS = 4  # of the verifier's textures, since WebGL 1 samples only a complete chain


class WebGl1:
    def __init__(self, page):
        self._page = page
        page.add_script_tag(path=_SCRIPT.with_name("webgl_programs.js"))
        page.add_script_tag(path=_SCRIPT)

    def errors(self, stages):
        """Takes pairs of code and stage, and links each with a partner. A log is empty if it links."""
        return self._page.evaluate("p => webgl1.errors(p)", [_with_partner(*each) for each in stages])

    def colours(self, program, scenario):
        """Draws a scenario of the verifier's, and returns its pictures by location."""
        vertex, fragment = program.stages
        scenario, draw = with_float_attributes(scenario, vertex.reflection), scenario.draw
        job = {"vertex": vertex.code, "fragment": fragment.code, "size": scenario.size, "clear": CLEAR_COLOUR}
        job |= {"mode": draw.topology.upper(), "first": draw.first_vertex, "vertices": draw.vertices}
        job |= {
            "instances": draw.instances,
            "colours": list(scenario.colours),
            "textures": [],
            "uniforms": [],
        }
        job["frontFace"] = "CCW" if scenario.swaps_front_face else "CW"
        job["attributes"] = [[each.emitted_name, each.location] for each in vertex.reflection.inputs]
        job["streams"] = [
            [
                at,
                values[draw.first_instance * (at in scenario.instanced) :].ravel().tolist(),
                int(at in scenario.instanced),
            ]
            for at, values in scenario.attributes.items()
        ]
        for reflection in (vertex.reflection, fragment.reflection):
            _add_resources(job, reflection, scenario)
        pictures = self._page.evaluate("job => webgl1.draw(job)", job)
        shape = scenario.size, scenario.size, 4
        return {
            at: np.array(e, "f4").reshape(shape) for at, e in zip(scenario.colours, pictures, strict=True)
        }


def _add_resources(job, reflection, scenario):
    for value in reflection.host_values:
        job["uniforms"].append(_uniform(value.emitted_name, value.type, host_value(value, scenario)))
    for resource, slot in ((each, slot) for each in reflection.resources for slot in each.slots):
        for member in slot.uniforms:
            data = scenario.buffers[key_of(resource, slot.element or 0)]
            values = next(scalars([member], len(data))).read(data)
            if scenario.keeps_initial_values and member.initial_value:
                values = np.array(member.initial_value, float)
            job["uniforms"].append(_uniform(member.name, member.type, values))
        if slot.image:
            first = len(job["textures"])
            job["textures"] += [_texture(scenario, *each) for each in descriptors(resource, slot)]
            job["uniforms"].append([slot.name, "uniform1iv", list(range(first, len(job["textures"])))])


def _uniform(name, type, values):
    kind = "Matrix" * (type.columns > 1) + str(type.components) + ("f" if type.scalar == "float32" else "i")
    return [name, f"uniform{kind}v", np.ravel(values).tolist()]


def _texture(scenario, key, sampler_key):
    texture, sampler = (
        scenario.textures[key],
        scenario.samplers.get(sampler_key, Sampler(False, "repeat", False)),
    )
    filter = "LINEAR" if sampler.linear else "NEAREST"
    levels = [
        {"width": each.shape[3], "height": each.shape[2], "faces": each.reshape(len(each), -1).tolist()}
        for each in texture.levels
    ]
    described = {"isCube": texture.info.dimension == "cube", "levels": levels, "wrap": _WRAPS[sampler.wrap]}
    return described | {"filters": [f"{filter}_MIPMAP_{filter}", filter]}


def _with_partner(code, stage):
    varyings = [
        (line, type, name + "[0]" * bool(length)) for line, type, name, length in _VARYING.findall(code)
    ]
    start = "precision highp float;\n" + "".join(f"{line}\n" for line, _, _ in varyings)
    if stage == "vertex":
        total = "".join(f" + float({name})" for _, _, name in varyings)
        return code, f"{start}void main() {{ gl_FragColor = vec4(0.0{total}); }}"
    writes = "".join(f"{name} = {type}(1.0); " for _, type, name in varyings)
    return f"{start}void main() {{ gl_Position = vec4(0.0); {writes}}}", code


class WebGl1Verifier(Verifier):
    """Takes the colours of an `essl100` translation from WebGL 1, which cannot read back anything else."""

    def __init__(self, webgl, **settings):
        super().__init__(**settings)
        self.webgl = webgl

    def _reference(self, stages, target):
        with mock.patch("shadercc.verify.inputs._LEVELS", _ALL_LEVELS):
            return super()._reference(stages, target)

    def _execute(self, program, scenario):
        observed = super()._execute(program, scenario)
        if program.target.language != "essl100" or not scenario.colours:
            return observed
        return replace(observed, colours=self.webgl.colours(program, scenario))


@contextmanager
def open_webgl1():
    with browser_on(_SCRIPT.parent) as browser:
        yield WebGl1(browser.new_page())

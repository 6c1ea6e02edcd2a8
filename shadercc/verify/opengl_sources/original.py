"""How an original and its translations are run when the original is GLSL for plain OpenGL."""

from collections.abc import Sequence
from dataclasses import replace

from shadercc.api import Result, loads, translate
from shadercc.errors import ShaderError
from shadercc.frontends.opengl_versions import version_of
from shadercc.targets.options import TextOptions
from shadercc.targets.target import LANGUAGES, Target
from shadercc.verify.failures import CannotRun
from shadercc.verify.inputs import Inputs
from shadercc.verify.linking import Stage
from shadercc.verify.opengl_sources.text import at_full_precision, text_for_driver
from shadercc.verify.opengl_sources.uniforms import default_block_key, repacked, used_block, with_booleans
from shadercc.verify.opengl_sources.varyings import corner_attribute, feeder_text, with_recorded_names
from shadercc.verify.originals import Execute, Original
from shadercc.verify.scenario import POSITION, Observed, Program, Scenario, key_of

_DRIVER = Target("glsl450", remap_depth=True)  # whose runner then keeps OpenGL's own depth range


class OpenGlOriginal(Original):
    """Sources whose text, compiled by the OpenGL driver, defines the right result."""

    def __init__(
        self, stages: Sequence[Stage], target: Target, execute: Execute, keeps_precision: bool
    ) -> None:
        """Without `keeps_precision`, the driver may not compute `mediump` values with fewer bits."""
        super().__init__(stages, target, execute)
        texts = (text_for_driver(each.module, each.entry_point, target.options) for each in stages)
        self._sources = [
            Result(text if keeps_precision else at_full_precision(text), shader.reflection, [])
            for text, shader in zip(texts, self.shaders, strict=True)
        ]
        self._numberings = [each.opengl.numbering for each in self.lifted if each.opengl]
        self._key = default_block_key(self._numberings[0])
        self._uniforms = used_block(self.shaders, self._key)
        if self.shaders[-1].reflection.stage == "vertex":
            reflection = with_recorded_names(self.shaders[0].reflection, self.lifted[0])
            self._sources = [replace(self._sources[0], reflection=reflection)]

    @property
    def runs(self) -> int:
        return 2

    @property
    def has_reduced_precision(self) -> bool:
        """In GLSL ES 1.00, `gl_FragColor` is `mediump` whatever the source says."""
        last = self._sources[-1]
        is_es_100 = version_of(str(last.code).encode(), "").number == 100
        return (is_es_100 and last.reflection.stage == "fragment") or super().has_reduced_precision

    def completed(self, scenario: Scenario, inputs: Inputs, run: int) -> Scenario:
        """The second run has the other value of each boolean, the initial values, and a back face."""
        scenario = replace(
            scenario, swaps_front_face=True, loose_uniforms=self._key, keeps_initial_values=run == 1
        )
        if self._uniforms:
            key, declared = key_of(self._uniforms), (e for each in self._numberings for e in each.uniforms)
            data = with_booleans(scenario.buffers[key], self._uniforms, declared, inputs.seed, run == 1)
            scenario.buffers[key] = data
        if scenario.stage == "fragment" and not self.is_program:
            scenario.attributes = {0: corner_attribute(is_reversed=run == 1)}
            if not self._feeder:
                self._make_feeder(inputs, scenario.draws_point)
        return scenario

    def _make_feeder(self, inputs: Inputs, is_point: bool) -> None:
        text = feeder_text(str(self._sources[0].code), self.lifted[0], inputs, is_point)
        try:
            self._feeder = loads(text, stage="vertex", language="opengl")
        except ShaderError as error:
            raise CannotRun(f"no vertex shader is made for these inputs: {error.cause}") from None
        self._sources.insert(0, Result(text, translate(self._feeder, "spirv").reflection, []))

    def observe(self, scenario: Scenario) -> Observed:
        program = Program.of(_DRIVER, self._sources)._replace(is_source=True)
        return self._without_count(self._execute(program, scenario))

    def observe_translation(self, target: Target, shaders: Sequence[Result], scenario: Scenario) -> Observed:
        """Does what a host does for an OpenGL source: it undoes none of the changes to the position."""
        is_upright = isinstance(target.options, TextOptions) and target.options.flip_y
        is_sdl3_vulkan = target.options.bindings == "sdl3" and target.language in ("spirv", "vkglsl")
        scenario = replace(scenario, swaps_front_face=not is_upright, flips_viewport=is_sdl3_vulkan)
        if self._uniforms and (own := used_block(shaders, self._key)):
            key = key_of(self._uniforms)
            data = repacked(scenario.buffers[key], self._uniforms, own, scenario.keeps_initial_values)
            scenario.buffers = scenario.buffers | {key: data}
        stages = [translate(self._feeder, target), *shaders] if self._feeder else shaders
        program = Program.of(_as_native(target), stages)._replace(links_by_name=True)
        observed = self._without_count(self._execute(program, scenario))
        if is_sdl3_vulkan and POSITION in observed.vertices:
            observed.vertices[POSITION].view("f4")[:, 1] *= -1
        return _upside_down(observed) if is_upright else observed


def _as_native(target: Target) -> Target:
    """Returns the options under which a runner uses its API's own clip space."""
    if target.language.startswith(("glsl", "essl")):
        return target.with_options(flip_y=False, remap_depth=True)
    if target.language == "vkglsl":
        return target.with_options(flip_y=False, remap_depth=False)
    return target if LANGUAGES[target.language].package == "spirv" else target.with_options(flip_y=True)


def _upside_down(observed: Observed) -> Observed:
    if POSITION in observed.vertices:
        observed.vertices[POSITION].view("f4")[:, 1] *= -1
    return replace(
        observed,
        colours={location: each[::-1] for location, each in observed.colours.items()},
        depth=None if observed.depth is None else observed.depth[::-1],
    )

"""A WebGPU device with all of its adapter's limits and standard features."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import wgpudawn

from shadercc.verify.failures import CannotRun, Rejected

Descriptor = dict[str, Any]

_BUFFER_USES = "UNIFORM|STORAGE|VERTEX|COPY_SRC"
# Dawn's words for a limit that differs from device to device.
_OVER_A_LIMIT = re.compile(r"infringes limits|(exceeds?|exceeded|larger than) (the )?(maximum|limits?)\b")


@contextmanager
def translating_errors() -> Iterator[None]:
    try:
        yield
    except wgpudawn.GPUError as error:
        cause = str(error).strip().replace(":\n - ", ": ", 1).partition("\n")[0]
        if _OVER_A_LIMIT.search(cause):
            raise CannotRun(f"the WebGPU device is too small: {cause}") from None
        raise Rejected(cause) from None


@contextmanager
def _silence() -> Iterator[None]:
    """Dawn prints a warning for each of the driver's limits that it lowers."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class Device:
    def __init__(self) -> None:
        try:
            with _silence():
                adapter = wgpudawn.gpu.request_adapter_sync(power_preference="high-performance")
            # Dawn's own features would allow code that a browser rejects.
            features = [each for each in wgpudawn.FeatureName if each in adapter.features]
            self.handle = adapter.request_device_sync(required_features=features)
        except RuntimeError as error:
            raise OSError(f"there is no WebGPU device ({error})") from None
        self.queue = self.handle.queue

    def require(self, feature: str, purpose: str = "") -> None:
        if feature not in self.handle.features:
            raise CannotRun(f"the WebGPU device lacks the feature {feature}{purpose and ', for ' + purpose}")

    def require_extensions(self, extensions: Iterable[str]) -> None:
        for extension in extensions:
            self.require("shader-f16" if extension == "f16" else extension.replace("_", "-"))

    def stage(self, code: str, entry_point: str) -> Descriptor:
        return {"module": self.handle.create_shader_module(code=code), "entry_point": entry_point}

    def buffer(self, data: bytes) -> Any:
        return self.handle.create_buffer_with_data(data=data, usage=_BUFFER_USES)

    def group(self, layout: Any, resources: dict[int, Any]) -> Any:
        entries = [{"binding": binding, "resource": each} for binding, each in resources.items()]
        return self.handle.create_bind_group(layout=layout, entries=entries)

    def dispatch(self, pipeline: Any, groups: Sequence[Any]) -> None:
        """Runs one workgroup of a compute pipeline."""
        with self._pass("begin_compute_pass", pipeline, groups) as commands:
            commands.dispatch_workgroups(1)

    @contextmanager
    def drawing(
        self, pipeline: Any, groups: Sequence[Any], colours: Sequence[Descriptor], depth: Descriptor | None
    ) -> Iterator[Any]:
        attachments = {"color_attachments": colours, "depth_stencil_attachment": depth}
        with self._pass("begin_render_pass", pipeline, groups, **attachments) as commands:
            yield commands

    @contextmanager
    def _pass(self, begin: str, pipeline: Any, groups: Sequence[Any], **attachments: Any) -> Iterator[Any]:
        encoder = self.handle.create_command_encoder()
        commands = getattr(encoder, begin)(**attachments)
        commands.set_pipeline(pipeline)
        for number, group in enumerate(groups):
            commands.set_bind_group(number, group)
        yield commands
        commands.end()
        self.queue.submit([encoder.finish()])


def colour_attachment(view: Any, clear: Sequence[float] = (0, 0, 0, 0)) -> Descriptor:
    return {"view": view, "load_op": "clear", "store_op": "store", "clear_value": tuple(clear)}


def depth_attachment(view: Any, clear: float = 0) -> Descriptor:
    return {"view": view, "depth_load_op": "clear", "depth_store_op": "store", "depth_clear_value": clear}

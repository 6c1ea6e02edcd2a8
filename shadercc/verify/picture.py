"""Shows a difference between two images as a PNG: expected, actual, and where they differ."""

from io import BytesIO

import numpy as np
from PIL import Image

from shadercc.verify.scenario import Array

_ZOOM = 24
_GAP = 128


def difference_png(expected: Array, actual: Array, wrong: Array) -> bytes:
    """Layers and slices are stacked. Colours are scaled to the range of both; differences are red."""
    both = np.stack([expected, actual]).astype(float)
    both = both.reshape(2, -1, *both.shape[-2:])
    finite = np.nan_to_num(both[..., :3], nan=0, posinf=0, neginf=0)
    scaled = (finite - finite.min()) / (np.ptp(finite) or 1) * 255
    panels = np.zeros((3, *scaled.shape[1:3], 3))
    panels[:2, ..., : 3 if scaled.shape[-1] == 1 else scaled.shape[-1]] = scaled
    panels[2, ..., 0] = 255 * wrong.reshape(both.shape[1:]).any(axis=-1)
    gap = np.full((panels.shape[1], 1, 3), _GAP)
    pixels = np.hstack([panels[0], gap, panels[1], gap, panels[2]]).astype(np.uint8)
    file = BytesIO()
    Image.fromarray(pixels.repeat(_ZOOM, 0).repeat(_ZOOM, 1)).save(file, "PNG")
    return file.getvalue()

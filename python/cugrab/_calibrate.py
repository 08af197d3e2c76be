"""Darks, flats and maps of defects, made from a camera's frames."""

import logging
from typing import Literal, NamedTuple

from . import _core
from ._arguments import require_positive
from ._camera import Camera
from ._images import Path

_KINDS = ("dark", "flat", "defects")  # The order is that of CalibrationKind in C++.
_MAX_FRAMES = 65536


class CalibrationImage(NamedTuple):
    """The result of `calibrate`. Its image is on the CPU.

    `level` is the frames' mean as a share of full scale. A map of defects counts the pixels that
    are brighter, and darker, than their neighbours.
    """

    image: _core.Array
    frame_count: int
    level: float
    bright_pixels: int
    dark_pixels: int
    warnings: list[str]


def calibrate(
    camera: Camera,
    kind: Literal["dark", "flat", "defects"],
    path: Path | None = None,
    *,
    count: int = 32,
    one_row: bool = False,
    timeout: float | None = None,
) -> CalibrationImage:
    """Averages `count` frames into the image that `flatfield` or `defects` reads.

    Cap the lens for a dark, and show an evenly lit surface for a flat. A map of defects can be made
    of either scene. The image is saved to `path`, if you give one, with its values unchanged.
    `one_row` averages the rows too, for a line-scan camera. A wait of more than `timeout` seconds
    for a frame raises CameraError. Warnings, such as of a saturated flat, are also logged.
    """
    if kind not in _KINDS:
        raise _core.InputError(f"the kind of calibration is one of {_KINDS}, not {kind!r}.")
    if not 1 <= count <= _MAX_FRAMES:
        raise _core.InputError(f"a calibration averages 1 to {_MAX_FRAMES} frames, not {count}.")
    if timeout is not None:
        require_positive("timeout", timeout)

    def warn(message: str) -> None:
        logging.getLogger("cugrab").warning("%s", message)

    result = CalibrationImage(
        *_core.calibrate(camera._open(), _KINDS.index(kind), path, count, one_row, timeout, warn)
    )
    for warning in result.warnings:
        warn(warning)
    return result

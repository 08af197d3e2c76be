"""Fits a calibration to the part of the sensor that the camera reads."""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

from sensor_msgs.msg import CameraInfo

from cugrab import InputError


class Axis(NamedTuple):
    """How the camera reads one axis of its sensor. Positions are in binned pixels."""

    size: int
    offset: int
    can_crop: bool
    binning: int
    is_reversed: bool
    sensor_sizes: tuple[int, ...]  # Cameras state the whole, unbinned size in two ways.


def read_axes(features: Mapping[str, Any]) -> list[Axis]:
    axes = []
    for size, letter, direction in (("Width", "X", "Horizontal"), ("Height", "Y", "Vertical")):
        binning = 1
        for name in (f"Binning{direction}", f"Decimation{direction}"):
            factor = features.get(name, 1)
            binning *= max(factor, 1) if isinstance(factor, int) else 1
        axes.append(
            Axis(
                features.get(size, 0),
                features.get(f"Offset{letter}", 0),
                f"Offset{letter}" in features,
                binning,
                bool(features.get(f"Reverse{letter}", False)),
                (features.get(f"Sensor{size}", 0), features.get(f"{size}Max", 0) * binning),
            )
        )
    return axes


class Calibration:
    """A calibration of the whole sensor, or of the image that the camera gives at the start.

    As ROS expects, the matrices never change. `binning` and `roi` place an image within them.
    """

    def __init__(self, info: Any, axes: list[Axis]) -> None:
        self._info = info
        self._origin = axes
        self._stated = [  # This is the image that the file itself describes.
            (info.roi.x_offset, info.roi.width or info.width, info.binning_x or 1),
            (info.roi.y_offset, info.roi.height or info.height, info.binning_y or 1),
        ]
        sizes = [size // binning for _, size, binning in self._stated]
        if sizes == [axis.size for axis in axes]:
            return
        if info.width not in axes[0].sensor_sizes or info.height not in axes[1].sensor_sizes:
            raise InputError(
                f"the calibration is for {sizes[0]}x{sizes[1]}, which is neither the image's size, "
                f"{axes[0].size}x{axes[1].size}, nor the whole sensor's."
            )
        whole = (info.width, info.height)
        self._origin = [
            a._replace(size=n, offset=0, binning=1) for a, n in zip(axes, whole, strict=True)
        ]
        self._stated = [(0, info.width, 1), (0, info.height, 1)]

    def message(self, axes: list[Axis]) -> Any:
        """Returns the CameraInfo of such an image, or None if the calibration does not cover it."""
        x, y = self._place(0, axes[0], self._info.width), self._place(1, axes[1], self._info.height)
        if x is None or y is None:
            return None
        info = copy.deepcopy(self._info)
        if [x, y] != self._stated:
            info.roi.x_offset, info.roi.width, info.binning_x = x
            info.roi.y_offset, info.roi.height, info.binning_y = y
            info.roi.do_rectify = (x[1], y[1]) != (info.width, info.height)
        return info

    def _place(self, index: int, axis: Axis, limit: int) -> tuple[int, int, int] | None:
        """Returns the offset, size and binning of an axis, in the calibration's pixels."""
        origin = self._origin[index]
        start, _, scale = self._stated[index]
        moved = axis.offset * axis.binning - origin.offset * origin.binning
        shift, shift_left = divmod(moved * scale, origin.binning)
        binning, binning_left = divmod(axis.binning * scale, origin.binning)
        offset, size = start + shift, axis.size * binning
        if shift_left or binning_left or offset < 0 or offset + size > limit:
            return None
        # A camera that has no offsets may scale its image to another size.
        if axis.size != origin.size and not axis.can_crop:
            return None
        return (offset, size, binning) if axis.is_reversed == origin.is_reversed else None


def uncalibrated(width: int, height: int) -> Any:
    """A camera matrix of zeros is how ROS marks a camera without a calibration."""
    return CameraInfo(width=width, height=height)

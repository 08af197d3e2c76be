"""Lens calibrations and stereo rectification, with matrices in OpenCV's conventions."""

import logging
import operator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._images import Path

LensModel = Literal["pinhole", "fisheye"]
Rectify = Literal["no", "yes", "left", "right"]

_RECTIFY = ("no", "yes", "left", "right")


class Calibration:
    """A camera with its lens, which `undistort` takes in place of a file.

    The arguments are OpenCV's K, D, R and P, as `initUndistortRectifyMap` takes them. `size` is the
    width and height of the calibrated images. Four coefficients need a `model`, because they suit
    both models. The attributes of the same names are read-only arrays, and `projection` is always
    the 3x4 matrix that projects points onto the undistorted image.
    """

    camera_matrix: NDArray[np.float64]
    distortion: NDArray[np.float64]
    rotation: NDArray[np.float64]
    projection: NDArray[np.float64]
    model: LensModel
    size: tuple[int, int] | None

    def __init__(
        self,
        camera_matrix: ArrayLike,
        distortion: ArrayLike,
        rotation: ArrayLike | None = None,
        projection: ArrayLike | None = None,
        *,
        model: LensModel | None = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        entries = {"k": _words(camera_matrix), "d": _words(distortion)}
        if model is None and np.size(distortion) == 4:
            raise _core.InputError(
                "four distortion coefficients suit two lens models. "
                "Say model='fisheye' or model='pinhole'."
            )
        entries["fisheye"] = str(bool(_is_fisheye(model)))
        if size is not None:
            entries["resolution"] = _words(_checked_size(size))
        if rotation is not None:
            entries["rectification"] = _words(rotation)
        entries["p"] = _words(camera_matrix if projection is None else projection)
        rectify = "no" if rotation is None and projection is None else "yes"
        if rectify == "no":
            del entries["p"]
        self._take(_core.interpret_calibration(entries, _RECTIFY.index(rectify)))

    def _take(self, fields: dict[str, Any]) -> "Calibration":
        terms = fields["distortion"]
        self.model = "fisheye" if fields["is_fisheye"] else "pinhole"
        counts = (4,) if fields["is_fisheye"] else (5, 8, 12, 14)
        self.distortion = _frozen(terms[: next(n for n in counts if not any(terms[n:]))])
        self.camera_matrix = _frozen(fields["camera_matrix"]).reshape(3, 3)
        self.rotation = _frozen(fields["rotation"]).reshape(3, 3)
        self.projection = _frozen(fields["projection"]).reshape(3, 4)
        self.size = fields.get("size")
        log = logging.getLogger("cugrab")
        for ignored in fields["ignored"]:
            log.warning("of the calibration, undistort ignores %s.", ignored)
        for warning in fields["warnings"]:
            log.warning("the calibration: %s", warning)
        return self

    def cropped(self, x: int, y: int, width: int, height: int) -> "Calibration":
        """Returns the calibration of a region of interest, such as one that the camera cuts out."""
        right, bottom = self.size or (x + width, y + height)
        if min(x, y) < 0 or x + width > right or y + height > bottom:
            raise _core.InputError(
                f"a region of {width}x{height} at {x},{y} is not inside the calibration's image."
            )
        shift = np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
        matrices = shift @ self.camera_matrix, self.distortion, self.rotation
        return Calibration(
            *matrices, shift @ self.projection, model=self.model, size=(width, height)
        )

    def stage(self) -> str:
        """Returns the stage `undistort` with these matrices, as text for a Pipeline."""
        return " ".join(["undistort", *(f"{k}={v}" for k, v in stage_options(self).items())])

    def __repr__(self) -> str:
        return (
            f"Calibration({self.camera_matrix.tolist()}, {self.distortion.tolist()}, "
            f"{self.rotation.tolist()}, {self.projection.tolist()}, "
            f"model={self.model!r}, size={self.size})"
        )


def read_calibration(
    path: Path,
    *,
    rectify: Rectify | bool = "no",
    model: LensModel | None = None,
    size: tuple[int, int] | None = None,
) -> Calibration:
    """Reads a file from OpenCV, ROS or Kalibr. The options are those of `undistort`."""
    if isinstance(rectify, bool):
        rectify = "yes" if rectify else "no"
    if rectify not in _RECTIFY:
        raise _core.InputError(f"rectify is one of {_RECTIFY}, not {rectify!r}.")
    size = None if size is None else _checked_size(size)
    return _made(_core.read_calibration(path, _RECTIFY.index(rectify), _is_fisheye(model), size))


def stereo_rectify(
    left: Calibration, right: Calibration, rotation: ArrayLike, translation: ArrayLike
) -> tuple[Calibration, Calibration]:
    """Returns both cameras rectified, from the R and T that OpenCV's stereoCalibrate gives."""
    entries = {"r": _words(rotation), "t": _words(translation)}
    for section, camera in (("cam0", left), ("cam1", right)):
        entries[f"{section}.k"] = _words(camera.camera_matrix)
        entries[f"{section}.d"] = _words(camera.distortion)
        entries[f"{section}.model"] = camera.model
        if camera.size is not None:
            entries[f"{section}.resolution"] = _words(camera.size)

    def side(name: str) -> Calibration:
        return _made(_core.interpret_calibration(entries, _RECTIFY.index(name)))

    return side("left"), side("right")


def stage_options(camera: Calibration) -> dict[str, str]:
    """Returns the options of the stage `undistort` that state this calibration."""
    matrices: dict[str, ArrayLike] = {
        "camera_matrix": camera.camera_matrix,
        "distortion": camera.distortion,
    }
    keeps_matrix = np.array_equal(camera.projection[:, :3], camera.camera_matrix)
    if not (keeps_matrix and np.array_equal(camera.rotation, np.eye(3))):
        matrices.update(rotation=camera.rotation, projection=camera.projection)
    if camera.size is not None:
        matrices["size"] = camera.size
    return {"model": camera.model} | {name: _words(m, ",") for name, m in matrices.items()}


def _made(fields: dict[str, Any]) -> Calibration:
    return Calibration.__new__(Calibration)._take(fields)


def _words(numbers: ArrayLike, separator: str = " ") -> str:
    return separator.join(map(repr, np.asarray(numbers, np.float64).ravel().tolist()))


def _frozen(numbers: list[float]) -> NDArray[np.float64]:
    array = np.array(numbers, np.float64)
    array.flags.writeable = False
    return array


def _is_fisheye(model: str | None) -> bool | None:
    if model not in (None, "pinhole", "fisheye"):
        raise _core.InputError(f"model is 'pinhole' or 'fisheye', not {model!r}.")
    return None if model is None else model == "fisheye"


def _checked_size(size: tuple[int, int]) -> tuple[int, int]:
    if len(size) != 2 or not all(1 <= side <= 10**9 for side in size):
        raise _core.InputError(f"size is a width and a height in pixels, not {size!r}.")
    return operator.index(size[0]), operator.index(size[1])

"""Each stage as a function. Its plan is kept for the next call with the same options.

Several in a row are quicker as one Pipeline, which fuses them.
"""

import functools
import os
from collections.abc import Sequence
from typing import Any, Literal, cast

from . import _core
from ._core import Array
from ._images import Image, Path
from ._pipeline import Box, ImageStats, Pipeline, as_text

_FILE_OPTIONS = ("calibration", "dark", "flat", "map", "model")


@functools.lru_cache(maxsize=32)
def _pipeline(stage: str, options: tuple[tuple[str, str], ...], _files: object) -> Pipeline:
    return Pipeline(_core.Graph.of_stage(stage, dict(options)))


def _version(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _run(stage: str, image: Image, /, **options: object) -> Any:
    given = tuple((name, as_text(value)) for name, value in options.items() if value is not None)
    files = tuple(_version(text) for name, text in given if name in _FILE_OPTIONS)
    (result,) = _pipeline(stage, given, files)(image).values()
    return result


def _array(stage: str, image: Image, /, **options: object) -> Array:
    return cast(Array, _run(stage, image, **options))


def unpack(image: Image) -> Array:
    """Packed samples as 16-bit words."""
    return _array("unpack", image)


def demosaic(image: Image, *, method: Literal["malvar", "bilinear", "best"] = "malvar") -> Array:
    """Bayer to RGB."""
    return _array("demosaic", image, method=method)


def gray(image: Image) -> Array:
    """Any image as Mono."""
    return _array("gray", image)


def rgb(image: Image) -> Array:
    """Any image as RGB."""
    return _array("rgb", image)


def convert(image: Image, bits: Literal[8, 16, "f32"]) -> Array:
    """Rescales the full range, which for floats is 0 to 1."""
    return _array("convert", image, bits=bits)


def crop(image: Image, *, x: int = 0, y: int = 0, width: int, height: int) -> Array:
    """A copy of that part. A Bayer result carries its new phase."""
    return _array("crop", image, x=x, y=y, width=width, height=height)


def flip(image: Image, axis: Literal["x", "y"]) -> Array:
    """The axis "x" swaps left and right."""
    return _array("flip", image, axis=axis)


def resize(
    image: Image,
    width: int,
    height: int,
    *,
    filter: Literal["bilinear", "area", "nearest"] = "bilinear",
    fit: Literal["stretch", "letterbox", "corner"] = "stretch",
    fill: int = 0,
    enlarge: bool = True,
) -> Array:
    """With OpenCV's geometry."""
    size = {"width": width, "height": height}
    return _array("resize", image, **size, filter=filter, fit=fit, fill=fill, enlarge=enlarge)


def blur(
    image: Image, size: int, *, kind: Literal["gaussian", "box"] = "gaussian", sigma: float = 0
) -> Array:
    """With OpenCV's coefficients, for odd sizes up to 31."""
    return _array("blur", image, size=size, kind=kind, sigma=sigma)


def sobel(image: Image, *, norm: Literal["l1", "l2"] = "l1") -> Array:
    """The size of the 3x3 gradient."""
    return _array("sobel", image, norm=norm)


def threshold(image: Image, value: int) -> Array:
    """The maximum above the value, else 0."""
    return _array("threshold", image, value=value)


def flatfield(image: Image, *, dark: Path, flat: Path) -> Array:
    """Evens out the sensor and the light, by a dark and an evenly lit picture."""
    return _array("flatfield", image, dark=dark, flat=flat)


def defects(image: Image, map: Path) -> Array:
    """Mends the pixels where the map is not black."""
    return _array("defects", image, map=map)


def balance(image: Image, *, r: float = 1, g: float = 1, b: float = 1) -> Array:
    """Gains from 0 to 32."""
    return _array("balance", image, r=r, g=g, b=b)


def matrix(image: Image, values: Sequence[float] | Sequence[Sequence[float]]) -> Array:
    """Mixes the colours by nine factors, given by rows."""
    return _array("matrix", image, values=values)


def gamma(image: Image, value: float) -> Array:
    """The power 1 / value, so 2.2 brightens."""
    return _array("gamma", image, value=value)


def undistort(image: Image, calibration: Path) -> Array:
    """By an OpenCV or ROS calibration file."""
    return _array("undistort", image, calibration=calibration)


def map(image: Image, expr: str) -> Array:
    """Each sample through an expression in v, x and y."""
    return _array("map", image, expr=expr)


def stats(image: Image) -> ImageStats:
    """Waits for the minimum, maximum, mean, sharpness and histogram."""
    return cast(ImageStats, _run("stats", image))


def tensor(
    image: Image,
    *,
    layout: Literal["nchw", "nhwc"] = "nchw",
    type: Literal["f32", "f16"] = "f32",
    order: Literal["rgb", "bgr"] | None = None,
    scale: float | None = None,
    mean: float | Sequence[float] = 0,
    std: float | Sequence[float] = 1,
) -> Array:
    """(v * scale - mean) / std, as a batch of one. The usual scale gives 0 to 1."""
    form = {"layout": layout, "type": type, "order": order}
    return _array("tensor", image, **form, scale=scale, mean=mean, std=std)


def infer(image: Image, model: Path, *, provider: str = "auto") -> dict[str, Array]:
    """A model's raw outputs, for the image stretched to its input and scaled from 0 to 1."""
    return cast("dict[str, Array]", _run("infer", image, model=model, provider=provider))


def detect(
    image: Image,
    model: Path,
    *,
    decoder: str = "auto",
    threshold: float | None = None,
    overlap: float | None = None,
    limit: int | None = None,
    classes: int | None = None,
    provider: str = "auto",
) -> list[Box]:
    """Waits for a YuNet or YOLO model's boxes, the best first."""
    rules = {"threshold": threshold, "overlap": overlap, "limit": limit, "classes": classes}
    boxes = _run("detect", image, model=model, decoder=decoder, provider=provider, **rules)
    return cast("list[Box]", boxes)

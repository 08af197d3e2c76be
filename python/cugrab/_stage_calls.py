"""Runs one stage as a function call, and keeps its plan for the next call with the same options.

The functions here return results of their own types. The others are generated into _stages.py.
"""

import functools
import os
from typing import Any, cast

from . import _core
from ._array_options import IMAGE_OPTIONS, ArrayOption, as_files
from ._core import Array
from ._images import Image, Path
from ._lens import Calibration, stage_options
from ._pipeline import Box, ImageStats, Pipeline, as_text

_FILE_OPTIONS = {
    (stage["name"], option["name"])
    for stage in _core.stages()
    for option in stage["options"]
    if option["names_file"]
}


@functools.lru_cache(maxsize=32)
def _pipeline(
    stage: str,
    options: tuple[tuple[str, str], ...],
    arrays: tuple[tuple[str, ArrayOption], ...],
    _files: object,
) -> Pipeline:
    with as_files({name: array.take() for name, array in arrays}) as paths:
        return Pipeline(_core.Graph.of_stage(stage, {**dict(options), **paths}))


def _version(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _with_matrices(options: dict[str, object], lens: Calibration) -> dict[str, object]:
    for name, value in options.items():
        if name not in ("calibration", "border") and value is not None and as_text(value) != "no":
            raise _core.InputError(f"{name} cannot be given with a Calibration, which settles it.")
    return {"border": options["border"], **stage_options(lens)}


def run_stage(stage: str, image: Image, /, **options: object) -> Any:
    if isinstance(lens := options.get("calibration"), Calibration):
        options = _with_matrices(options, lens)
    arrays = {
        name: ArrayOption(cast(Image, value))
        for name, value in options.items()
        if (stage, name) in IMAGE_OPTIONS and not isinstance(value, str | os.PathLike | None)
    }
    given = tuple(
        (name, as_text(value))
        for name, value in options.items()
        if value is not None and name not in arrays
    )
    files = tuple(_version(text) for name, text in given if (stage, name) in _FILE_OPTIONS)
    (result,) = _pipeline(stage, given, tuple(arrays.items()), files)(image).values()
    return result


def stats(image: Image) -> ImageStats:
    """Measures the minimum, maximum, mean, sharpness and histogram, and waits for them."""
    return cast(ImageStats, run_stage("stats", image))


def infer(image: Image, model: Path, *, provider: str = "auto") -> dict[str, Array]:
    """Returns a model's raw outputs. The image is stretched to fit, and scaled from 0 to 1."""
    return cast("dict[str, Array]", run_stage("infer", image, model=model, provider=provider))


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
    """Runs a YuNet, YOLO or RT-DETR model, and returns its boxes by falling score."""
    rules = {"threshold": threshold, "overlap": overlap, "limit": limit, "classes": classes}
    boxes = run_stage("detect", image, model=model, decoder=decoder, provider=provider, **rules)
    return cast("list[Box]", boxes)

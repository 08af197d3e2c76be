"""What `cugrab info` says of a file."""

from typing import NamedTuple

from . import _core
from ._images import Path


class FileInfo(NamedTuple):
    """Describes the frames that the camera "file:PATH" plays.

    The `kind` is image, stack, folder, raw, recording or video. The size and format are the first
    frame's, and `differing_frames` have another. A raw dump states neither them nor its `frames`.
    Only videos and recordings last some `seconds`. Each warning names damage or unplayed files.
    """

    kind: str
    width: int | None
    height: int | None
    format: str | None
    frames: int | None
    differing_frames: int
    lost_frames: int
    seconds: float | None
    files: int
    bytes: int
    warnings: list[str]


class ModelInfo(NamedTuple):
    """Describes an ONNX model. The shapes are for one image.

    `batch` is None if the batch size is dynamic. The `task` and the names of the `classes` come
    from the model's metadata, if it has them.
    """

    input_shape: tuple[int, ...]
    input_count: int
    output_shapes: dict[str, tuple[int, ...]]
    has_dynamic_size: bool
    batch: int | None
    task: str | None
    classes: dict[int, str]


def describe_file(path: Path) -> FileInfo:
    """Reads every header but decodes at most one frame, so it does not find damaged pixels."""
    return FileInfo(*_core.describe_file(path))


def describe_model(path: Path) -> ModelInfo:
    """Loads a model on the CPU and runs it once, to learn its shapes."""
    return ModelInfo(*_core.describe_model(path))

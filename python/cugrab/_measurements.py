"""The values that a pipeline measures: statistics, blobs and boxes."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, overload

from . import _core


class Box(NamedTuple):
    """A detection, in the frame's pixels."""

    x1: float
    y1: float
    x2: float
    y2: float
    score: float
    class_id: int


class Blob(NamedTuple):
    """Connected non-zero pixels, with positions in the frame's pixels.

    `area` counts the pixels of the image that was searched, and `x` and `y` are the centroid. The
    box includes `x1` and `y1`, and excludes `x2` and `y2`. `angle` is the direction of the major
    axis, in degrees clockwise from the x axis.
    """

    area: int
    x: float
    y: float
    x1: float
    y1: float
    x2: float
    y2: float
    angle: float


@dataclasses.dataclass(frozen=True)
class BlobList:
    """Blobs in the order of their first pixels. You can index it, iterate over it and take `len`.

    `count` includes the blobs beyond the stage's limit, and `overflow` says that there are some.
    """

    blobs: list[Blob]
    count: int
    overflow: bool

    def __len__(self) -> int:
        return len(self.blobs)

    def __iter__(self) -> Iterator[Blob]:
        return iter(self.blobs)

    @overload
    def __getitem__(self, index: int) -> Blob: ...
    @overload
    def __getitem__(self, index: slice) -> list[Blob]: ...
    def __getitem__(self, index: int | slice) -> Blob | list[Blob]:
        return self.blobs[index]


class _StatsTuple(NamedTuple):
    minimum: int
    maximum: int
    mean: float
    sharpness: float
    histogram: list[int]


class ImageStats(_StatsTuple):
    """The histogram has 256 equal bins over the format's range.

    `channels` has the means of red, green and blue, or is None for a gray image. It is only an
    attribute, so the tuple unpacks into five values.
    """

    channels: tuple[float, ...] | None = None

    def __new__(
        cls,
        minimum: int,
        maximum: int,
        mean: float,
        sharpness: float,
        histogram: list[int],
        channels: Sequence[float] | None = None,
    ) -> "ImageStats":
        stats = super().__new__(cls, minimum, maximum, mean, sharpness, histogram)
        stats.channels = None if channels is None else tuple(channels)
        return stats


def draw_boxes(picture: _core.Array, boxes: Iterable[Box]) -> None:
    """Draws the boxes' outlines on an RGB8 image, in place."""
    _core.draw_boxes(picture, list(boxes))


def draw_blobs(picture: _core.Array, blobs: Iterable[Blob]) -> None:
    """Draws an outline around each blob's bounding box on an RGB8 image, in place."""
    _core.draw_blobs(picture, [(blob.x1, blob.y1, blob.x2, blob.y2) for blob in blobs])

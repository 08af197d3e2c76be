"""The values that a pipeline measures: statistics, blobs and boxes."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from . import _core


class KeyPoint(NamedTuple):
    """A point that a pose model has found. `score` is None if the model gives no visibility."""

    x: float
    y: float
    score: float | None = None


class OrientedBox(NamedTuple):
    """A rotated rectangle around the centre `x`, `y`.

    `angle` is the direction of the width, in degrees clockwise from the x axis. If a stage has
    stretched or warped the picture, only the four `corners` describe the box exactly.
    """

    x: float
    y: float
    width: float
    height: float
    angle: float
    corners: Sequence[Sequence[float]]


class Mask(NamedTuple):
    """An object's pixels within a region of the frame, run-length encoded.

    `runs` has the lengths of background and of the object in turn, in the region's reading order.
    """

    x: int
    y: int
    width: int
    height: int
    runs: Sequence[int]

    @property
    def area(self) -> int:
        return sum(self.runs[1::2])

    def numpy(self) -> NDArray[np.bool_]:
        """Returns an array of (height, width) that is true on the object."""
        is_object = np.arange(len(self.runs)) % 2 == 1
        return np.repeat(is_object, self.runs).reshape(self.height, self.width)


class _BoxTuple(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    score: float
    class_id: int


class Box(_BoxTuple):
    """A detection, in the frame's pixels.

    `label`, `keypoints`, `oriented`, `angle` and `mask` are None unless the model gives them. They
    are only attributes, so the tuple unpacks into six values, and compares by those values.
    """

    label: str | None = None
    keypoints: list[KeyPoint] | None = None
    oriented: OrientedBox | None = None
    mask: Mask | None = None

    def __new__(
        cls,
        x1: float,
        y1: float,
        x2: float,
        y2: float,
        score: float,
        class_id: int,
        label: str | None = None,
        keypoints: Iterable[Sequence[Any]] | None = None,
        oriented: Sequence[Any] | None = None,
        mask: Sequence[Any] | None = None,
    ) -> "Box":
        box = super().__new__(cls, x1, y1, x2, y2, score, class_id)
        box.label = label
        box.keypoints = None if keypoints is None else [KeyPoint(*point) for point in keypoints]
        box.oriented = None if oriented is None else OrientedBox(*oriented)
        box.mask = None if mask is None else Mask(*mask)
        return box

    @property
    def angle(self) -> float | None:
        return None if self.oriented is None else self.oriented.angle

    def __repr__(self) -> str:
        plain = super().__repr__()
        return plain if self.label is None else f"{plain[:-1]}, label={self.label!r})"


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
    """Draws the boxes on an RGB8 image, in place, with any labels, key points and masks."""
    whole = (box if isinstance(box, Box) else Box(*box) for box in boxes)
    _core.draw_boxes(
        picture, [(b, b.label or "", b.keypoints or [], b.oriented, b.mask) for b in whole]
    )


def draw_blobs(picture: _core.Array, blobs: Iterable[Blob]) -> None:
    """Draws an outline around each blob's bounding box on an RGB8 image, in place."""
    _core.draw_blobs(picture, [(blob.x1, blob.y1, blob.x2, blob.y2) for blob in blobs])

"""A camera made of frames that the program gets elsewhere."""

import math
import time
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import require_positive, whole_number
from ._camera import Camera
from ._frames import WAIT
from ._images import Image


class FrameFeed:
    """Turns the frames that you push, such as another maker's library gives, into a `camera`.

    Every frame has this `width`, `height` and `format`. When no buffer is free, or the camera's
    `frames` is not running, `push` does what `when_full` says. With "wait" it loses no frame, and
    raises TimeoutError after `timeout` seconds. With "lose" it returns at once, and a running
    camera counts the frame as lost. `name` is the camera's id in messages, and the other arguments
    are as for `Camera`. Any thread may push or close. Deleting the feed closes it.
    """

    def __init__(
        self,
        width: int,
        height: int,
        format: str = "Mono8",
        *,
        when_full: Literal["wait", "lose"] = "wait",
        timeout: float | None = 10,
        name: str = "feed",
        device: str = "auto",
        memory: str = "auto",
        buffers: int = 8,
    ) -> None:
        if when_full not in ("wait", "lose"):
            raise _core.InputError(f"when_full is 'wait' or 'lose', not {when_full!r}.")
        if timeout is not None and timeout != 0:
            require_positive("timeout", timeout)
        self._timeout = math.inf if timeout is None else timeout
        self._feed = _core.FrameFeed.open(
            width, height, format, when_full == "lose", self._timeout, name
        )
        example = _core.make_image("cpu", width, height, format)
        self._shape, self._dtype, self._format = example.shape, example.dtype, example.format
        self._subject = f"{width}x{height} {example.format}"
        self.camera = Camera(
            device=device, memory=memory, buffers=buffers, _opened=self._feed.camera()
        )

    def push(self, image: Image, *, id: int | None = None, time_ns: int | None = None) -> bool:
        """Copies a frame into one of the camera's buffers. Returns False if it is lost or too late.

        The array has the shape and type that `frame.numpy()` gives for the format, and any strides.
        A gap between two ids counts as lost frames. `time_ns` becomes the frame's `camera_time_ns`,
        and is by default `time.monotonic_ns()`. A closed feed takes no frame.
        """
        pixels = self._rows_of(image)
        id = None if id is None else whole_number("id", id, 64)
        time_ns = time.monotonic_ns() if time_ns is None else whole_number("time_ns", time_ns, 61)
        deadline = time.monotonic() + self._timeout
        while not self._feed.wait_until_ready(min(WAIT, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                raise TimeoutError(
                    f"camera '{self.camera.info.id}' has not taken a pushed frame within "
                    f"{self._timeout} s. Call its frames() before you push, and take and release "
                    "frames between pushes, or on another thread."
                )
        pitch = pixels.strides[0] if pixels.ndim > 1 and len(pixels) > 1 else 0
        return self._feed.push(pixels.ctypes.data, pitch, id, time_ns)

    def close(self) -> None:
        """Ends the feed for good. The camera's `frames` ends after the frames that were pushed."""
        self._feed.close()

    @property
    def is_closed(self) -> bool:
        """Whether `close` has been called."""
        return self._feed.is_closed()

    def __enter__(self) -> "FrameFeed":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "closed" if self.is_closed else "open"
        return f"<cugrab.FrameFeed {self.camera.info.id!r}, {self._subject}, {state}>"

    def _rows_of(self, image: Image) -> NDArray[Any]:
        """Returns the pixels as rows that are each contiguous, and that follow one another."""
        if isinstance(image, _core.Array) and image.format != self._format:
            raise _core.InputError(f"the feed takes {self._format}, not {image.format}.")
        pixels = np.asarray(image)
        if pixels.shape == (*self._shape, 1):
            pixels = pixels[..., 0]
        if (pixels.shape, pixels.dtype) != (self._shape, self._dtype):
            raise _core.InputError(
                f"the feed's {self._format} frames are {self._shape} of {self._dtype}, "
                f"not {pixels.shape} of {pixels.dtype}."
            )
        if (
            pixels.ndim > 1
            and pixels[0].flags.c_contiguous
            and pixels.strides[0] >= pixels[0].nbytes
        ):
            return pixels
        return np.ascontiguousarray(pixels)

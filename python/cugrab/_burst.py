"""Gathers a few frames into one NumPy array."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._stages import unpack


def _samples(frame: _core.Frame) -> NDArray[Any]:
    is_packed = frame.shape[:2] != (frame.height, frame.width)
    return (unpack(frame) if is_packed else frame).numpy()


def stack_frames(frames: Iterable[_core.Frame], count: int) -> NDArray[Any]:
    """Copies the samples of `count` frames, and gives each buffer back at once."""
    stack: NDArray[Any] = np.empty(0)
    first_kind = ""
    sequences = []
    for number, frame in enumerate(frames):
        with frame:
            kind = f"{frame.width}x{frame.height} {frame.format}"
            samples = _samples(frame)
            sequences.append(frame.sequence)
        if number == 0:
            stack, first_kind = np.empty((count, *samples.shape), samples.dtype), kind
        elif kind != first_kind:
            raise _core.InputError(
                f"frame {number} is {kind}, but the first frame was {first_kind}, so they do not "
                "fit in one array. Use frames() and frame.copy()."
            )
        stack[number] = samples
        del samples
    if (lost := sequences[-1] - sequences[0] + 1 - count) > 0:
        logging.getLogger("cugrab").warning(
            "the burst has gaps, in which %d frame(s) were lost. Lower the frame rate, or give the "
            "Camera more buffers.",
            lost,
        )
    return stack

"""Tracks beads in three dimensions. A table is a float32 array of (beads, planes, bins)."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._images import Image, Path, as_array

_FIELDS = [
    *[(axis, "f8") for axis in "xyz"],
    ("mean", "f4"),
    ("symmetry", "f4"),
    ("iterations", "u2"),
]
_AS_IN_CPP = np.dtype([*_FIELDS, ("status", "u1")], align=True)
_STATUSES = np.array(["ok", "lost", "at_edge", "not_converged", "z_out_of_range", "no_reference"])


def _pairs(beads: ArrayLike) -> list[list[float]]:
    points = np.asarray(beads, np.float64)
    if points.shape[1:] != (2,):
        raise _core.InputError(f"beads are pairs of x and y, not {points.shape}.")
    return [[x, y] for x, y in points.tolist()]


def _to_table(table: ArrayLike) -> NDArray[np.float32]:
    values = np.ascontiguousarray(table, np.float32)
    if values.ndim != 3:
        raise _core.InputError(f"a table is (beads, planes, bins), not {values.shape}.")
    return values


def _from_table(values: bytearray, shape: tuple[int, int, int]) -> NDArray[np.float32]:
    return np.frombuffer(values, np.float32).reshape(shape)


class BeadTracker:
    """Tracks the beads near the given centres, in frames like the first that it gets.

    A result is a record array with x, y, z, mean, symmetry, iterations and status for each bead.
    Without `iterations` it iterates to convergence. The mean movement of the `references` is
    subtracted. It runs on the first frame's device, unless you name `devices`.
    """

    def __init__(
        self,
        beads: ArrayLike,
        *,
        region: int = 60,
        iterations: int | None = None,
        table: ArrayLike | None = None,
        follow: bool = True,
        references: Sequence[int] = (),
        devices: Sequence[str] = (),
    ) -> None:
        if any(reference < 0 for reference in references):
            raise _core.InputError("reference beads count from 0.")
        values = None if table is None else _to_table(table)
        self._options = (_pairs(beads), region, iterations, values, follow, list(references))
        self._devices = list(devices)
        self._tracker: _core.BeadTracker | None = None

    def __repr__(self) -> str:
        return (
            f"<cugrab.BeadTracker of {len(self._options[0])} bead(s), {self.in_flight} in flight>"
        )

    def submit(self, image: Image) -> None:
        """Starts tracking. A frame is read in place, and any other image's regions are copied."""
        array = as_array(image)
        if self._tracker is None:
            devices = self._devices or [array.device]
            self._tracker = _core.BeadTracker.make(array, devices, *self._options)
        if isinstance(array, _core.Frame):
            self._tracker.submit_frame(array)
        else:
            self._tracker.submit_image(array)

    @property
    def in_flight(self) -> int:
        """The number of submitted frames whose results have not been taken yet."""
        return self._tracker.in_flight() if self._tracker else 0

    def next(self) -> "np.recarray[Any, Any]":
        """Waits for the oldest frame that was submitted."""
        if self._tracker is None:
            raise _core.InputError("the tracker has no frame in flight. Call submit() first.")
        raw = np.frombuffer(self._tracker.next(), _AS_IN_CPP)
        beads = np.empty(len(raw), [*_FIELDS, ("status", _STATUSES.dtype)])
        for name, _ in _FIELDS:
            beads[name] = raw[name]
        beads["status"] = _STATUSES[raw["status"]]
        return beads.view(np.recarray)

    def __call__(self, image: Image) -> "np.recarray[Any, Any]":
        self.submit(image)
        return self.next()


def find_beads(image: Image, *, region: int = 60) -> NDArray[np.float64]:
    """Returns the centres of the beads whose regions lie inside the image, from the top down."""
    return np.reshape(_core.find_beads(as_array(image, "cpu"), region), (-1, 2))


def read_beads(path: Path) -> NDArray[np.float64]:
    """Reads the columns x and y of a CSV file, as spreadsheets and ImageJ save it."""
    return np.array(_core.read_beads(path))


def draw_beads(picture: _core.Array, beads: ArrayLike, *, region: int = 60) -> None:
    """Outlines and numbers the beads on an RGB8 image, in place."""
    _core.draw_beads(picture, _pairs(beads), region)


def make_bead_table(
    stack: Iterable[Image], beads: ArrayLike, *, region: int = 60, frames_per_plane: int = 1
) -> NDArray[np.float32]:
    """Makes a look-up table for z from the frames of a focus stack, in their order."""
    if frames_per_plane < 1:
        raise _core.InputError("a plane has at least one frame.")
    tracker = BeadTracker(beads, region=region)
    builder = _core.BeadTableBuilder(len(_pairs(beads)), region)
    for number, image in enumerate(stack):
        array = as_array(image)
        found = tracker(array)
        builder.add(number // frames_per_plane, array, _pairs(np.c_[found["x"], found["y"]]))
    return _from_table(*builder.table())


def read_bead_table(path: Path) -> NDArray[np.float32]:
    """Reads a look-up table from a .radialzlut file."""
    return _from_table(*_core.read_bead_table(path))


def write_bead_table(path: Path, table: ArrayLike) -> None:
    """Writes a look-up table as a .radialzlut file."""
    _core.write_bead_table(path, _to_table(table))

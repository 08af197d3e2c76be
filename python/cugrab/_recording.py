"""Recordings as sequences of frames."""

import copy
import logging
import operator
import pathlib
from collections.abc import Iterator, Sequence
from typing import SupportsIndex, overload

from . import _core
from ._images import Path


class Recording(Sequence[_core.Frame]):
    """The frames in a folder that `--record` or a `Recorder` has written.

    Opening reads the index once. After that, `recording[i]` reads only that frame, into memory of
    its own for the `device`. A frame has its recorded id, times and chunks. A slice is another
    Recording, and reads nothing. A frame that fails its checksum raises InputError. Threads may
    share a recording.
    """

    def __init__(self, path: Path, *, device: str = "auto") -> None:
        self.path = pathlib.Path(path)
        self._recording: _core.Recording | None = _core.Recording.open(self.path, device)
        self._indices = range(self._recording.size())
        self._kind = self._recording.describe(0)
        for warning in self._recording.warnings():
            logging.getLogger("cugrab").warning("%s", warning)

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: SupportsIndex) -> _core.Frame: ...
    @overload
    def __getitem__(self, index: slice) -> "Recording": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "_core.Frame | Recording":
        if self._recording is None:
            raise _core.InputError(f"the recording '{self.path}' is closed. Open it again.")
        if isinstance(index, slice):
            part = copy.copy(self)
            part._indices = self._indices[index]
            if part._indices:
                part._kind = self._recording.describe(part._indices[0])
            return part
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no frame {index} among {len(self)} frames.")
        return self._recording.frame(self._indices[index])

    def __iter__(self) -> Iterator[_core.Frame]:
        return (self[index] for index in range(len(self)))

    def close(self) -> None:
        """Lets go of the files. Frames and slices that you hold stay valid."""
        self._recording = None

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        frames = f"{len(self)} frame{'' if len(self) == 1 else 's'} of {self._kind}"
        return f"<cugrab.Recording {str(self.path)!r}, {frames if self._recording else 'closed'}>"

"""Raw frames with their metadata, which Recording reads and Camera("file:FOLDER") replays."""

import logging
from typing import Generic, NamedTuple, TypeVar

from . import _core
from ._arguments import require_positive
from ._camera import Camera
from ._images import Path

_Kind = TypeVar("_Kind", _core.Recorder, _core.RingRecorder)


class RecorderCounts(NamedTuple):
    """Frames added = recorded + dropped + waiting."""

    recorded: int
    dropped: int
    waiting: int


class _Intake(Generic[_Kind]):
    _recorder: _Kind
    _subject: str

    def add(self, frame: _core.Frame) -> bool:
        """Queues the frame. Returns False if a full queue made it drop a live camera's frame."""
        is_taken = self._recorder.add(frame)
        for warning in self._recorder.take_warnings():
            logging.getLogger("cugrab").warning("%s", warning)
        return is_taken

    @property
    def counts(self) -> RecorderCounts:
        return RecorderCounts(*self._recorder.counts())

    def __repr__(self) -> str:
        recorded, dropped, _ = self.counts
        counts = f"{recorded} recorded, {dropped} dropped"
        return f"<cugrab.{type(self).__name__} {self._subject}, {counts}>"


class Recorder(_Intake[_core.Recorder]):
    """Writes frames to a folder on a thread of its own.

    Each of the `queue_frames` that may wait keeps one of the camera's buffers.
    """

    def __init__(
        self, camera: Camera, folder: Path, *, queue_frames: int = 4, overwrite: bool = False
    ) -> None:
        require_positive("queue_frames", queue_frames)
        self._recorder = _core.Recorder.open(camera._open(), folder, queue_frames, overwrite)
        self._subject = repr(str(folder))

    def close(self) -> None:
        """Returns when everything is on the disk. Raises FileError if a write has failed."""
        self._recorder.close()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class RingRecorder(_Intake[_core.RingRecorder]):
    """Keeps the last `seconds` of frames, in at most `max_bytes` of its own memory."""

    def __init__(
        self, camera: Camera, seconds: float, *, max_bytes: int = 1 << 30, queue_frames: int = 4
    ) -> None:
        for name, value in [("seconds", seconds), ("max_bytes", max_bytes)]:
            require_positive(name, value)
        require_positive("queue_frames", queue_frames)
        self._recorder = _core.RingRecorder.open(camera._open(), seconds, max_bytes, queue_frames)
        self._subject = f"of {seconds} s"

    def save(self, folder: Path) -> int:
        """Writes the frames that it has now, and returns their number."""
        return self._recorder.save(folder)

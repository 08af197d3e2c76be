"""The frames of a streaming camera, with its counts and events."""

import gc
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from . import _core

# Python handles Ctrl-C, and gets the camera's events, between waits of this many seconds.
WAIT = 0.05
# After this many seconds with every buffer held, and the event that says so, none will come back.
_PATIENCE = 0.5
_KEEP_COPIES = (
    "the program holds every buffer of the camera, so no further frame can come. Keep copies, as "
    "in frame.copy(), or give the Camera more buffers."
)


class CameraEvent(NamedTuple):
    """An event's kind is disconnected, reconnected, starved, incomplete or warning."""

    kind: str
    message: str


class FrameCounts(NamedTuple):
    """Frames sent = delivered + lost + incomplete + skipped + waiting."""

    sent: int = 0
    delivered: int = 0
    lost: int = 0
    incomplete: int = 0
    skipped: int = 0
    waiting: int = 0
    reconnects: int = 0


def _log(event: CameraEvent) -> None:
    logging.getLogger("cugrab").warning("%s", event.message)


class Frames(Iterator[_core.Frame]):
    """A streaming camera. It stops at its limit, or when this object is closed or deleted."""

    def __init__(
        self,
        acquisition: _core.Acquisition,
        timeout: float,
        on_event: Callable[[CameraEvent], object],
        *,
        _is_endless: bool = False,
        _is_live: bool = True,
    ) -> None:
        self._acquisition = acquisition
        self._timeout = timeout
        self._on_event = on_event
        self._could_hang = _is_endless and timeout == math.inf
        self._owes_warning = not _is_live  # A live camera's acquisition reports a full pool itself.
        self._was_interrupted = False

    def __next__(self) -> _core.Frame:
        self._was_interrupted = False
        try:
            return self._wait()
        except (StopIteration, _core.Error):
            self.close()
            self._tell_events()
            raise
        except BaseException:
            self._was_interrupted = True
            raise

    def _wait(self) -> _core.Frame:
        start = time.monotonic()
        left = self._timeout
        while True:
            self._tell_events()
            frame = self._acquisition.wait_for(min(left, WAIT))
            if frame is not None:
                return frame
            waited = time.monotonic() - start
            left = self._timeout - waited
            is_stuck = self._acquisition.holds_every_buffer()
            if left <= 0:
                cause = f" The cause is that {_KEEP_COPIES}" if is_stuck else ""
                raise TimeoutError(f"no frame came within {self._timeout} s.{cause}")
            if is_stuck and waited > _PATIENCE:
                self._report_full_pool()

    def _tell_events(self) -> None:
        for fields in self._acquisition.take_events():
            self._on_event(CameraEvent(*fields))

    def _report_full_pool(self) -> None:
        if self._could_hang and threading.active_count() == 1:
            gc.collect()
            if self._acquisition.holds_every_buffer():
                raise _core.InputError(_KEEP_COPIES)
        elif self._owes_warning:
            self._owes_warning = False
            self._on_event(CameraEvent("starved", _KEEP_COPIES))

    def close(self) -> None:
        """Stops the camera, from any thread. Frames that you hold stay valid."""
        self._acquisition.close()

    __del__ = close

    def __repr__(self) -> str:
        state = "stopped" if self._acquisition.is_closed() else "streaming"
        counts = FrameCounts(*self._acquisition.counts())
        return f"<cugrab.Frames, {state}, {counts.delivered} delivered, {counts.lost} lost>"

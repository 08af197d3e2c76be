"""The frames of a streaming camera, with its counts and events."""

import gc
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from . import _core

# Python handles Ctrl-C, and gets the camera's events, between waits of this many seconds.
WAIT = 0.05
# After this many seconds with every buffer held, and the event that says so, none will come back.
_PATIENCE = 0.5
KEEP_COPIES = (
    "the program holds every buffer of the camera, so no further frame can come. Keep copies, as "
    "in frame.copy(), or give the Camera more buffers."
)
_Result = TypeVar("_Result")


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


class CameraStream:
    """A running acquisition, and how to wait for it. `Frames` has one and `MatchedSets` several."""

    def __init__(
        self,
        acquisition: _core.Acquisition,
        timeout: float,
        on_event: Callable[[CameraEvent], object],
        *,
        is_endless: bool,
        is_live: bool,
    ) -> None:
        self.acquisition = acquisition
        self.timeout = timeout
        self.on_event = on_event
        self.is_endless = is_endless
        self.was_interrupted = False
        self._owes_warning = not is_live  # A live camera's acquisition reports a full pool itself.

    def wait_for_frame(self) -> _core.Frame:
        start = time.monotonic()
        left = self.timeout
        while True:
            self.tell_events()
            frame = self.acquisition.wait_for(min(left, WAIT))
            if frame is not None:
                return frame
            waited = time.monotonic() - start
            left = self.timeout - waited
            is_stuck = self.acquisition.holds_every_buffer()
            if left <= 0:
                cause = f" The cause is that {KEEP_COPIES}" if is_stuck else ""
                raise TimeoutError(f"no frame came within {self.timeout} s.{cause}")
            if is_stuck:
                self.report_full_pool(waited)

    def tell_events(self) -> None:
        for fields in self.acquisition.take_events():
            self.on_event(CameraEvent(*fields))

    def report_full_pool(self, waited: float) -> None:
        """Raises InputError if the wait could never end, and otherwise warns once."""
        if waited <= _PATIENCE:
            return
        if self.is_endless and self.timeout == math.inf and threading.active_count() == 1:
            gc.collect()
            if self.acquisition.holds_every_buffer():
                raise _core.InputError(KEEP_COPIES)
        elif self._owes_warning:
            self._owes_warning = False
            self.on_event(CameraEvent("starved", KEEP_COPIES))

    def close(self) -> None:
        self.acquisition.close()

    __del__ = close


def wait_on(streams: Sequence[CameraStream], wait: Callable[[], _Result]) -> _Result:
    """Returns what `wait` does. The streams close at their end or failure, but survive Ctrl-C."""
    for stream in streams:
        stream.was_interrupted = False
    try:
        return wait()
    except (StopIteration, _core.Error):
        for stream in streams:
            stream.close()
        for stream in streams:
            stream.tell_events()
        raise
    except BaseException:
        for stream in streams:
            stream.was_interrupted = True
        raise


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
        self._stream = CameraStream(
            acquisition, timeout, on_event, is_endless=_is_endless, is_live=_is_live
        )

    def __next__(self) -> _core.Frame:
        return wait_on((self._stream,), self._stream.wait_for_frame)

    def close(self) -> None:
        """Stops the camera, from any thread. Frames that you hold stay valid."""
        self._stream.close()

    def __repr__(self) -> str:
        state = "stopped" if self._stream.acquisition.is_closed() else "streaming"
        counts = FrameCounts(*self._stream.acquisition.counts())
        return f"<cugrab.Frames, {state}, {counts.delivered} delivered, {counts.lost} lost>"

"""Frames from several cameras, in sets that show the same moment."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import Literal

from . import _core
from ._arguments import require_positive
from ._camera import Camera
from ._feed import FrameFeed
from ._frames import KEEP_COPIES, WAIT, CameraEvent, CameraStream, _log, wait_on
from ._sync import share_a_clock

_NO_PARTNERS = (
    "frames come, but none match. Give the cameras a common trigger, or raise the tolerance."
)
_FRAMES_BEFORE_WARNING = 20


class MatchedSets(Iterator[tuple[_core.Frame, ...]]):
    """Yields a frame from each camera, until a limit, or until this object is closed or deleted."""

    def __init__(
        self,
        cameras: list[Camera],
        streams: list[CameraStream],
        matcher: _core.Matcher,
        count: int | None,
        on_frame: Callable[[int, _core.Frame], object] | None,
    ) -> None:
        self._cameras = cameras
        self._streams = streams
        self._matcher = matcher
        self._left = math.inf if count is None else count
        self._on_frame = on_frame
        self._unmatched = (0,) * len(cameras)
        self._owes_warning = True
        self._turn = threading.Lock()

    @property
    def unmatched(self) -> tuple[int, ...]:
        """For each camera, the number of frames that were taken and found no partner."""
        return self._unmatched

    def trigger(self) -> None:
        """Fires every camera's software trigger."""
        for camera in self._cameras:
            camera.trigger()

    def __next__(self) -> tuple[_core.Frame, ...]:
        if not self._turn.acquire(blocking=False):
            raise _core.InputError("another call is waiting for a set. Take one set at a time.")
        try:
            return wait_on(self._streams, self._wait)
        finally:
            self._turn.release()

    def _wait(self) -> tuple[_core.Frame, ...]:
        start = time.monotonic()
        left = timeout = self._streams[0].timeout
        unmatched_before = self._unmatched
        while self._left > 0:
            for stream in self._streams:
                stream.tell_events()
            try:
                frames = self._matcher.wait_for(min(left, WAIT), self._on_frame)
            finally:
                self._unmatched = tuple(self._matcher.unmatched())
            if frames is not None:
                self._owes_warning = False
                self._left -= 1
                if self._left <= 0:
                    self.close()
                return tuple(frames)
            waited = time.monotonic() - start
            left = timeout - waited
            stuck = [each for each in self._streams if each.acquisition.holds_every_buffer()]
            if left <= 0:
                cause = _NO_PARTNERS if self._unmatched != unmatched_before else ""
                cause = KEEP_COPIES if stuck else cause
                because = f" The cause is that {cause}" if cause else ""
                raise TimeoutError(f"no set came within {timeout} s.{because}")
            if stuck:
                stuck[0].report_full_pool(waited)
            if self._owes_warning and min(self._unmatched) > _FRAMES_BEFORE_WARNING:
                self._owes_warning = False
                self._streams[0].on_event(CameraEvent("warning", _NO_PARTNERS))
        raise StopIteration

    def close(self) -> None:
        """Stops the cameras, from any thread. Frames that you hold stay valid."""
        for stream in self._streams:
            stream.close()

    def __enter__(self) -> "MatchedSets":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        names = ", ".join(repr(camera.info.id) for camera in self._cameras)
        return f"<cugrab.MatchedSets of {names}, unmatched {self._unmatched}>"


def matched(
    *cameras: Camera | FrameFeed,
    by: Literal["time", "count"] = "time",
    count: int | None = None,
    seconds: float | None = None,
    timeout: float | None = None,
    tolerance: float = 0.005,
    synchronized_clocks: bool | None = None,
    reconnect: bool = True,
    on_event: Callable[[CameraEvent], object] = _log,
    on_frame: Callable[[int, _core.Frame], object] | None = None,
    receiver: Literal["auto", "direct", "aravis"] = "auto",
) -> MatchedSets:
    """Starts the cameras together, and yields tuples of frames that show the same moment.

    By "time", a set's frames were taken within `tolerance` seconds of each other. With
    `synchronized_clocks` their timestamps are compared directly, which is the default for cameras
    that `synchronize_clocks` has locked together. By "count", each frame is the Nth of its camera,
    and lost frames still count. Recordings are matched by their recorded times. Folders, videos
    and pipes can be matched only by count.

    A frame without a partner is released, and counted in `unmatched`. `on_frame(index, frame)` sees
    every frame, matched or not, so it is the place to record. `count` counts sets, and the other
    arguments are as for `Camera.frames`.
    """
    members = [each.camera if isinstance(each, FrameFeed) else each for each in cameras]
    for member in members:
        if not isinstance(member, Camera):
            raise TypeError(f"matched takes cameras or feeds, not {type(member).__name__}.")
    if len(set(members)) < max(len(members), 2):
        raise _core.InputError("matched takes two or more cameras, each once.")
    if by not in ("time", "count"):
        raise _core.InputError(f"frames are matched by 'time' or 'count', not {by!r}.")
    for name, value in [("count", count), ("tolerance", tolerance)]:
        if value is not None and value != 0:
            require_positive(name, value)
    if synchronized_clocks is None:
        synchronized_clocks = share_a_clock(members)

    streams: list[CameraStream] = []
    try:
        for member in members:
            stream = member.frames(
                # Files loop only under a limit, so they get a limit that is never reached.
                seconds=math.inf if seconds is None and count is not None else seconds,
                timeout=timeout,
                reconnect=reconnect,
                on_event=on_event,
                receiver=receiver,
                _start_later=True,
            )._stream
            stream.is_endless = seconds is None
            streams.append(stream)
        acquisitions = [stream.acquisition for stream in streams]
        matcher = _core.Matcher(acquisitions, by == "count", tolerance, bool(synchronized_clocks))
    except BaseException:
        for stream in streams:
            stream.close()
        raise
    return MatchedSets(members, streams, matcher, count, on_frame)

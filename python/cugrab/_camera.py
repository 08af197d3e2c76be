"""Cameras, and the frames that they stream."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from . import _core
from ._features import Features, SettingProblem
from ._images import Path

# Python handles Ctrl-C, and gets the camera's events, between waits of this many seconds.
_WAIT = 0.05


class CameraInfo(NamedTuple):
    """A camera as it was when it was listed or opened."""

    id: str
    vendor: str
    model: str
    serial: str
    transport: str
    address: str
    link_speed_mbps: int
    problem: str


class CameraEvent(NamedTuple):
    """Its kind is disconnected, reconnected, starved, incomplete or warning."""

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


def list_cameras(transport: Literal["", "gige", "usb3"] = "") -> list[CameraInfo]:
    """The cameras on USB and on every network. The search of the networks takes about a second."""
    return [CameraInfo(*fields) for fields in _core.list_cameras(transport)]


def reset_camera(name: str = "") -> None:
    """Restarts a camera that this program has not opened, named as for `Camera`."""
    _core.reset_camera(name)


def _log(event: CameraEvent) -> None:
    logging.getLogger("cugrab").warning("%s", event.message)


class Frames(Iterator[_core.Frame]):
    """A streaming camera. It stops at its limit, or when this is closed or gone."""

    def __init__(
        self,
        acquisition: _core.Acquisition,
        timeout: float,
        on_event: Callable[[CameraEvent], object],
    ) -> None:
        self._acquisition = acquisition
        self._timeout = timeout
        self._on_event = on_event

    def __next__(self) -> _core.Frame:
        deadline = time.monotonic() + self._timeout
        left = self._timeout
        while True:
            for fields in self._acquisition.take_events():
                self._on_event(CameraEvent(*fields))
            try:
                frame = self._acquisition.wait_for(min(left, _WAIT))
            except (StopIteration, _core.Error):
                self.close()
                raise
            if frame is not None:
                return frame
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError(f"no frame came within {self._timeout} s.")

    def close(self) -> None:
        """Stops the camera, from any thread. Frames that you hold stay valid."""
        self._acquisition.close()

    __del__ = close


class Camera:
    """A GenICam camera under this program's control, until it is closed.

    `name` is a serial number, a name or an IP address; "sim" or "sim-gige" for a simulator; or
    "file:PATH". Without one, it is the only camera connected. Its frames go into `buffers` buffers
    of that kind of `memory`, for the `device` "auto", "cpu", "cuda" or "cuda:N".
    """

    def __init__(
        self, name: str = "", *, device: str = "auto", memory: str = "auto", buffers: int = 8
    ) -> None:
        require_positive("buffers", buffers)
        self.device = _core.device_id(device)
        self._memory = memory
        self._buffers = buffers
        self._acquisition: _core.Acquisition | None = None
        self._camera: _core.Camera | None = _core.Camera.open(name)
        self.info = CameraInfo(*self._camera.info())

    @property
    def features(self) -> Features:
        """As in `camera.features["ExposureTime"] = 2000`."""
        return Features(self._open)

    @property
    def counts(self) -> FrameCounts:
        """Of the present or the last call of `frames`."""
        return FrameCounts(*self._acquisition.counts()) if self._acquisition else FrameCounts()

    def frames(
        self,
        count: int | None = None,
        *,
        seconds: float | None = None,
        timeout: float | None = None,
        queue: Literal["ordered", "latest"] = "ordered",
        reconnect: bool = True,
        on_event: Callable[[CameraEvent], object] = _log,
    ) -> Frames:
        """Starts the camera at once, for `count` frames or so many `seconds`, or without an end.

        A wait of more than `timeout` seconds raises TimeoutError, after which you may ask again.
        With the queue "latest", a newer frame replaces one that is waiting. `on_event` runs on the
        thread that asks for frames, and by default logs a warning.
        """
        for name, value in [("count", count), ("seconds", seconds), ("timeout", timeout)]:
            if value is not None and value != 0:
                require_positive(name, value)
        if queue not in ("ordered", "latest"):
            raise _core.InputError(f"the queue is 'ordered' or 'latest', not {queue!r}.")
        self._acquisition = self._open().start(
            self.device, self._memory, self._buffers, count, seconds, queue == "latest", reconnect
        )
        return Frames(self._acquisition, math.inf if timeout is None else timeout, on_event)

    def execute(self, command: str) -> None:
        """Runs a command feature."""
        self._open().execute(command)

    def set_trigger(self, source: str) -> None:
        """Makes each frame wait for "Software", or an input such as "Line1". "Off" ends that."""
        self._open().set_trigger(source)

    def trigger(self) -> None:
        """Fires the software trigger."""
        self.execute("TriggerSoftware")

    def load(self, path: Path, *, lenient: bool = False) -> list[SettingProblem]:
        """Applies a whole .pfs file or none of it. A lenient load returns the lines passed over."""
        return [SettingProblem(*fields) for fields in self._open().load(path, lenient)]

    def save(self, path: Path) -> None:
        """Writes every setting to a .pfs file."""
        self._open().save(path)

    def close(self) -> None:
        """Stops the camera and lets go of it. Frames and tensors that you hold stay valid."""
        if self._acquisition:
            self._acquisition.close()
        self._camera = None

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> _core.Camera:
        if self._camera is None:
            raise _core.InputError(f"the camera '{self.info.id}' is closed. Open it again.")
        return self._camera


def require_positive(name: str, value: float) -> None:
    if not value > 0:
        raise _core.InputError(f"{name} cannot be {value}. Give a positive number.")

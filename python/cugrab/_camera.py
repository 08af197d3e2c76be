"""Finding, opening and controlling cameras."""

import contextlib
import logging
import math
import operator
import time
import weakref
from collections.abc import Callable, Generator
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from . import _core
from ._arguments import require_positive
from ._burst import stack_frames
from ._features import Features, SettingProblem
from ._frames import CameraEvent, CameraStream, FrameCounts, Frames, _log
from ._images import Path

_RECEIVERS = ("auto", "direct", "aravis")  # The order is that of ReceiverKind in C++.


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


class PacketCounts(NamedTuple):
    """Counts the packets of a GigE Vision stream that the direct receiver takes.

    Incomplete frames lacked the missing packets. This machine's socket dropped the overflowed
    packets. Rejected packets were malformed or foreign, and unused packets were duplicates or late.
    """

    received: int = 0
    resent: int = 0
    missing: int = 0
    overflowed: int = 0
    rejected: int = 0
    unused: int = 0


def list_cameras(transport: Literal["", "gige", "usb3", "gentl", "v4l2"] = "") -> list[CameraInfo]:
    """Lists the cameras of every kind, or of one. Searching networks takes about a second."""
    return [CameraInfo(*fields) for fields in _core.list_cameras(transport)]


def reset_camera(name: str = "") -> None:
    """Restarts a camera that this program has not opened, named as for `Camera`."""
    _core.reset_camera(name)


def _open_within(name: str, wait: float) -> _core.Camera:
    if wait != 0:
        require_positive("wait", wait)
    has_waited = False

    def on_absent(cause: str) -> None:
        nonlocal has_waited
        if not has_waited:
            logging.getLogger("cugrab").warning("waiting up to %g s: %s", wait, cause)
        has_waited = True

    return _core.Camera.open(name, wait, on_absent)


class Camera:
    """A GenICam camera under this program's control, until it is closed.

    `name` is a serial number, a name or an IP address; "sim" or "sim-gige" for a simulator;
    "gentl:NAME"; "/dev/videoN"; "file:PATH", also for a video; "rtsp://..."; or "gst:TEXT" for a
    GStreamer pipeline. Without one, it is the only camera connected. Its frames go into `buffers`
    buffers of that kind of `memory`, for the `device` "auto", "cpu", "cuda" or "cuda:N". A camera
    that is absent or in use is tried again for up to `wait` seconds.
    """

    def __init__(
        self,
        name: str = "",
        *,
        device: str = "auto",
        memory: str = "auto",
        buffers: int = 8,
        wait: float = 0,
        _opened: _core.Camera | None = None,
    ) -> None:
        require_positive("buffers", buffers)
        self.device = _core.device_id(device)
        self._memory = memory
        self._buffers = buffers
        self._acquisition: _core.Acquisition | None = None
        self._stream: Callable[[], CameraStream | None] = lambda: None
        self._camera: _core.Camera | None = _opened or _open_within(name, wait)
        self._is_live = self._camera.is_live()
        self._clock: object = None  # Cameras that were synchronized together share this object.
        self.info = CameraInfo(*self._camera.info())

    def __setattr__(self, name: str, value: object) -> None:
        camera = self.__dict__.get("_camera")
        if camera and not hasattr(self, name) and name[:1].isupper() and camera.has_feature(name):
            raise AttributeError(f"{name} is a feature. Write: camera.features.{name} = {value!r}")
        super().__setattr__(name, value)

    @property
    def features(self) -> Features:
        """The camera's features, as in `camera.features.ExposureTime = 2000`."""
        return Features(self._open)

    @property
    def counts(self) -> FrameCounts:
        """The frame counts of the current or the last call of `frames`."""
        return FrameCounts(*self._acquisition.counts()) if self._acquisition else FrameCounts()

    @property
    def uncounted_gaps(self) -> int:
        """How often the latest call of `frames` may have lost frames without counting them."""
        return self._acquisition.uncounted_gaps() if self._acquisition else 0

    @property
    def receiver(self) -> str | None:
        """Who receives for the latest call of `frames`: "direct", "aravis", or None for a file."""
        return self._acquisition.receiver() if self._acquisition else None

    @property
    def capture_method(self) -> str | None:
        """How a V4L2 camera's frames get into the pool, such as "user-pointers", or None."""
        return self._acquisition.capture_method() if self._acquisition else None

    @property
    def packet_counts(self) -> PacketCounts:
        """The packet counts of the current or the last call of `frames`."""
        if not self._acquisition:
            return PacketCounts()
        return PacketCounts(*self._acquisition.packet_counts())

    def frames(
        self,
        count: int | None = None,
        *,
        seconds: float | None = None,
        timeout: float | None = None,
        queue: Literal["ordered", "latest"] = "ordered",
        reconnect: bool = True,
        on_event: Callable[[CameraEvent], object] = _log,
        receiver: Literal["auto", "direct", "aravis"] = "auto",
        _start_later: bool = False,
    ) -> Frames:
        """Starts the camera at once, for `count` frames or so many `seconds`, or without an end.

        A wait of more than `timeout` seconds raises TimeoutError, after which you may ask again.
        With the queue "latest", a newer frame replaces one that is waiting. `on_event` runs on the
        thread that asks for frames, and by default logs a warning. If you hold every buffer and no
        other thread could release one, a wait without a limit raises InputError. `receiver`
        chooses who receives a GigE Vision camera's packets.
        """
        for name, value in [("count", count), ("seconds", seconds), ("timeout", timeout)]:
            if value is not None and value != 0:
                require_positive(name, value)
        if queue not in ("ordered", "latest"):
            raise _core.InputError(f"the queue is 'ordered' or 'latest', not {queue!r}.")
        if receiver not in _RECEIVERS:
            raise _core.InputError(f"the receiver is one of {_RECEIVERS}, not {receiver!r}.")
        # At a prompt, the traceback of a timeout or of Ctrl-C keeps the last iterator alive.
        if (earlier := self._stream()) and earlier.was_interrupted:
            earlier.close()
        self._acquisition = self._open().start(
            self.device,
            self._memory,
            self._buffers,
            count,
            seconds,
            queue == "latest",
            reconnect,
            _RECEIVERS.index(receiver),
            _start_later,
        )
        frames = Frames(
            self._acquisition,
            math.inf if timeout is None else timeout,
            on_event,
            _is_endless=seconds is None,
            _is_live=self._is_live,
        )
        self._stream = weakref.ref(frames._stream)
        return frames

    def snap(self, *, timeout: float | None = 10) -> _core.Frame:
        """Starts the camera, returns one frame that is yours to keep, and stops the camera.

        The frame has the camera's own pixel format. A camera that waits for the software trigger
        is fired. A wait of more than `timeout` seconds raises TimeoutError.
        """
        (frame,) = self._take(1, timeout)
        return frame.copy()

    def burst(self, count: int, *, timeout: float | None = 10) -> NDArray[Any]:
        """Returns `count` frames as one array of (count, height, width), with channels if any.

        Packed samples are unpacked. If frames were lost in between, a warning is logged. The
        trigger and `timeout`, which is for each frame, are as for `snap`.
        """
        require_positive("count", operator.index(count))
        with contextlib.closing(self._take(count, timeout)) as frames:
            return stack_frames(frames, count)

    def stop(self) -> None:
        """Ends `frames`, from any thread. The camera stays open, and held frames stay valid."""
        if self._acquisition:
            self._acquisition.close()

    def _take(self, count: int, timeout: float | None) -> Generator[_core.Frame, None, None]:
        """Yields exactly `count` frames from a run of its own."""
        earlier = self._stream()
        if earlier and self._is_streaming() and not earlier.was_interrupted:
            raise _core.InputError(
                f"camera '{self.info.id}' is streaming. Take a frame from its frames(), or call "
                "stop() first."
            )
        source = self.features.get("TriggerSource") if self.is_triggered else None
        with contextlib.closing(self.frames(count, timeout=timeout)) as frames:
            for number in range(count):
                if source == "Software":
                    self._trigger_when_ready()
                try:
                    yield next(frames)
                except StopIteration:
                    raise _core.CameraError(
                        f"camera '{self.info.id}' ended after {number} of {count} frame(s)."
                    ) from None
                except TimeoutError as error:
                    if source in (None, "Software"):
                        raise
                    advice = f"The camera waits for {source}, which set_trigger('Off') ends."
                    raise TimeoutError(f"{error} {advice}") from None

    def _trigger_when_ready(self) -> None:
        """Some cameras refuse a trigger for a moment after they start, or after a frame."""
        deadline = time.monotonic() + 1
        while time.monotonic() < deadline:
            with contextlib.suppress(_core.InputError):
                return self.trigger()
            time.sleep(0.005)
        return self.trigger()

    def _is_streaming(self) -> bool:
        return self._acquisition is not None and not self._acquisition.is_closed()

    def execute(self, command: str) -> None:
        """Runs a command feature."""
        self._open().execute(command)

    def set_trigger(self, source: str) -> None:
        """Makes each frame wait for "Software", or an input such as "Line1". "Off" ends that."""
        self._open().set_trigger(source)

    @property
    def is_triggered(self) -> bool:
        """Returns whether frames wait for a trigger, under any value of TriggerSelector."""
        return self._open().is_triggered()

    def trigger(self) -> None:
        """Fires the software trigger."""
        self.execute("TriggerSoftware")

    def set_output(self, output: str, is_on: bool) -> None:
        """Turns an output such as "UserOutput1" on or off, and waits for the camera's answer."""
        self._open().set_output(output, bool(is_on))

    def load(self, path: Path, *, lenient: bool = False) -> list[SettingProblem]:
        """Applies a whole .pfs file or none of it. A lenient load returns the lines passed over."""
        return [SettingProblem(*fields) for fields in self._open().load(path, lenient)]

    def save(self, path: Path) -> None:
        """Writes every setting to a .pfs file."""
        self._open().save(path)

    def close(self) -> None:
        """Stops the camera and lets go of it. Frames and tensors that you hold stay valid."""
        self.stop()
        self._camera = None

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        model = " ".join(filter(None, (self.info.vendor, self.info.model)))
        state = (
            "closed" if self._camera is None else "streaming" if self._is_streaming() else "open"
        )
        return f"<cugrab.Camera {self.info.id!r}, {model}, for {self.device}, {state}>"

    def _open(self) -> _core.Camera:
        if self._camera is None:
            raise _core.InputError(f"the camera '{self.info.id}' is closed. Open it again.")
        return self._camera

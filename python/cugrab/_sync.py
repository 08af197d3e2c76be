"""Common triggers and clocks for several cameras, and the events that cameras send."""

import math
import operator
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from . import _core
from ._action_pacer import ActionPacer
from ._camera import Camera
from ._frames import WAIT


class PtpState(NamedTuple):
    """A camera's role, such as "Slave", and how far its clock is ahead of its master's."""

    status: str
    is_locked: bool
    offset_ns: int | None


class ActionKeys(NamedTuple):
    """A camera obeys an action if both keys equal its own, and the masks share a bit."""

    device_key: int
    group_key: int = 1
    group_mask: int = 1


class CameraNotification(NamedTuple):
    """A GenICam event that a camera has sent. Its time and frame id compare with a frame's."""

    name: str
    id: int
    camera_time_ns: int
    frame_id: int
    data: bytes


def _seconds(timeout: float) -> float:
    if not timeout >= 0:
        raise _core.InputError(f"timeout cannot be {timeout}. Give a number of seconds.")
    return timeout


def _unsigned(name: str, value: int, bits: int) -> int:
    if not 0 <= operator.index(value) < 1 << bits:
        raise _core.InputError(f"{name} cannot be {value}. It has {bits} bits and no sign.")
    return operator.index(value)


def _words(keys: Sequence[int]) -> list[int]:
    return [_unsigned(name, key, 32) for name, key in ActionKeys(*keys)._asdict().items()]


def ptp_state(camera: Camera) -> PtpState:
    """Reads a camera's PTP state, under whichever names its maker uses."""
    return PtpState(*_core.ptp_state(camera._open()))


def synchronize_clocks(
    cameras: Iterable[Camera],
    *,
    timeout: float = 60,
    on_progress: Callable[[list[PtpState]], object] | None = None,
) -> None:
    """Enables PTP, and waits until all the cameras are locked and their clocks agree.

    `on_progress` gets their states ten times a second. After `timeout` seconds, CameraError says
    what each camera is doing. Call this before the cameras stream.
    """

    def tell(states: list[tuple[str, bool, int | None]]) -> None:
        if on_progress:
            on_progress([PtpState(*fields) for fields in states])

    members = list(cameras)
    _core.synchronize_clocks([camera._open() for camera in members], _seconds(timeout), tell)
    clock = object()
    for camera in members:
        camera._clock = clock


def share_a_clock(cameras: Sequence[Camera]) -> bool:
    """Tells whether one call of `synchronize_clocks` locked the cameras, and they still are."""
    clocks = {camera._clock for camera in cameras}
    if len(clocks) != 1 or None in clocks:
        return False
    return all(ptp_state(camera).is_locked for camera in cameras)


def send_action(
    address: str, keys: Sequence[int], *, ticks: int | None = None, timeout: float = 0.1
) -> dict[str, str]:
    """Sends one action command to an IPv4 address, for cameras that another program has set up.

    The address may be a broadcast address. `ticks` schedules the action on the cameras' clock.
    Returns the status of each camera that answers within `timeout` seconds, by its address.
    """
    count = None if ticks is None else _unsigned("ticks", ticks, 64)
    return dict(_core.send_action(address, _words(keys), count, _seconds(timeout)))


class ActionTrigger:
    """Makes GigE Vision cameras wait for an action command, and fires them all with one.

    Without `keys`, the device key is random. Firing waits up to `timeout` seconds for the
    acknowledgements. The trigger keeps its cameras open until it is closed.
    """

    def __init__(
        self, cameras: Iterable[Camera], *, keys: Sequence[int] | None = None, timeout: float = 0.1
    ) -> None:
        self._cameras = list(cameras)
        self._lock = threading.Lock()
        self._pacer: ActionPacer | None = None
        self._trigger: _core.ActionTrigger | None = _core.ActionTrigger.open(
            [camera._open() for camera in self._cameras],
            None if keys is None else _words(keys),
            _seconds(timeout),
        )
        self.keys = ActionKeys(*self._trigger.keys())

    def fire(self) -> list[str]:
        """Fires now, and returns each camera's acknowledgement.

        That is "accepted", "late", "no_clock", "queue_full", "failed" or "no_answer".
        """
        with self._lock:
            return self._open().fire(None)

    def fire_at(self, camera_time_ns: int) -> list[str]:
        """Has the cameras fire at that time of their common clock, and returns as `fire` does."""
        with self._lock:
            return self._open().fire(_unsigned("camera_time_ns", camera_time_ns, 63))

    def camera_time_ns(self) -> int:
        """Estimates what the cameras' clock shows now. It needs `synchronize_clocks`."""
        with self._lock:
            return self._open().camera_time_ns()

    def start(self, rate_hz: float) -> None:
        """Fires `rate_hz` times a second on a thread of its own, until `stop` or `close`.

        After `synchronize_clocks`, the actions are scheduled on the cameras' clock, and so are
        evenly spaced. A camera that does not accept its actions gets a warning in the log.
        """
        if not 0.001 <= rate_hz <= 10_000:
            raise _core.InputError(f"rate_hz cannot be {rate_hz}. It lies between 0.001 and 10000.")
        self._open()
        self.stop()
        names = [camera.info.id for camera in self._cameras]
        self._pacer = ActionPacer(self, names, rate_hz, share_a_clock(self._cameras))

    def stop(self) -> None:
        """Ends what `start` began, and raises the error if one has ended the firing early."""
        pacer, self._pacer = self._pacer, None
        if pacer:
            pacer.stop()

    def close(self) -> None:
        """Stops firing, and lets go of the cameras, which go on waiting for actions."""
        try:
            self.stop()
        finally:
            self._trigger = None
            self._cameras = []

    def __repr__(self) -> str:
        if self._trigger is None:
            return "<cugrab.ActionTrigger, closed>"
        names = ", ".join(repr(camera.info.id) for camera in self._cameras)
        firing = f", firing at {self._pacer.rate_hz:g} Hz" if self._pacer else ""
        return f"<cugrab.ActionTrigger for {names}{firing}>"

    def __enter__(self) -> "ActionTrigger":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> _core.ActionTrigger:
        if self._trigger is None:
            raise _core.InputError("the ActionTrigger is closed.")
        return self._trigger


class NotificationListener:
    """Turns on a GigE Vision camera's events, such as "ExposureEnd", and queues them.

    The listener keeps its camera open until it is closed.
    """

    def __init__(self, camera: Camera, *events: str) -> None:
        self._listener: _core.NotificationListener | None = _core.NotificationListener.open(
            camera._open(), events
        )
        self._subject = f"{', '.join(events)} of {camera.info.id!r}"

    def get(self, timeout: float | None = None) -> CameraNotification:
        """Returns the oldest notification. Raises TimeoutError after `timeout` seconds."""
        deadline = time.monotonic() + (math.inf if timeout is None else _seconds(timeout))
        while True:
            fields = self._open().wait_for(max(0, min(deadline - time.monotonic(), WAIT)))
            if fields is not None:
                return CameraNotification(*fields)
            if time.monotonic() >= deadline:
                raise TimeoutError(f"no event came within {timeout} s.")

    def take(self) -> list[CameraNotification]:
        """Returns all the waiting notifications, and does not block."""
        waiting = []
        while (fields := self._open().wait_for(0)) is not None:
            waiting.append(CameraNotification(*fields))
        return waiting

    @property
    def dropped(self) -> int:
        """Up to 4,096 notifications wait. This counts the older ones that had to make room."""
        return self._open().dropped()

    def close(self) -> None:
        """Turns the events off, and lets go of the camera."""
        self._listener = None

    def __enter__(self) -> "NotificationListener":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "open" if self._listener else "closed"
        return f"<cugrab.NotificationListener for {self._subject}, {state}>"

    def _open(self) -> _core.NotificationListener:
        if self._listener is None:
            raise _core.InputError("the NotificationListener is closed.")
        return self._listener

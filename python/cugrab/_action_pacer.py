"""Fires action commands at a steady rate."""

import logging
import threading
import time
from typing import Protocol

from . import _core

_ADVICE = {
    "late": "got an action after its time, and fired late.",
    "no_clock": "drops its actions until PTP has locked its clock again.",
    "queue_full": "has dropped an action, because its queue is full. Lower the rate.",
    "no_answer": "does not acknowledge the action commands. It may be away, or behind a firewall.",
    "failed": "has answered an action with an error.",
}
_SILENCE_BEFORE_WARNING_S = 3  # A single answer may just be slow.


class _Trigger(Protocol):
    def fire(self) -> list[str]: ...
    def fire_at(self, camera_time_ns: int) -> list[str]: ...
    def camera_time_ns(self) -> int: ...


class ActionPacer:
    """A thread that fires a trigger until `stop`. `names` are the cameras' ids, for warnings."""

    def __init__(
        self, trigger: _Trigger, names: list[str], rate_hz: float, schedules: bool
    ) -> None:
        self.rate_hz = rate_hz
        self._trigger = trigger
        self._names = names
        self._schedules = schedules
        self._last_answers = [time.monotonic()] * len(names)
        self._reported: set[tuple[int, str]] = set()
        self._failure: _core.Error | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="cugrab actions", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        if self._failure:
            raise self._failure

    def _run(self) -> None:
        try:
            self._fire_steadily()
        except _core.Error as error:
            self._failure = error
            logging.getLogger("cugrab").error("the action trigger has stopped: %s", error)

    def _fire_steadily(self) -> None:
        period = 1 / self.rate_hz
        # Some cameras queue very few actions, so the lead stays under one period if it can.
        lead_ns = round(min(max(period / 2, 0.01), 0.05) * 1e9)
        due = time.monotonic()
        time_ns = 0
        while not self._stopping.wait(due - time.monotonic()):
            if self._schedules:
                # The actions stay evenly spaced, unless this thread or the clocks have strayed.
                ideal_ns = self._trigger.camera_time_ns() + lead_ns
                if abs(time_ns - ideal_ns) > lead_ns / 2:
                    time_ns = ideal_ns
            self._review(
                self._trigger.fire_at(time_ns) if self._schedules else self._trigger.fire()
            )
            step = ((time.monotonic() - due) // period + 1) * period
            due += step
            time_ns += round(step * 1e9)

    def _review(self, statuses: list[str]) -> None:
        now = time.monotonic()
        for index, status in enumerate(statuses):
            if status != "no_answer":
                self._last_answers[index] = now
            elif now - self._last_answers[index] < _SILENCE_BEFORE_WARNING_S + 1 / self.rate_hz:
                continue
            if status in _ADVICE and (index, status) not in self._reported:
                self._reported.add((index, status))
                logging.getLogger("cugrab").warning(
                    "camera '%s' %s", self._names[index], _ADVICE[status]
                )

"""The node's health, as diagnostic_msgs."""

import time
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

import cugrab

from ._files import feature_entries, read_feature_list
from ._settings import selected


class Diagnostics:
    """Reports the frame counts, the chosen features, and what is wrong."""

    def __init__(self, node: Any, camera: cugrab.Camera, features_file: Path | None) -> None:
        self._node = node
        self._camera = camera
        self._watched = self._read_watched(features_file) if features_file else []
        # camera_aravis2 uses the first topic, and ROS's aggregator and monitors the second.
        topics = ("~/diagnostics", "/diagnostics")
        self._publishers = [node.create_publisher(DiagnosticArray, name, 10) for name in topics]
        self._problems: dict[str, tuple[bytes, str]] = {}
        self._of_earlier_runs = cugrab.FrameCounts()
        self._is_running = False
        self._reported = (time.monotonic(), cugrab.FrameCounts())

    def run_started(self) -> None:
        self._is_running = True

    def run_ended(self) -> None:
        """Keeps the counts, since the camera's start again from 0 with each acquisition."""
        self._of_earlier_runs, self._is_running = self._counts(), False

    def warn(self, subject: str, message: str) -> None:
        """The warning stands until its `subject` is cleared, and is logged once."""
        if subject not in self._problems:
            self._node.get_logger().warning(message)
        self._problems[subject] = (DiagnosticStatus.WARN, message)

    def fail(self, subject: str, message: str) -> None:
        is_new = subject not in self._problems
        self._problems[subject] = (DiagnosticStatus.ERROR, message)
        if is_new:
            self._node.get_logger().error(message)
            self.publish()

    def clear(self, subject: str) -> None:
        self._problems.pop(subject, None)

    def on_event(self, event: cugrab.CameraEvent) -> None:
        if event.kind == "disconnected":
            self.fail("connection", event.message)
        elif event.kind == "reconnected":
            self._node.get_logger().info(event.message)
            self.clear("connection")
        else:
            self.clear("event")
            self.warn("event", event.message)

    def publish(self) -> None:
        now, counts = time.monotonic(), self._counts()
        then, before = self._reported
        self._reported = (now, counts)
        problems = sorted(self._problems.values(), reverse=True)
        self.clear("event")
        if missed := counts.lost + counts.incomplete - before.lost - before.incomplete:
            problems.append((DiagnosticStatus.WARN, f"{missed} frames were lost or incomplete."))
        values = {
            **counts._asdict(),
            "frame_rate": round((counts.delivered - before.delivered) / (now - then), 2),
            **({} if "connection" in self._problems else self._read_features()),
        }
        status = DiagnosticStatus(
            level=problems[0][0] if problems else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=" ".join(message for _, message in problems) or "OK",
            hardware_id=self._camera.info.id,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        for publisher in self._publishers:
            publisher.publish(report)

    def _counts(self) -> cugrab.FrameCounts:
        current = self._camera.counts if self._is_running else cugrab.FrameCounts()
        return cugrab.FrameCounts(*map(sum, zip(self._of_earlier_runs, current, strict=True)))

    def _read_watched(self, path: Path) -> list[tuple[str, list[tuple[str, str]]]]:
        """Each of a feature's Selectors gives one reading."""
        watched = []
        for entry in read_feature_list(path):
            choices = feature_entries(entry.get("Selectors") or [], path, "Value")
            for selectors in [[(c["FeatureName"], c["Value"])] for c in choices] or [[]]:
                try:
                    with selected(self._camera, selectors):
                        self._camera.features.info(entry["FeatureName"])
                except cugrab.InputError as error:
                    raise cugrab.InputError(f"cannot use '{path}': {error}") from None
                watched.append((entry["FeatureName"], selectors))
        return watched

    def _read_features(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, selectors in self._watched:
            key = ".".join([name, *(value for _, value in selectors)])
            try:
                with selected(self._camera, selectors):
                    values[key] = self._camera.features[name]
            except cugrab.CameraError:
                break  # Each further read would wait for the silent camera too.
            except cugrab.InputError as error:
                values[key] = str(error)
        return values

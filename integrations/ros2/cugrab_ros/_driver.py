"""The loop from a camera to its topics."""

import re
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, cast

from rclpy.clock import Clock
from rclpy.time import Time
from std_msgs.msg import Header

import cugrab

from ._calibration import read_camera_info
from ._camera_info import Axis, Calibration, read_axes, uncalibrated
from ._diagnostics import Diagnostics
from ._files import resolve
from ._options import declare_options
from ._parameters import FeatureParameters, given_values
from ._settings import Setting, write_all
from ._topics import Topics

_WAIT_SECONDS = 0.02  # Parameters and signals wait this long at most for a camera that is idle.
_SECOND = 10**9
# Frames that wait in the queue would get the wrong camera_info or stamp after such a change.
_NEEDS_RESTART = re.compile(r"(Offset|Reverse)[XY]|(Binning|Decimation).*|PtpEnable|GevIEEE1588")


def uses_ptp(features: Mapping[str, Any]) -> bool:
    """Makers name the switch in several ways."""
    switches = ("PtpEnable", "GevIEEE1588", "PtpMode", "ptpMode")
    return any(features.get(name, False) not in (False, "Off") for name in switches)


class Driver:
    """Opens and starts the camera that the node's parameters name. `cleanup` closes it."""

    def __init__(self, node: Any, cleanup: ExitStack) -> None:
        self._node = node
        given = given_values(node)
        options = self._options = declare_options(node, given)
        self._frame_id = options.frame_id or node.get_name()
        self._pipeline = cugrab.Pipeline(options.pipeline) if options.pipeline.strip() else None
        self._topics = Topics(node, options.stream_names, self._pipeline)
        calibration_file = self._path(options.camera_info_urls)
        info = read_camera_info(calibration_file) if calibration_file else None

        camera = self._camera = cugrab.Camera(
            options.guid, device=options.device, memory=options.memory, buffers=options.buffers
        )
        cleanup.callback(camera.close)
        self._frames: cugrab.Frames | None = None
        self._has_published = False
        if settings_file := self._path(options.settings_file):
            camera.load(settings_file)
        self._diagnostics = Diagnostics(node, camera, self._path(options.diagnostic_yaml_url))
        limits_file = self._path(options.dynamic_parameters_yaml_url)
        self._parameters = FeatureParameters(node, camera, limits_file, self._apply)
        self._parameters.start(given)
        self._calibration = Calibration(info, read_axes(camera.features)) if info else None

        self._axes: list[Axis] = []
        self._info: tuple[tuple[int, int], Any] | None = None
        self._has_camera_stamps = False
        self._start()
        # A camera's health goes on while simulated time stands still.
        period = 1 / options.diagnostic_publish_rate
        node.create_timer(period, self._diagnostics.publish, clock=Clock())
        node.get_logger().info(f"publishing camera '{camera.info.id}' on {camera.device}.")

    def step(self) -> bool:
        """Waits briefly for a frame, and publishes it. Returns False when the source has ended."""
        if self._frames is None:
            self._resume()
            return True
        self._parameters.refresh()
        try:
            frame = next(self._frames)
        except TimeoutError:
            return True
        except StopIteration:
            self._diagnostics.publish()
            self._topics.flush()
            self._node.get_logger().info("the source has ended.")
            return False
        with frame:
            if frame.parts:  # A frame may have only chunks.
                self._publish(frame)
        return True

    def _path(self, url: str) -> Path | None:
        return resolve(url, self._node.get_name()) if url else None

    def _start(self) -> None:
        features, stamp = self._camera.features, self._options.stamp
        self._axes, self._info = read_axes(features), None
        self._has_camera_stamps = stamp == "camera" or (stamp == "auto" and uses_ptp(features))
        queue = cast(Literal["ordered", "latest"], self._options.queue)
        self._frames = self._camera.frames(
            timeout=_WAIT_SECONDS, queue=queue, on_event=self._diagnostics.on_event
        )
        self._diagnostics.run_started()

    def _resume(self) -> None:
        """Starts again after a change. Until that works, a further change can put things right."""
        try:
            self._start()
        except cugrab.Error as error:
            self._diagnostics.fail("start", f"cannot start the camera again: {error}")
            time.sleep(0.2)
        else:
            self._diagnostics.clear("start")
            self._diagnostics.clear("connection")

    def _apply(self, settings: list[Setting]) -> None:
        """Stops the camera for features that it locks while it streams. `step` starts it again."""
        if self._frames is not None and any(
            _NEEDS_RESTART.fullmatch(setting.feature)
            or not self._camera.features.info(setting.feature).writable
            for setting in settings
        ):
            self._frames.close()
            self._frames = None
            self._diagnostics.run_ended()
        write_all(self._camera, settings)
        if self._options.verbose:
            for setting in settings:
                self._node.get_logger().info(f"set {setting.parameter} to {setting.value}.")

    def _publish(self, frame: cugrab.Frame) -> None:
        try:
            header = Header(stamp=self._stamp(frame), frame_id=self._frame_id)
            try:
                # A GPU works on the pipeline while the raw image goes out.
                results = self._pipeline(frame) if self._pipeline else None
            finally:
                self._topics.publish_frame(frame, self._camera_info(frame), header)
            if results is not None:
                self._topics.publish_results(results, header)
        except cugrab.InputError as error:
            if not self._has_published:
                raise
            # A parameter has changed the format or the size, and another can change it back.
            self._diagnostics.fail("frame", str(error))
        else:
            self._has_published = True
            self._diagnostics.clear("frame")

    def _stamp(self, frame: cugrab.Frame) -> Any:
        now = self._node.get_clock().now().nanoseconds
        stamp = max(0, now - round((time.monotonic() - frame.arrival) * _SECOND))
        if not self._has_camera_stamps:
            self._diagnostics.clear("clock")
            return Time(nanoseconds=stamp).to_msg()
        own = frame.camera_time_ns + round(self._options.camera_clock_offset * _SECOND)
        if not 0 <= own < 2**31 * _SECOND:
            raise cugrab.InputError(
                f"the camera's time, {own // _SECOND} s, does not fit a stamp. "
                "Check camera_clock_offset."
            )
        if abs(own - stamp) > 5 * _SECOND:
            self._diagnostics.warn(
                "clock",
                f"the stamps are {(own - stamp) / _SECOND:+.0f} s from this machine's clock. "
                "Check that PTP has locked, and camera_clock_offset.",
            )
        else:
            self._diagnostics.clear("clock")
        return Time(nanoseconds=own).to_msg()

    def _camera_info(self, frame: cugrab.Frame) -> Any:
        """A frame's own size counts, because a line-scan camera may end a frame early."""
        size = (frame.width, frame.height)
        if self._info is None or self._info[0] != size:
            axes = [axis._replace(size=n) for axis, n in zip(self._axes, size, strict=True)]
            info = self._calibration.message(axes) if self._calibration else uncalibrated(*size)
            self._diagnostics.clear("calibration")
            if info is None:
                message = "the calibration does not cover this image, so camera_info has none."
                self._diagnostics.warn("calibration", message)
            self._info = (size, info or uncalibrated(*size))
        return self._info[1]

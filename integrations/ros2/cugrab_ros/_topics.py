"""The publishers of images and results."""

from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration
from rclpy.exceptions import InvalidTopicNameException
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float32MultiArray, String

import cugrab

from . import _messages

try:
    from vision_msgs.msg import Detection2DArray
except ImportError:
    Detection2DArray = None

_DEPTH = 10  # This is the history of ROS's default profile, which is reliable.
_Convert = Callable[[Any, Any], Any]
_BY_KIND: dict[str, tuple[Any, _Convert]] = {
    "image": (Image, _messages.image_message),
    "tensor": (Float32MultiArray, _messages.tensor_message),
}


class Topics:
    """Every topic exists before the first frame. Only a topic with a subscriber costs a copy."""

    def __init__(self, node: Any, stream: str, pipeline: cugrab.Pipeline | None) -> None:
        self._node = node
        self._prefix = f"~/{stream}/" if stream else "~/"
        self._publishers: dict[str, Any] = {}
        self._image = self._add("image_raw", Image)
        self._info = self._add("camera_info", CameraInfo)
        self._outputs: list[tuple[str, Any, _Convert]] = []
        for name, kind in (pipeline.outputs if pipeline else {}).items():
            message_type, convert = _BY_KIND.get(kind, (String, _messages.json_message))
            self._outputs.append((name, self._add(name, message_type), convert))
            if kind in ("boxes", "blobs") and Detection2DArray:
                publisher = self._add(f"{name}/detections", Detection2DArray)
                self._outputs.append((name, publisher, _messages.detections_message))
            elif kind in ("boxes", "blobs"):
                node.get_logger().warning(f"{name} is published only as JSON. Install vision_msgs.")

    def publish_frame(self, frame: cugrab.Frame, info: Any, header: Any) -> None:
        _messages.encoding_of(frame.format)  # A wrong format shows without a subscriber too.
        if self._image.get_subscription_count():
            self._image.publish(_messages.image_message(frame, header))
        info.header = header
        self._info.publish(info)

    def publish_results(self, results: cugrab.Results, header: Any) -> None:
        for name, publisher, convert in self._outputs:
            if publisher.get_subscription_count():
                publisher.publish(convert(results[name], header))

    def flush(self) -> None:
        """Gives reliable subscribers a moment to fetch the last messages."""
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=1))

    def _add(self, name: str, message_type: Any) -> Any:
        if name in self._publishers or name == "diagnostics":
            raise cugrab.InputError(f"the topic {name} is taken. Rename the pipeline's output.")
        try:
            publisher = self._node.create_publisher(message_type, self._prefix + name, _DEPTH)
        except InvalidTopicNameException as error:
            raise cugrab.InputError(
                f"stream_names and a pipeline's outputs become parts of topics. {error}"
            ) from None
        self._publishers[name] = publisher
        return publisher

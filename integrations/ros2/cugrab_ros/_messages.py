"""Turns frames and a pipeline's results into messages."""

import array
import json
import re
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import Image
from std_msgs.msg import Float32MultiArray, MultiArrayDimension, String

import cugrab

# The YUV formats have their older names, because Humble knows no others.
_FIXED_ENCODINGS = {
    "BGR8": "bgr8",
    "RGBa8": "rgba8",
    "BGRa8": "bgra8",
    "YUV422_8_UYVY": "yuv422",
    "YUV422_8": "yuv422_yuy2",
    "Mono32f": "32FC1",
    "RGB32f": "32FC3",
}
_FAMILIES = {
    "Mono": "mono",
    "RGB": "rgb",
    "BayerRG": "bayer_rggb",
    "BayerGR": "bayer_grbg",
    "BayerGB": "bayer_gbrg",
    "BayerBG": "bayer_bggr",
}
_FORMAT = re.compile(rf"({'|'.join(_FAMILIES)})(8|10|12|14|16)(p|Packed|Mipi)?")


def encoding_of(format: str | None) -> tuple[str, int, bool]:
    """Returns ROS's encoding, the bits to shift each sample up by, and whether to unpack first."""
    if format in _FIXED_ENCODINGS:
        return _FIXED_ENCODINGS[format], 0, False
    match = _FORMAT.fullmatch(format or "")
    if not match:
        raise cugrab.InputError(f"ROS has no encoding for {format}. Choose another PixelFormat.")
    depth = int(match[2])
    stored = 8 if depth == 8 else 16
    return f"{_FAMILIES[match[1]]}{stored}", stored - depth, bool(match[3])


def _fill(field: "array.array[Any]", values: NDArray[Any]) -> None:
    """Assigning to a message's field would copy the values again, or check them one by one."""
    field.frombytes(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)


def image_message(image: cugrab.Array, header: Any) -> Any:
    """The message has no padding, and its samples of 10 to 14 bits are shifted up to 16."""
    encoding, shift, is_packed = encoding_of(image.format)
    pixels = (cugrab.unpack(image) if is_packed else image).numpy()
    message = Image(
        header=header,
        height=image.height,
        width=image.width,
        encoding=encoding,
        is_bigendian=int(sys.byteorder == "big"),
        step=pixels.nbytes // image.height,
    )
    _fill(message.data, pixels << shift if shift else pixels)
    return message


def tensor_message(tensor: cugrab.Array, _header: Any) -> Any:
    values = tensor.numpy().astype(np.float32, copy=False)
    message = Float32MultiArray()
    message.layout.dim = [
        MultiArrayDimension(size=size, stride=int(np.prod(values.shape[axis:])))
        for axis, size in enumerate(values.shape)
    ]
    _fill(message.data, values)
    return message


def json_message(result: Any, header: Any) -> Any:
    """ROS has no common message for statistics, blobs or a model's outputs."""
    fields: dict[str, Any]
    if isinstance(result, cugrab.ImageStats):
        fields = {"stats": {**result._asdict(), "channels": result.channels}}
    elif isinstance(result, cugrab.BlobList):
        blobs = [blob._asdict() for blob in result]
        fields = {"blobs": blobs, "count": result.count, "overflow": result.overflow}
    elif isinstance(result, dict):
        fields = {"outputs": {name: _as_lists(a.numpy()) for name, a in result.items()}}
    else:
        fields = {"boxes": [_box_fields(box) for box in result]}
    stamp = {"sec": header.stamp.sec, "nanosec": header.stamp.nanosec}
    return String(data=json.dumps({"stamp": stamp, "frame_id": header.frame_id, **fields}))


def _box_fields(box: cugrab.Box) -> dict[str, Any]:
    fields = box._asdict()
    if box.label is not None:
        fields["label"] = box.label
    if box.keypoints is not None:
        fields["keypoints"] = _as_lists(np.array(box.keypoints, float))
    if box.oriented is not None:
        fields["oriented"] = box.oriented._asdict()
    if box.mask is not None:
        fields["mask"] = box.mask._asdict()
    return fields


def _as_lists(values: NDArray[Any]) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    objects = values.astype(object)
    objects[~np.isfinite(values)] = None
    return objects.tolist()


def detections_message(found: Iterable[cugrab.Box | cugrab.Blob], header: Any) -> Any:
    from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

    message = Detection2DArray(header=header)
    for item in found:
        detection = Detection2D(header=header)
        detection.bbox.center.position.x = (item.x1 + item.x2) / 2
        detection.bbox.center.position.y = (item.y1 + item.y2) / 2
        detection.bbox.size_x = float(item.x2 - item.x1)
        detection.bbox.size_y = float(item.y2 - item.y1)
        if isinstance(item, cugrab.Box):
            result = ObjectHypothesisWithPose()
            result.hypothesis.class_id = str(item.class_id)
            result.hypothesis.score = float(item.score)
            detection.results.append(result)
        message.detections.append(detection)
    return message

"""Reads a calibration file into a CameraInfo message."""

import math
import re
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CameraInfo

from cugrab import InputError

from ._files import parse_yaml, read_text

_COEFFICIENTS = {"plumb_bob": (5,), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}
_OST_NAMES = {
    "width": "image_width",
    "height": "image_height",
    "camera matrix": "camera_matrix",
    "distortion": "distortion_coefficients",
    "rectification": "rectification_matrix",
    "projection": "projection_matrix",
}


def read_camera_info(path: Path) -> Any:
    """Takes ROS's YAML and ost.txt, and OpenCV's YAML or JSON with ROS's names."""
    text = read_text(path)
    fields = _parse_ost(text) if re.search(r"^\[image\]", text, re.M) else parse_yaml(text, path)
    try:
        return _camera_info(fields if isinstance(fields, dict) else {})
    except ValueError as error:
        raise InputError(f"cannot use the calibration '{path}': {error}") from None


def _parse_ost(text: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    values: list[str] = []
    for line in (line.strip() for line in text.splitlines()):
        if line in _OST_NAMES:  # A stereo file's second camera makes the lists too long.
            values = fields.setdefault(_OST_NAMES[line], [])
        elif line.startswith("["):
            values = []
        elif not line.startswith("#"):
            values += line.split()
    return fields


def _numbers(fields: dict[str, Any], name: str, count: int | None = None) -> list[float]:
    """Takes a number, a list, a list of rows, or a matrix with its `data`."""
    if name not in fields:
        raise ValueError(f"it has no {name}.")
    value = fields[name].get("data") if isinstance(fields[name], dict) else fields[name]
    rows = value if isinstance(value, list) else [value]
    try:
        numbers = [float(x) for row in rows for x in (row if isinstance(row, list) else [row])]
    except (TypeError, ValueError):
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise ValueError(f"{name} holds something other than finite numbers.")
    if count is not None and len(numbers) != count:
        raise ValueError(f"{name} has {len(numbers)} numbers, and needs {count}.")
    return numbers


def _whole(fields: dict[str, Any], name: str) -> int:
    (number,) = _numbers(fields, name, 1)
    if not (number.is_integer() and 0 <= number <= 65535):
        raise ValueError(f"{name} cannot be {number:g}.")
    return int(number)


def _camera_info(fields: dict[str, Any]) -> Any:
    k = _numbers(fields, "camera_matrix", 9)
    if k[0] <= 0 or k[4] <= 0 or k[6:] != [0, 0, 1]:
        raise ValueError("camera_matrix needs positive focal lengths, and a last row of 0, 0, 1.")
    d = _numbers(fields, "distortion_coefficients")
    model = fields.get("distortion_model") or ("rational_polynomial" if d[5:] else "plumb_bob")
    if model == "fisheye" or fields.get("fisheye_model") == "1":  # These are OpenCV's words.
        model = "equidistant"
    if not isinstance(model, str):
        raise ValueError("distortion_model is not a name.")
    if model == "plumb_bob" and len(d) in (0, 4):
        d += [0.0] * (5 - len(d))
    if model in _COEFFICIENTS and len(d) not in _COEFFICIENTS[model]:
        raise ValueError(f"{model} has {_COEFFICIENTS[model][0]} coefficients, not {len(d)}.")
    fields = {
        "rectification_matrix": [1, 0, 0, 0, 1, 0, 0, 0, 1],
        "projection_matrix": [*k[:3], 0, *k[3:6], 0, *k[6:], 0],
        "binning_x": 0,
        "binning_y": 0,
        **fields,
    }
    info = CameraInfo(
        width=_whole(fields, "image_width"),
        height=_whole(fields, "image_height"),
        distortion_model=model,
        d=d,
        k=k,
        r=_numbers(fields, "rectification_matrix", 9),
        p=_numbers(fields, "projection_matrix", 12),
        binning_x=_whole(fields, "binning_x"),
        binning_y=_whole(fields, "binning_y"),
    )
    if isinstance(roi := fields.get("roi"), dict):
        for name in ("x_offset", "y_offset", "width", "height"):
            setattr(info.roi, name, _whole(roi, name))
    return info

"""Encodings, calibrations and the order of features."""

import json
import pathlib
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from cugrab_ros._calibration import read_camera_info
from cugrab_ros._camera_info import Calibration, read_axes
from cugrab_ros._driver import uses_ptp
from cugrab_ros._files import resolve
from cugrab_ros._messages import detections_message, image_message, json_message
from cugrab_ros._settings import parse_settings
from remote import CALIBRATION, PREFIX, pixels, write
from std_msgs.msg import Header

import cugrab

K = [70.5, 0, 31.5, 0, 71, 23.5, 0, 0, 1]
D = [-0.25, 0.125, 1e-5, 0, 0]
OST = """# oST version 5.0 parameters

[image]

width
64

height
48

[narrow_stereo]

camera matrix
70.5 0 31.5
0 71 23.5
0 0 1

distortion
-0.25 0.125 0.00001 0 0
"""
OPENCV = f"""%YAML:1.0
---
image_width: 64
image_height: 48
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: {K}
distortion_coefficients: !!opencv-matrix
   data: {D}
"""
SIZE = {"image_width": 64, "image_height": 48}
JSON = json.dumps(
    {**SIZE, "camera_matrix": [K[:3], K[3:6], K[6:]], "distortion_coefficients": [D[:4]]}
)


def message_of(format, alignment, **features):
    with cugrab.Camera("sim", device="cpu") as camera:
        camera.features.update(features, PixelFormat=format, SimRowAlignment=alignment)
        (frame,) = camera.frames(1)
        return image_message(frame, Header()), frame


@pytest.mark.parametrize("alignment", [1, 64])
@pytest.mark.parametrize(
    "format", ["Mono10", "Mono12", "Mono14", "Mono16", "Mono10p", "Mono12p", "Mono12Packed"]
)
def test_deep_samples_are_unpacked_and_shifted_up(format, alignment):
    depth = int(format[4:6])
    samples = np.random.default_rng(1).integers(0, 2**depth, (6, 22), np.uint16)
    cugrab.write_image("s.pgm", cugrab.from_numpy(samples, format[:6], device="cpu"))
    image, _ = message_of(format, alignment, SimImages="s.pgm")
    assert (image.encoding, image.width, image.step, image.is_bigendian) == ("mono16", 22, 44, 0)
    assert np.array_equal(pixels(image, "<u2"), samples * 2 ** (16 - depth))


@pytest.mark.parametrize(
    ("format", "encoding", "pixel_bytes"),
    [
        ("BayerRG8", "bayer_rggb8", 1),
        ("BayerGR8", "bayer_grbg8", 1),
        ("BayerGB16", "bayer_gbrg16", 2),
        ("BayerBG8", "bayer_bggr8", 1),
        ("RGB8", "rgb8", 3),
        ("RGB16", "rgb16", 6),
        ("BGR8", "bgr8", 3),
        ("RGBa8", "rgba8", 4),
        ("BGRa8", "bgra8", 4),
        ("YUV422_8_UYVY", "yuv422", 2),
        ("YUV422_8", "yuv422_yuy2", 2),
    ],
)
def test_other_formats_keep_their_bytes_without_padding(format, encoding, pixel_bytes):
    image, frame = message_of(format, 64, Width=22, Height=6)
    assert (image.encoding, image.step) == (encoding, 22 * pixel_bytes)
    assert bytes(image.data) == frame.numpy().tobytes()


def test_every_camera_format_has_an_encoding():
    for format in cugrab.Camera("sim").features.info("PixelFormat").choices:
        image, _ = message_of(format, 1, Width=24, Height=6)
        assert pixels(image).shape[1] % 24 == 0
        assert image.encoding.endswith("16") == bool(re.search(r"1[0246]", format))


def test_floats_keep_their_values():
    values = np.random.default_rng(1).random((3, 5, 3), np.float32)
    image = image_message(cugrab.from_numpy(values, device="cpu"), Header())
    assert image.encoding == "32FC3"
    assert np.array_equal(pixels(image, np.float32), values.reshape(3, 15))


@pytest.mark.parametrize(
    "data",
    [
        CALIBRATION.encode(),
        CALIBRATION.replace("\n", "\r\n").encode("utf-8-sig"),
        CALIBRATION.encode("utf-16"),
        OST.encode(),
        OPENCV.encode(),
        JSON.encode(),
    ],
    ids=["ros", "windows", "utf-16", "ost", "opencv", "json"],
)
def test_calibrations_are_read_as_people_save_them(data):
    pathlib.Path("c").write_bytes(data)
    info = read_camera_info(pathlib.Path("c"))
    assert (info.width, info.height, info.distortion_model) == (64, 48, "plumb_bob")
    assert (list(info.k), list(info.d), list(info.r)) == (K, D, list(np.eye(3).flat))


def test_without_a_projection_the_camera_matrix_serves():
    info = read_camera_info(pathlib.Path(write("ost.txt", OST)))
    assert list(info.p) == [70.5, 0, 31.5, 0, 0, 71, 23.5, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (CALIBRATION, "", "no camera_matrix"),
        ("image_width: 64", "", "no image_width"),
        ("image_width: 64", "image_width: -1", "cannot be -1"),
        ("70.5,", "", "has 8 numbers"),
        ("70.5", ".nan", "finite"),
        ("70.5", "0", "positive focal lengths"),
        ("plumb_bob", "equidistant", "4 coefficients, not 5"),
        ("0, 1, 0]", "0, 1,", "not YAML"),
    ],
)
def test_bad_calibrations_are_refused(old, new, reason):
    with pytest.raises(cugrab.InputError, match=reason):
        read_camera_info(pathlib.Path(write("c.yaml", CALIBRATION.replace(old, new))))


def test_urls_are_resolved(monkeypatch):
    monkeypatch.setenv("ROS_HOME", "/home/ros")
    assert str(resolve("file://${ROS_HOME}/${NAME}.yaml", "left")) == "/home/ros/left.yaml"
    assert resolve("package://cugrab_ros/a b.yaml", "") == PREFIX / "share/cugrab_ros/a b.yaml"


def test_a_calibration_of_the_whole_sensor_places_a_binned_region():
    features = {"SensorWidth": 64, "SensorHeight": 48, "Width": 20, "Height": 10, "OffsetX": 4}
    features.update(OffsetY=6, BinningHorizontal=2, BinningVertical=2)
    info = read_camera_info(pathlib.Path(write("c.yaml", CALIBRATION)))
    calibration = Calibration(info, read_axes(features))
    placed = calibration.message(read_axes(features))
    roi = placed.roi
    assert (placed.width, placed.binning_x, placed.binning_y, list(placed.k)) == (64, 2, 2, K)
    assert (roi.x_offset, roi.y_offset, roi.width, roi.height) == (8, 12, 40, 20)
    assert calibration.message(read_axes({**features, "ReverseX": True})) is None
    assert calibration.message(read_axes({**features, "OffsetX": 13})) is None


def test_a_camera_that_may_scale_loses_its_calibration_at_another_size():
    info = read_camera_info(pathlib.Path(write("c.yaml", CALIBRATION)))
    calibration = Calibration(info, read_axes({"Width": 64, "Height": 48}))
    assert calibration.message(read_axes({"Width": 32, "Height": 24})) is None


def test_features_are_written_in_an_order_that_unlocks_them():
    names = [
        "DeviceControl.DeviceLinkThroughputLimitMode",
        "DeviceControl.DeviceLinkThroughputLimit",
        "ImageFormatControl.BEGIN.#2_B",
        "ImageFormatControl.BEGIN.#10_A",
        "ImageFormatControl.PixelFormat",
        "ImageFormatControl.BinningVertical",
        "ImageFormatControl.Width",
        "ImageFormatControl.OffsetX",
        "ImageFormatControl.END.A",
        "AcquisitionControl.ExposureMode",
        "AcquisitionControl.ExposureAuto",
        "AcquisitionControl.ExposureTime",
        "AcquisitionControl.AcquisitionFrameRateEnable",
        "AcquisitionControl.AcquisitionFrameRate",
        "AnalogControl.BalanceWhiteAuto",
        "AnalogControl.BalanceRatio.Red",
        "ChunkDataControl.ChunkSelector",
        "ChunkDataControl.ChunkEnable",
        "Gain",
    ]
    assert [s.parameter for s in parse_settings((name, 1) for name in sorted(names))] == names


def test_ptp_is_recognised_under_makers_names():
    assert all(map(uses_ptp, [{"PtpEnable": True}, {"GevIEEE1588": True}, {"PtpMode": "Slave"}]))
    assert not any(map(uses_ptp, [{}, {"PtpEnable": False}, {"PtpMode": "Off"}]))


def test_detections_have_a_centre_and_a_size(monkeypatch):
    """The wheels lack vision_msgs, so stand-ins have the fields of its version 4."""
    record = SimpleNamespace
    stand_ins = record(
        Detection2DArray=lambda header: record(detections=[]),
        Detection2D=lambda header: record(
            bbox=record(center=record(position=record())), results=[]
        ),
        ObjectHypothesisWithPose=lambda: record(hypothesis=record()),
    )
    monkeypatch.setitem(sys.modules, "vision_msgs.msg", stand_ins)
    (found,) = detections_message([cugrab.Box(8, 16, 40, 32, 0.75, 2)], Header()).detections
    assert found.bbox == record(center=record(position=record(x=24, y=24)), size_x=32, size_y=16)
    assert found.results == [record(hypothesis=record(class_id="2", score=0.75))]


def test_boxes_carry_what_their_model_gives():
    plain = cugrab.Box(8, 16, 40, 32, 0.75, 2)
    full = cugrab.Box(*plain, "cat", [(1, 2, None), (3, np.nan, 0.5)], mask=(8, 16, 2, 1, [1, 1]))
    first, second = json.loads(json_message([plain, full], Header()).data)["boxes"]
    assert first == plain._asdict()
    assert second["label"] == "cat"
    assert second["keypoints"] == [[1, 2, None], [3, None, 0.5]]
    assert second["mask"] == {"x": 8, "y": 16, "width": 2, "height": 1, "runs": [1, 1]}

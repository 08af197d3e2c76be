"""The installed node on one machine, and its subscriber on another."""

import json
import pathlib
import signal
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from remote import CALIBRATION, PREFIX, SMALL, nanoseconds, pixels, readings, write
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float32MultiArray, String

import cugrab


def level(wanted):
    return lambda report: report.status[0].level == wanted


def bytes_received():
    (link,) = json.loads(subprocess.check_output(["ip", "-json", "-stats", "link", "show", "near"]))
    return link["stats64"]["rx"]["bytes"]


def test_images_and_their_calibration_cross_the_link(start):
    before, began = bytes_received(), time.time_ns()
    node = start(
        frame_id="left_optical",
        stream_names=["vis"],
        camera_info_urls=[f"file://{pathlib.Path(write('c.yaml', CALIBRATION)).resolve()}"],
        ImageFormatControl={**SMALL, "PixelFormat": ["Mono8"]},
        Scene="FrameId",
        SimRowAlignment=256,
    )
    infos = node.subscribe("vis/camera_info", CameraInfo)
    images = node.subscribe("vis/image_raw", Image)
    node.wait(lambda: len(images) >= 30)
    stamps = [nanoseconds(image) for image in images]
    assert began < stamps[0] < stamps[-1] < time.time_ns()
    assert stamps == sorted(set(stamps))
    for image in images:
        assert (image.width, image.height, image.step, image.encoding) == (64, 48, 64, "mono8")
        assert len(np.unique(pixels(image))) == 1
    assert len({image.data[0] for image in images}) == len(images)
    assert bytes_received() - before > len(images) * 64 * 48
    last = images[-1]
    (info,) = node.wait(lambda: [info for info in infos if info.header == last.header])
    assert info.header.frame_id == "left_optical"
    assert (info.width, info.k[0], info.d[2], info.p[3], info.roi.width) == (64, 70.5, 1e-5, -4, 0)

    assert node.set({"Width": 32, "OffsetX": 8}) is None
    info = node.next(infos, lambda info: info.roi.width)
    assert (info.width, info.k[2], info.roi.x_offset, info.roi.width) == (64, 31.5, 8, 32)
    assert node.set({"Width": 128}) is None
    assert not node.next(infos, lambda info: info.width == 128).k.any()
    node.stop()
    assert "the calibration does not cover this image" in node.log.read_text()


def test_features_change_while_it_runs(start):
    node = start(
        ImageFormatControl=SMALL,
        AcquisitionControl={"ExposureAuto": False, "ExposureTime": 5000},
        AnalogControl={"Gain": {"All": 3.0}},
        DigitalIOControl={"BEGIN": {"#10_LineInverter": True, "#2_LineSelector": "Line2"}},
        LineSelector="Line0",
        pipeline="demosaic",
        PixelFormat="BayerRG8",
        dynamic_parameters_yaml_url=write("d.yaml", "- {FeatureName: ExposureTime, Max: 9000}"),
        diagnostic_yaml_url=write(
            "w.yaml",
            "- {FeatureName: Gain, Type: float}\n- {FeatureName: LineSelector}\n"
            "- FeatureName: LineInverter\n  Selectors:\n"
            "  - {FeatureName: LineSelector, Value: Line1}\n"
            "  - {FeatureName: LineSelector, Value: Line2}",
        ),
        diagnostic_publishing_rate=20,
    )
    images = node.subscribe("image_raw", Image)
    reports = node.subscribe("diagnostics", DiagnosticArray)
    node.next(reports)
    assert readings(node.next(reports)).items() >= {
        ("Gain", "3.0"),
        ("LineSelector", "Line0"),
        ("LineInverter.Line1", "False"),
        ("LineInverter.Line2", "True"),
    }
    assert node.get("ExposureTime") == 5000
    assert node.get("AcquisitionControl.ExposureAuto") == "Off"
    bright = pixels(node.next(images)).mean()
    assert node.set({"ExposureTime": 500}) is None
    node.next(images, lambda image: pixels(image).mean() < bright / 5)
    assert node.get("AcquisitionControl.ExposureTime") == 500

    for values, reason in [
        ({"AcquisitionControl.ExposureTime": 9500}, "limits it to"),
        ({"Gain": 99.0}, "from 0 to 48 dB"),
        ({"Gain": True}, "takes a number"),
        ({"Gain": [1.0, 2.0]}, "one value"),
        ({"Gian": 1.0}, "Did you mean Gain?"),
        ({"gain": 1.0}, "no parameter 'gain'"),
        ({"guid": "other"}, "read-only"),
        ({"Width": 32, "SimSeed": -1}, "SimSeed"),
    ]:
        assert reason in node.set(values)
    assert node.get("ImageFormatControl.Width") == 64
    asked = time.time_ns()
    assert node.next(images, lambda image: nanoseconds(image) > asked).width == 64

    delivered = int(readings(node.next(reports))["delivered"])
    assert node.set({"ImageFormatControl.PixelFormat": "Mono12p"}) is None
    node.next(images, lambda image: image.encoding == "mono16")
    report = node.next(reports, level(DiagnosticStatus.ERROR))
    assert "demosaic" in report.status[0].message
    assert int(readings(report)["delivered"]) > delivered
    assert node.set({"PixelFormat": "BayerGB8"}) is None
    node.next(reports, level(DiagnosticStatus.OK))
    node.stop(signal.SIGTERM)


def test_every_kind_of_output_is_published(start):
    model = """<ir_version: 8, opset_import: ["": 13]>
        tiny (float[1, 3, 32, 32] x) => (float[1, 1, 6] found) {
            found = Constant<value = float[1, 1, 6] {4, 8, 20, 16, 0.75, 2}>()
        }"""
    onnx.save(onnx.parser.parse_model(model), "m.onnx")
    picture = np.zeros((64, 64), np.uint8)
    picture[10:20, 30:50] = 255
    cugrab.write_image("part.png", picture)
    node = start(
        SimImages="part.png",
        TriggerMode="On",
        TriggerSource="Software",
        pipeline="stats | {half: crop x=0 y=0 width=33 height=20; input: tensor type=f16; "
        "parts: threshold value=128 | blobs; boxes: detect model=m.onnx; raw: infer model=m.onnx}",
    )
    types = {"image_raw": Image, "half": Image, "input": Float32MultiArray}
    names = [*types, "stats", "parts", "boxes", "raw"]
    topics = {name: node.subscribe(name, types.get(name, String)) for name in names}
    node.wait(lambda: node.set({"TriggerSoftware": True}) is None and all(topics.values()))
    got = {name: messages[-1] for name, messages in topics.items()}
    assert np.array_equal(pixels(got["half"]), picture[:20, :33])
    shape = [dimension.size for dimension in got["input"].layout.dim]
    assert np.array_equal(np.reshape(got["input"].data, shape), picture[None, None] / 255)
    stats, parts, boxes, raw = (json.loads(got[name].data) for name in names[3:])
    assert stats["stats"]["mean"] == pytest.approx(picture.mean())
    assert [(blob["area"], blob["x1"], blob["y2"]) for blob in parts["blobs"]] == [(200, 30, 20)]
    assert boxes["boxes"][0].items() >= {("x1", 8), ("y2", 32), ("score", 0.75), ("class_id", 2)}
    assert raw["outputs"] == {"found": [[[4, 8, 20, 16, 0.75, 2]]]}
    stamp = boxes["stamp"]["sec"] * 10**9 + boxes["stamp"]["nanosec"]
    node.wait(lambda: stamp in map(nanoseconds, topics["image_raw"]))
    node.stop()  # No frame is coming.


def test_a_camera_that_returns_keeps_its_features(start):
    node = start(guid="sim-gige", **SMALL, SimUnplugTime=3, diagnostic_publish_rate=10)
    images = node.subscribe("image_raw", Image)
    reports = node.subscribe("/diagnostics", DiagnosticArray)
    assert node.set({"Scene": "FrameId"}) is None
    node.set({"SimUnplug": True})
    node.next(reports, level(DiagnosticStatus.ERROR))
    assert "disconnected" in node.set({"Gain": 1.0})
    node.next(reports, lambda r: readings(r)["reconnects"] == "1" and level(DiagnosticStatus.OK)(r))
    returned = time.time_ns()
    image = node.next(images, lambda image: nanoseconds(image) > returned)
    assert (image.width, len(np.unique(pixels(image)))) == (64, 1)

    node.set({"SimUnplug": True})
    node.next(reports, level(DiagnosticStatus.ERROR))
    node.stop()


def test_stamps_can_come_from_the_cameras_clock(start):
    node = start(**SMALL, stamp="camera", SimClockOffset=5000, camera_clock_offset=-37)
    images = node.subscribe("image_raw", Image)
    assert 4963 <= node.next(images).header.stamp.sec < 5000
    node.stop()
    assert "from this machine's clock" in node.log.read_text()


def test_it_ends_with_a_file_whose_last_image_arrives(start):
    stack = np.random.default_rng(1).integers(0, 256, (4, 480, 641), np.uint8)
    np.save("stack.npy", stack)
    node = start(guid="file:stack.npy", AcquisitionFrameRate=1)
    images = node.subscribe("image_raw", Image)
    node.wait(lambda: images and np.array_equal(pixels(images[-1]), stack[-1]))
    assert node.process.wait(20) == 0


def test_the_launch_file_names_what_is_installed(start):
    """The wheels lack `launch`, so this does what the file says."""
    share = PREFIX / "share/cugrab_ros"
    launch = ElementTree.parse(share / "launch/camera.launch.xml")
    described = launch.find("node")
    assert (PREFIX / "lib" / described.get("pkg") / described.get("exec")).exists()
    default = launch.find("arg[@name='params_file']").get("default")
    file = pathlib.Path(default.replace("$(find-pkg-share cugrab_ros)", str(share)))
    node = start(**yaml.safe_load(file.read_text())["/**"]["ros__parameters"])
    info = node.next(node.subscribe("camera_info", CameraInfo))
    assert (info.header.frame_id, info.width, info.k.any()) == (node.name, 1280, False)
    assert ElementTree.parse(share / "package.xml").findtext("version") == cugrab.__version__

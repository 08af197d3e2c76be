"""A bad parameter ends the node with status 1 and a message that names the cause."""

import pytest
from cugrab_ros._main import main
from remote import CALIBRATION, node_arguments, write

FILES = {
    "c.yaml": CALIBRATION,
    "unknown.yaml": "- FeatureName: Warmth",
    "limits.yaml": "- {FeatureName: Gain, Min: 2, Max: 1}",
}


@pytest.mark.parametrize(
    ("parameters", "reason"),
    [
        ({"frameid": "a"}, "Did you mean frame_id?"),
        ({"frame_id": 3}, "frame_id takes text"),
        ({"buffers": 0}, "buffers takes 1"),
        ({"queue": "newest"}, "'ordered' or 'latest'"),
        ({"stamp": "gps"}, "auto, host or camera"),
        ({"stamp": "camera", "camera_clock_offset": -1e6}, "does not fit a stamp"),
        ({"diagnostic_publish_rate": 0}, "0.001 to 100 Hz"),
        ({"guid": "file:none.png"}, "none.png"),
        ({"stream_names": ["a", "b"]}, "one stream"),
        ({"stream_names": ["a b"]}, "parts of topics"),
        ({"pipeline": "sobl"}, "sobel"),
        ({"pipeline": "demosaic"}, "Bayer"),
        ({"pipeline": "image_raw: sobel"}, "image_raw is taken"),
        ({"settings_file": "none.pfs"}, "none.pfs"),
        ({"camera_info_urls": ["none.yaml"]}, "No such file"),
        ({"camera_info_urls": ["package://none/c.yaml"]}, "no package 'none'"),
        ({"camera_info_urls": ["flash:///1"]}, "file:// or package://"),
        ({"camera_info_urls": ["c.yaml"]}, "is for 64x48"),
        ({"diagnostic_yaml_url": "unknown.yaml"}, "no feature 'Warmth'"),
        ({"diagnostic_yaml_url": "c.yaml"}, "FeatureName"),
        ({"dynamic_parameters_yaml_url": "limits.yaml"}, "above its Max"),
        ({"ImageFormatControl": {"Widht": 5}}, "Did you mean Width?"),
        ({"ImageFormatControl": {"PixelFormat": "Mono9"}}, "Mono8"),
        ({"Analog": {"Gain": {"All": 1}}}, "does not name a feature"),
        ({"SimUnplug": False}, "is a command"),
    ],
)
def test_bad_parameters_are_refused(parameters, reason, capfd):
    for name, text in FILES.items():
        write(name, text)
    assert main(node_arguments("refused", {"guid": "sim", "device": "cpu", **parameters})) == 1
    assert reason in capfd.readouterr().err


def test_a_missing_parameter_file_is_named(capfd):
    assert main(["--ros-args", "--params-file", "none.yaml"]) == 1
    assert "none.yaml" in capfd.readouterr().err

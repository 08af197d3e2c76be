"""The simulators' input and output lines."""

from collections.abc import Iterator
from pathlib import Path

import pytest

import cugrab


@pytest.fixture(params=["sim", "sim-gige"])
def camera(request: pytest.FixtureRequest) -> Iterator[cugrab.Camera]:
    with cugrab.Camera(request.param, device="cpu") as opened:
        opened.features.update(Width=64, Height=48, AcquisitionFrameRate=1000)
        yield opened


def of_each_line(camera: cugrab.Camera, feature: str) -> list[object]:
    values: list[object] = []
    for line in ("Line0", "Line1", "Line2"):
        camera.features["LineSelector"] = line
        values.append(camera.features[feature])
    return values


def test_a_line_keeps_its_direction(camera: cugrab.Camera) -> None:
    assert of_each_line(camera, "LineMode") == ["Input", "Output", "Output"]
    camera.features.update(LineSelector="Line1", LineMode="Output")
    with pytest.raises(cugrab.InputError, match=r"LineMode.*Output"):
        camera.features["LineMode"] = "Input"
    with pytest.raises(cugrab.InputError, match="LineSource is not available"):
        camera.features.update(LineSelector="Line0", LineSource="UserOutput0")
    with pytest.raises(cugrab.InputError, match="read-only"):
        camera.features["LineStatus"] = True


def test_outputs_follow_their_sources_and_count_rising_edges(camera: cugrab.Camera) -> None:
    features = camera.features
    features["UserOutputSelector"] = "UserOutput1"
    for value in (True, True, False, True):
        features["UserOutputValue"] = value
    assert (features["UserOutputValueAll"], features["LineStatusAll"]) == (0b010, 0b010)
    assert of_each_line(camera, "SimLineRisingEdges") == [0, 2, 0]

    features.update(LineSelector="Line2", LineSource="UserOutput0", UserOutputValueAll=0b001)
    assert features["UserOutputValue"] is False
    assert of_each_line(camera, "LineStatus") == [False, False, True]
    features.update(LineSelector="Line2", LineSource="Off")
    assert features["LineStatusAll"] == 0
    features["LineInverter"] = True
    assert features["LineStatusAll"] == 0b100
    assert of_each_line(camera, "SimLineRisingEdges") == [0, 2, 2]


@pytest.mark.parametrize("inverted", [False, True])
def test_the_input_triggers_on_its_edge(camera: cugrab.Camera, inverted: bool) -> None:
    camera.features.update(LineSelector="Line0", LineInverter=inverted, SimLineInput=inverted)
    camera.set_trigger("Line0")
    frames = camera.frames(timeout=10)
    for _ in range(3):
        for is_active in (True, True, False):
            camera.features["SimLineInput"] = is_active != inverted
        next(frames).release()
    assert camera.features["SimFrameCount"] == 3


def test_an_output_does_not_trigger_the_camera(camera: cugrab.Camera) -> None:
    camera.set_trigger("Line1")
    frames = camera.frames(timeout=10)
    camera.features.update(UserOutputValueAll=7, SimLineInput=True)
    camera.execute("SimLinePulse")
    next(frames).release()
    assert camera.features["SimFrameCount"] == 1


def test_a_settings_file_keeps_the_wiring(camera: cugrab.Camera, tmp_path: Path) -> None:
    camera.features.update(LineSelector="Line1", LineSource="UserOutput0", UserOutputValueAll=1)
    camera.features.update(LineSelector="Line2", LineInverter=True)
    camera.save(tmp_path / "wired.pfs")
    with cugrab.Camera("sim", device="cpu") as other:
        other.load(tmp_path / "wired.pfs", lenient=True)
        assert other.features["LineStatusAll"] == 0b110

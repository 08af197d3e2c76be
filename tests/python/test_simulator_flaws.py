"""The simulators' dark and flat scenes, their flaws, and their automatic exposure."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import cugrab

Pixels = NDArray[Any]


def open_simulator(name: str = "sim", **features: Any) -> cugrab.Camera:
    camera = cugrab.Camera(name, device="cpu")
    camera.features.update({"Width": 64, "Height": 48, "AcquisitionFrameRate": 200, **features})
    return camera


def take(count: int = 1, name: str = "sim", **features: Any) -> Pixels:
    """Returns a stack of frames, unpacked and in RGB order."""
    with open_simulator(name, **features) as camera:
        format = str(camera.features["PixelFormat"])
        plain = cugrab.rgb if format.startswith(("YUV", "BGR", "RGBa")) else cugrab.unpack
        return np.array([plain(frame).numpy().astype(int) for frame in camera.frames(count)])


def test_the_flat_follows_exposure_and_gain_and_the_dark_does_not() -> None:
    assert np.all(take(Scene="Flat") == 153)
    assert np.all(take(Scene="Flat", ExposureTime=2000, Gain=6.0206) == 61)
    assert np.all(take(Scene="Flat", Gain=6) == 255)
    assert np.all(take(Scene="Dark", Gain=48) == 0)
    assert np.all(take(Scene="Dark", Gain=48, SimBlackLevel=0.2) == 51)


def test_every_format_shows_the_same_flaws() -> None:
    flaws = {"Scene": "Flat", "SimVignetting": 0.5, "SimBlackLevel": 0.04}
    flaws |= {"SimHotPixels": 5, "SimDeadPixels": 5}
    expected = take(PixelFormat="Mono16", **flaws)[0] / 65535
    with open_simulator() as camera:
        formats = camera.features.info("PixelFormat").choices
    for format in formats:
        depth = next((bits for bits in (10, 12, 14, 16) if str(bits) in format), 8)
        frame = take(PixelFormat=format, **flaws)[0].reshape(48, 64, -1)
        full = 2**depth - 1
        both_roundings = 0.5 / full + 0.5 / 65535
        assert np.abs(frame / full - expected[..., None]).max() <= both_roundings, format


def test_vignetting_dims_the_light_before_it_saturates() -> None:
    y, x = np.mgrid[-23.5:24, -31.5:32]
    shading = 1 - 0.5 * (x**2 + y**2) / (31.5**2 + 23.5**2)
    frame = take(Scene="Flat", SimVignetting=0.5, Gain=6.0206)[0]
    assert np.abs(frame - np.minimum(306 * shading, 255)).max() < 0.51
    assert np.abs(take(SimVignetting=0.5)[0] - take()[0] * shading).max() < 1.01


def test_a_cast_changes_red_and_blue() -> None:
    cast = {"Scene": "Flat", "SimColourCast": 1 / 3}
    assert np.all(take(PixelFormat="RGB8", **cast) == [204, 153, 102])
    assert take(PixelFormat="BayerGB8", **cast)[0, :2, :2].tolist() == [[153, 102], [204, 153]]
    assert np.all(take(**cast) == 153)


def test_noise_has_its_deviation_and_repeats_with_its_seed() -> None:
    noisy = {"Scene": "Flat", "PixelFormat": "Mono12", "SimNoise": 0.01}
    frames = take(2, **noisy)
    assert frames.std() == pytest.approx(40.95, rel=0.05)
    assert frames.mean() == pytest.approx(2457, abs=3)
    assert abs(np.corrcoef(frames.reshape(2, -1))[0, 1]) < 0.1
    assert np.array_equal(frames, take(2, "sim-gige", **noisy))
    assert not np.array_equal(frames, take(2, SimSeed=2, **noisy))
    assert take(Gain=20, ExposureTime=100, SimBlackLevel=0.4, **noisy).std() > 380


def test_bad_pixels_are_as_many_as_asked_for_and_stay_in_place() -> None:
    bad = {"SimHotPixels": 300, "SimDeadPixels": 200}
    dark, flat = take(2, Scene="Dark", **bad), take(Scene="Flat", **bad)[0]
    assert np.array_equal(dark[0], dark[1])
    assert np.array_equal(dark[0] > 0, flat > 153)
    assert ((flat > 153).sum(), (flat == 0).sum()) == (300, 200)
    assert not np.array_equal(dark[0], take(Scene="Dark", SimSeed=2, **bad)[0])
    assert np.all(take(Scene="Dark", Width=3, Height=1, **bad) > 0)


def test_a_test_pattern_has_no_flaws() -> None:
    assert np.all(take(Scene="FrameId", SimNoise=0.5, SimHotPixels=9, ExposureAuto="Once") == 1)


@pytest.mark.parametrize("name", ["sim", "sim-gige"])
@pytest.mark.parametrize("gain", [0, 40])
def test_exposure_settles_once(name: str, gain: int) -> None:
    with open_simulator(name, Gain=gain, ExposureTime=5000, ExposureAuto="Once") as camera:
        camera.features["Scene"] = "Flat"
        means = [frame.numpy().mean() for frame in camera.frames(20)]
        assert means[-1] == pytest.approx(102, abs=3)
        assert camera.features["ExposureAuto"] == "Off"
        assert camera.features["ExposureTime"] == pytest.approx(6667 / 10 ** (gain / 20), rel=0.03)


def test_continuous_exposure_follows_the_light_and_locks_the_time(tmp_path: Path) -> None:
    with open_simulator(Scene="Flat") as camera:
        camera.save(tmp_path / "manual.pfs")
        camera.features["ExposureAuto"] = "Continuous"
        with pytest.raises(cugrab.InputError, match="automatic mode"):
            camera.features["ExposureTime"] = 100
        for gain in (0, 20):
            camera.features["Gain"] = gain
            means = [frame.numpy().mean() for frame in camera.frames(20)]
            assert means[-1] == pytest.approx(102, abs=3)
        assert camera.features["ExposureAuto"] == "Continuous"
        camera.load(tmp_path / "manual.pfs")
        assert (camera.features["ExposureAuto"], camera.features["ExposureTime"]) == ("Off", 10000)


def test_exposure_stops_at_its_limit_in_the_dark() -> None:
    with open_simulator(Scene="Dark", ExposureAuto="Once") as camera:
        assert sum(1 for _ in camera.frames(4)) == 4
        assert (camera.features["ExposureAuto"], camera.features["ExposureTime"]) == ("Off", 1e5)

"""The command against makers' own descriptions, which are not part of the project.

CUGRAB_TEST_DATA has them in cameras/, and beside that folder is tools/vendor_camera.py, which
serves one at 127.0.0.1. Byte i of its frames is i % 251.
"""

import importlib.util
import json
import os
import pathlib
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

DATA = pathlib.Path(os.environ.get("CUGRAB_TEST_DATA", "absent"))
SERVER = DATA.parent / "tools" / "vendor_camera.py"
DESCRIPTIONS = sorted(path.stem for path in DATA.glob("cameras/*.zip"))
ONE_OF_EACH_MAKER = ["FLIR-BFS-PGE-23S6C", "Basler-acA1920-25gm", "AVT_Manta_G235C"]
GRAB = ["cugrab", "grab", "-c", "127.0.0.1", "--json"]

pytestmark = pytest.mark.skipif(
    not (SERVER.exists() and DESCRIPTIONS),
    reason="CUGRAB_TEST_DATA has no makers' descriptions, or no server for them beside it",
)


@pytest.fixture(scope="module")
def serve():
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("vendor_camera", SERVER)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return lambda name, **options: module.VendorCamera(
        DATA / "cameras" / f"{name}.zip", still=True, **options
    )


def run(*command, status=0):
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == status, result.stderr
    return result


def wait_until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up, "that never came true"
        time.sleep(0.01)


def reference_sobel(height, width):
    pixels = np.pad((np.arange(height * width) % 251).reshape(height, width), 1, mode="edge")
    down = pixels[:-2] + 2 * pixels[1:-1] + pixels[2:]
    across = pixels[:, :-2] + 2 * pixels[:, 1:-1] + pixels[:, 2:]
    return np.minimum(abs(down[:, 2:] - down[:, :-2]) + abs(across[2:] - across[:-2]), 255)


def change_as_another_program(camera):
    """Gives the exposure, the gain, the size and the format new values, where they can be set."""
    wanted = {"ExposureTimeAbs": 3000, "ExposureTime": 3000, "ExtendedExposure": 3000}
    wanted |= {"GainRaw": 40, "Gain": 4, "DigitalGain": "TWOX", "Width": 160, "Height": 120}
    listed = json.loads(run("cugrab", "features", "-c", "127.0.0.1", "--json").stdout)
    (formats,) = [feature["choices"] for feature in listed if feature["name"] == "PixelFormat"]
    wanted["PixelFormat"] = "Mono12Packed" if "Mono12Packed" in formats else formats[-1]
    offered = {feature["name"]: feature for feature in listed if feature["name"] in wanted}
    before = {name: camera.value(name) for name, feature in offered.items() if feature["writable"]}
    for name in before:
        camera.set(name, wanted[name])
    after = {name: camera.value(name) for name in before}
    assert after != before
    return after


@pytest.mark.parametrize("memory", ["mapped", "managed"])
@pytest.mark.parametrize("trigger", ["Off", "Software"])
@pytest.mark.parametrize("name", ONE_OF_EACH_MAKER)
def test_sobel_equals_the_reference(serve, tmp_path, gpu, name, trigger, memory):
    check_sobel(serve, tmp_path, name, trigger, "--device", gpu, "--memory", memory)


@pytest.mark.parametrize("name", ONE_OF_EACH_MAKER)
def test_sobel_of_triggered_frames_on_the_cpu(serve, tmp_path, name):
    check_sobel(serve, tmp_path, name, "Software", "--device", "cpu")


def check_sobel(serve, folder, name, trigger, *options):
    """The camera has crashed with jumbo packets and a trigger on, behind an ordinary switch."""
    with serve(name, mtu=1500, acquiring=True, GevSCPSPacketSize=8228, TriggerMode="On") as camera:
        size = ["--set", "Width=640", "--set", "Height=200", "--trigger", trigger]
        result = run(*GRAB, *size, *options, "-n", "5", "-o", str(folder / "%d.npy"))
        is_triggered = camera.value("TriggerMode", TriggerSelector="FrameStart") == "On"
    assert is_triggered == (trigger == "Software")
    assert json.loads(result.stdout)["cameras"][0]["saved"] == 5
    for number in range(5):
        assert np.array_equal(np.load(folder / f"{number}.npy"), reference_sobel(200, 640))


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_a_camera_starts_quickly_and_gets_its_settings_back(serve, tmp_path, name):
    saved = str(tmp_path / "saved.pfs")
    with serve(name) as camera:
        settings = change_as_another_program(camera)

        def present_settings():
            return {feature: camera.value(feature) for feature in settings}

        run("cugrab", "features", "-c", "127.0.0.1", "--save", saved)
        camera.power_cycle()
        run("cugrab", "features", "-c", "127.0.0.1", "--load", saved, "Width")
        assert present_settings() == pytest.approx(settings)

        camera.reads = 0
        with subprocess.Popen([*GRAB, "--device", "cpu", "-p", "none"]) as grab:
            try:
                wait_until(lambda: camera.frames > 0)
                assert camera.reads_before_first_frame < 1500
                camera.power_cycle()
                wait_until(lambda: camera.frames > 0)
                assert camera.reads_before_first_frame < 1500
                assert present_settings() == pytest.approx(settings)
            finally:
                grab.send_signal(signal.SIGINT)


@pytest.mark.parametrize("name", ["FLIR_ORX_10G_51S5M", "Basler-a2A2600-20gmBAS"])
def test_a_frame_rate_is_enabled_and_the_temperature_is_shown(serve, name):
    features = ["AcquisitionFrameRate=10", "DeviceTemperature"]
    with serve(name) as camera:
        shown = run("cugrab", "features", "-c", "127.0.0.1", *features).stdout
        assert camera.value("AcquisitionFrameRateEnable")
        assert camera.value("AcquisitionFrameRate") == pytest.approx(10)
    assert "DeviceTemperature = " in shown


def test_baslers_own_pixel_code_is_unpacked(serve, tmp_path):
    with serve("Basler-scA1300-32gm", PixelFormat="BayerBG12Packed"):
        run(*GRAB, "--device", "cpu", "-n", "1", "-p", "unpack", "-o", str(tmp_path / "a.npy"))
    assert np.load(tmp_path / "a.npy")[0, 2:4].tolist() == [0x034, 0x050]


@pytest.mark.parametrize("access", ["control", "exclusive"])
def test_another_hosts_control_is_named(serve, access):
    with serve("AVT_Manta_G235C", controlled=access):
        assert "in use by another program" in run(*GRAB, status=2).stderr


@pytest.mark.parametrize("holds", [True, False])
@pytest.mark.parametrize(
    "name", ["FLIR-BFS-PGE-23S6C", "Basler-a2A2600-20gmBAS", "Basler-acA1920-25gm"]
)
def test_a_user_output_follows_the_condition(serve, name, holds):
    decision = ["-p", "none", "--save-if", str(int(holds)), "--signal", "UserOutput1"]
    with serve(name) as camera:
        camera.set("UserOutputSelector", "UserOutput1")
        camera.set("UserOutputValue", not holds)
        run(*GRAB, "--device", "cpu", "-n", "2", *decision)
        assert camera.value("UserOutputValue", UserOutputSelector="UserOutput1") == holds


def test_a_sync_output_follows_the_condition_and_leaves_the_others(serve):
    decision = ["-p", "none", "--save-if", "1", "--signal", "SyncOut2"]
    with serve("AVT_Manta_G235C", SyncOutLevels=1) as camera:
        run(*GRAB, "--device", "cpu", "-n", "2", *decision)
        assert camera.value("SyncOutLevels") == 3

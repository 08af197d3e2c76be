"""`cugrab calibrate` makes what the stages `flatfield` and `defects` read."""

import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from command import cugrab_command, refusal
from numpy.typing import NDArray

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder")

Pixels = NDArray[Any]


def simulator(name: str = "sim", **features: Any) -> list[str]:
    features = {"Width": 96, "Height": 64, "AcquisitionFrameRate": 500, **features}
    return ["-c", name, *(f"--set={name}={value}" for name, value in features.items())]


def calibrate(kind: str, *options: Any, to: str = "out.tif") -> tuple[Pixels, dict[str, Any]]:
    result = cugrab_command("calibrate", kind, *options, "-o", to, "--json")
    report = json.loads(result.stdout)
    assert all(f"warning: {warning}" in result.stderr for warning in report["warnings"])
    return cugrab.read_image(to, device="cpu").numpy().astype(int), report


def stack(frames: Pixels, format: str) -> list[str]:
    """Returns the options of a camera that plays these frames."""
    frames.astype("u1" if format.endswith("8") else "<u2").tofile("frames.raw")
    size = [f"--set=Width={frames.shape[2]}", f"--set=Height={frames.shape[1]}"]
    return ["-c", "file:frames.raw", *size, f"--set=PixelFormat={format}", "-n", str(len(frames))]


def picture(camera: list[str], pipeline: str) -> Pixels:
    cugrab_command("grab", *camera, "-n", 1, "-p", pipeline, "-o", "picture.npy")
    return np.asarray(np.load("picture.npy"), float)


@pytest.mark.parametrize(
    ("format", "full", "file"),
    [
        ("Mono8", 255, "pgm"),
        ("Mono12p", 4095, "png"),
        ("BayerRG10Packed", 1023, "tif"),
        ("BayerGB16", 65535, "npy"),
        ("RGB12", 4095, "png"),
        ("BGR8", 255, "ppm"),
    ],
)
def test_calibrations_remove_vignetting_and_bad_pixels(format: str, full: int, file: str) -> None:
    flaws = {"SimVignetting": 0.5, "SimBlackLevel": 0.04, "SimNoise": 0.005}
    flaws |= {"SimHotPixels": 20, "SimDeadPixels": 10}
    capped = simulator(PixelFormat=format, Scene="Dark", **flaws)
    lit = simulator(PixelFormat=format, Scene="Flat", **flaws)
    for kind, camera in [("dark", capped), ("flat", lit)]:
        report = calibrate(kind, *camera, to=f"{kind}.{file}")[1]
        assert (report["frames"], report["warnings"]) == (32, [])
    assert calibrate("defects", *capped)[1]["bright_pixels"] == 20
    bad, report = calibrate("defects", *lit, to="bad.png")
    assert (report["bright_pixels"], report["dark_pixels"], report["warnings"]) == (20, 10, [])

    corrections = f"flatfield dark=dark.{file} flat=flat.{file} | defects map=bad.png"
    for scene in ("Flat", "Conveyor"):
        settings = {"PixelFormat": format, "Scene": scene, "ExposureTime": 8000}
        perfect = picture(simulator(**settings), "unpack" if format != "BGR8" else "rgb")
        camera = simulator(**settings, **(flaws | {"SimNoise": 0}))
        raw = picture(camera, "unpack" if format != "BGR8" else "rgb")
        # A repaired pixel is an estimate, which only a plain surface makes exact.
        compared = bad >= 0 if scene == "Flat" else bad == 0
        errors = [
            np.abs(image - perfect * image.mean() / perfect.mean())[compared].max() / full
            for image in (raw, picture(camera, corrections))
        ]
        assert errors[0] > 0.05, scene
        assert errors[1] < 0.012, scene


@pytest.mark.parametrize("file", ["a.tif", "a.TIFF", "a.PNG", "a.npy", "100%d.pgm"])
@pytest.mark.parametrize(("format", "full"), [("Mono8", 255), ("BayerGR12", 4095)])
def test_a_file_holds_the_rounded_mean(format: str, full: int, file: str) -> None:
    frames = np.random.default_rng(1).integers(0, full + 1, (6, 9, 13))
    mean, report = calibrate("flat", *stack(frames, format), to=file)
    assert np.array_equal(mean, np.floor(frames.mean(0) + 0.5))
    assert (report["kind"], report["file"], report["format"]) == ("flat", file, format)
    assert report["level"] == pytest.approx(frames.mean() / full, abs=0.01)


def test_a_file_plays_once_and_no_further_than_asked() -> None:
    camera = stack(np.arange(0, 50, 10).reshape(5, 1, 1), "Mono8")[:-2]
    mean, report = calibrate("dark", *camera)
    assert (mean.item(), report["frames"]) == (20, 5)
    assert "only 5 of 32 frames" in report["warnings"][0]
    assert calibrate("dark", *camera, "-n", 3)[0].item() == 10


def test_the_most_frames_do_not_overflow() -> None:
    assert calibrate("flat", *stack(np.full((65536, 1, 1), 65535), "Mono16"))[0].item() == 65535


def test_one_row_is_the_mean_of_all_rows() -> None:
    frames = np.random.default_rng(2).integers(0, 4096, (3, 7, 11, 3))
    row = calibrate("flat", *stack(frames, "RGB12"), "--one-row", to="row.npy")[0]
    assert np.array_equal(row, np.floor(frames.mean((0, 1)) + 0.5)[None])


def test_the_cameras_options_apply() -> None:
    swapped = simulator("sim-gige", Scene="Flat", PixelFormat="Mono12", SimBigEndian=1)
    assert "byte order" in refusal("calibrate", "flat", *swapped, "-o", "out.tif")
    options = ["--byte-order", "big", "--as", "BayerBG12", "--receiver", "aravis", "-n", 3]
    mean, report = calibrate(
        "flat", *swapped, *options, "--trigger", "Software", "--trigger-rate", 100
    )
    assert np.all(mean == 2457)
    assert (report["format"], report["frames"]) == ("BayerBG12", 3)


@pytest.mark.parametrize(
    ("kind", "features", "warning"),
    [
        ("flat", {"Scene": "Flat", "Gain": 5, "SimVignetting": 0.5}, "saturated"),
        ("flat", {"Scene": "Flat", "PixelFormat": "BayerRG8", "SimColourCast": 0.7}, "saturated"),
        ("flat", {"Scene": "Flat", "ExposureTime": 2000}, "too dark"),
        (
            "flat",
            {"Scene": "Flat", "PixelFormat": "RGB8", "SimColourCast": 0.9, "ExposureTime": 5000},
            "too dark in one colour",
        ),
        ("flat", {"Scene": "Conveyor", "Width": 320, "Height": 240}, "not even"),
        ("flat", {"Scene": "Flat", "ExposureAuto": "Continuous"}, "ExposureAuto is Continuous"),
        ("dark", {"Scene": "Flat"}, "not dark:"),
        ("dark", {"Scene": "Flat", "ExposureTime": 1500, "SimVignetting": 1}, "not dark every"),
        ("defects", {"Scene": "Flat", "Gain": 10}, "saturated"),
        ("defects", {"Scene": "Dark", "SimHotPixels": 100}, "stand out"),
    ],
)
def test_a_doubtful_scene_gets_a_warning(kind: str, features: dict[str, Any], warning: str) -> None:
    warnings = calibrate(kind, *simulator(**features), "-n", 2)[1]["warnings"]
    assert len(warnings) == 1
    assert warning in warnings[0]


@pytest.mark.parametrize("format", ["Mono12", "BayerRG12", "RGB12"])
@pytest.mark.parametrize(("light", "black", "count"), [(0, 0, 1), (0, 100, 8), (3000, 100, 1)])
def test_exactly_the_defects_are_found(format: str, light: int, black: int, count: int) -> None:
    """The scene has shot noise, clipped read noise, strong vignetting and unequal colours."""
    random = np.random.default_rng(3)
    y, x = np.mgrid[-1:1:101j, -1:1:131j]
    scene = light * (1 - 0.35 * (x**2 + y**2))
    if format == "BayerRG12":
        scene[::2, ::2] *= 0.6
        scene[1::2, 1::2] *= 0.4
    scene = scene[..., None] * ([0.6, 1, 0.4] if format == "RGB12" else [1])
    shape = (count, *scene.shape)
    frames = black + random.poisson(scene, shape) + random.normal(0, 12, shape)

    bad = np.zeros((101, 131), bool)
    bad[[0, 0, 100, 100, 1, 50, 0], [0, 130, 0, 130, 70, 0, 33]] = True
    bad[40:43, 60:63] = True
    bad[10:90, 100] = True
    frames[:, bad, -1] = 0 if light else 400
    frames[:, 20, 20, 0] = 4095
    bad[20, 20] = True
    found, report = calibrate("defects", *stack(np.clip(frames, 0, 4095).round(), format))
    assert np.array_equal(found, 255 * bad)
    assert report["bright_pixels"] == (1 if light else bad.sum())
    assert report["bright_pixels"] + report["dark_pixels"] == bad.sum()


@pytest.mark.parametrize(("noise", "stuck"), [(3, [[0, 0], [30, 41]]), (0.2, [])])
def test_noise_reveals_a_pixel_that_is_stuck_at_the_scenes_level(
    noise: float, stuck: list[list[int]]
) -> None:
    """With little noise, many sound pixels never change either."""
    frames = np.random.default_rng(4).normal(150, noise, (32, 64, 96)).round()
    frames[:, [0, 30], [0, 41]] = 150
    found = calibrate("defects", *stack(frames, "BayerRG8"))[0]
    assert np.argwhere(found).tolist() == stuck


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (1, 40), (40, 1), (5, 3)])
def test_a_small_frame_has_no_false_defects(size: tuple[int, int]) -> None:
    camera = simulator(Scene="Flat", PixelFormat="BayerRG8", Width=size[0], Height=size[1])
    found = calibrate("defects", *camera, "--set=SimColourCast=0.5", "-n", 1)[0]
    assert found.shape == size[::-1]
    assert not found.any()


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("flat -o old.jpg", "read back unchanged"),
        ("flat -o old.raw", "read back unchanged"),
        ("flat -o old.ppm", ".pgm"),
        ("flat -o -", "read back unchanged"),
        ("flat -o old.tif/new.tif", "old.tif"),
        ("flat -o old.tif -n 0", "from 1 up"),
        ("flat -o old.tif -n 65537", "1 to 65536"),
        ("flat -o old.tif --one-row --set PixelFormat=BayerRG8", "differ in colour"),
        ("flat -o old.tif --as Mono16", "Mono16"),
        ("flat -o old.tif --trigger-rate 5", "--trigger Software"),
        ("flat -o old.tif -c sim", "one camera"),
        ("defects -o old.tif --one-row", "every row"),
        ("bright -o old.tif", "dark, flat or defects"),
        ("flat", "--output"),
    ],
)
def test_bad_input_is_refused_before_any_frame(words: str, reason: str) -> None:
    Path("old.tif").write_text("old")
    assert reason in refusal("calibrate", *simulator(), "--trigger", "Line0", *words.split())
    assert os.listdir() == ["old.tif"]
    assert Path("old.tif").read_text() == "old"


def test_frames_that_cannot_be_averaged_are_refused() -> None:
    cugrab.write_image("frames/1.pgm", np.zeros((4, 4), "u1"))
    cugrab.write_image("frames/2.pgm", np.zeros((4, 5), "u1"))
    np.save("floats.npy", np.zeros((8, 8), "f4"))
    for played, output, reason in [
        ("frames", "out.tif", "frame 1 is 5x4"),
        ("frames", "frames/3.pgm", "among the frames"),
        ("frames/1.pgm", "frames/1.pgm", "an input too"),
        ("floats.npy", "out.tif", "integer samples"),
    ]:
        assert reason in refusal("calibrate", "dark", "-c", f"file:{played}", "-o", output)
    assert not Path("out.tif").exists()


@pytest.mark.parametrize(
    "failure", ["--trigger Line0 --timeout 0.1", "--set SimUnplugEvery=3 --no-reconnect"]
)
def test_a_failure_keeps_the_old_file(failure: str) -> None:
    Path("old.tif").write_text("old")
    cugrab_command("calibrate", "dark", *simulator(), *failure.split(), "-o", "old.tif", status=1)
    assert os.listdir() == ["old.tif"]
    assert Path("old.tif").read_text() == "old"


@pytest.mark.parametrize("has_frames", [False, True])
def test_an_interrupt_saves_the_frames_so_far(has_frames: bool) -> None:
    Path("old.tif").write_text("old")
    # The camera vanishes after three frames, or waits for a trigger. Either way, a warning says so.
    camera = simulator(Scene="Flat", SimUnplugEvery=3, SimUnplugTime=1000)
    options = [] if has_frames else ["--trigger", "Line0"]
    command = ["cugrab", "calibrate", "flat", *camera, *options, "-o", "old.tif"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        assert "will be replaced" in process.stderr.readline()
        if has_frames:
            assert "warning" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        messages = process.stderr.read()
    if has_frames:
        assert process.returncode == 0
        assert "only 3 of 32" in messages
        assert np.all(cugrab.read_image("old.tif", device="cpu").numpy() == 153)
    else:
        assert process.returncode == 1
        assert Path("old.tif").read_text() == "old"


def test_python_makes_the_same_files_and_logs_warnings(caplog: pytest.LogCaptureFixture) -> None:
    features = {"Scene": "Flat", "PixelFormat": "BayerRG12p", "SimDeadPixels": 7, "Gain": 1}
    expected = calibrate("flat", *simulator(**features), "-n", 4)[0]
    with cugrab.Camera("sim", device="cpu") as camera:
        camera.features.update(features, Width=96, Height=64)
        flat = cugrab.calibrate(camera, "flat", Path("flat.png"), count=4)
        assert np.array_equal(flat.image.numpy(), expected)
        assert np.array_equal(cugrab.read_image("flat.png", device="cpu").numpy(), expected)
        assert cugrab.calibrate(camera, "defects", count=1).dark_pixels == 7
        assert not caplog.text
        assert cugrab.calibrate(camera, "dark", count=1).warnings[0] in caplog.text
        with pytest.raises(cugrab.InputError, match="not -1"):
            cugrab.calibrate(camera, "dark", count=-1)


def test_python_writes_nothing_after_a_timeout_or_an_interrupt() -> None:
    with cugrab.Camera("sim", device="cpu") as camera:
        camera.set_trigger("Line0")
        with pytest.raises(cugrab.CameraError, match=r"within 0\.1 s"):
            cugrab.calibrate(camera, "dark", "dark.tif", timeout=0.1)
        handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            with pytest.raises(KeyboardInterrupt):
                cugrab.calibrate(camera, "dark", "dark.tif", timeout=60)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)
    assert not os.listdir()

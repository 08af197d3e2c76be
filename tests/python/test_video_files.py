"""Video files from the command and from Python, as FFmpeg reads them."""

import json
import os
import pathlib
import resource
import subprocess
import time

import numpy as np
import pytest
from command import cugrab_command, refusal
from videos import pictures, probe, with_video_tools  # noqa: F401

import cugrab

both_containers = pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])

SIM = ["grab", "-c", "sim", "-p", "none", "--set", "Width=64", "--set", "Height=48"]
COLOURS = np.array(
    [(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255), (90, 160, 40)]
)
BARS = np.repeat(COLOURS, 32, axis=0)[None].repeat(32, axis=0)


def sim(*words, **features):
    settings = [f"--set={name}={value}" for name, value in features.items()]
    return json.loads(cugrab_command(*SIM, *settings, *words, "--json").stdout)["cameras"]


def recorded_times(folder):
    """A simulator on a busy machine stamps some frames late, so its rate gives no times."""
    times_ns = np.genfromtxt(f"{folder}/index.csv", delimiter=",", names=True)["camera_time_ns"]
    return (times_ns - times_ns[0]) / 1e9


def mosaic(rgb):
    y, x = np.indices(rgb.shape[:2])
    return rgb[y, x, y % 2 + x % 2]


@pytest.mark.parametrize(
    ("format", "pixels"),
    [
        ("RGB8", BARS.astype("u1")),
        ("BGR8", BARS[..., ::-1].astype("u1")),
        ("RGB16", (BARS * 257).astype("u2")),
        ("RGB32f", (BARS / 255).astype("f4")),
        ("BayerRG12", (mosaic(BARS) * 4095 // 255).astype("u2")),
    ],
)
def test_colours_survive(format, pixels, device):
    pixels.tofile("in.raw")
    settings = ["--set=Width=192", "--set=Height=32", f"--set=PixelFormat={format}"]
    if format == "RGB32f":
        np.save("in.npy", pixels)
    source = ["file:in.npy"] if format == "RGB32f" else ["file:in.raw", *settings]
    command = ["cugrab", "grab", "-c", *source, "-p", "none", "-o", "v.mp4", "--device", device]
    subprocess.run(command, check=True)
    with cugrab.VideoWriter("v.mkv") as video:
        video.add(cugrab.from_numpy(pixels, format, device=device))
    for name in ["v.mp4", "v.mkv"]:
        stream, _ = probe(name)
        assert (stream["color_range"], stream["color_space"]) == ("tv", "bt709")
        assert np.abs(pictures(name)[0, 16, 16::32] - COLOURS).max() <= 4


@pytest.mark.parametrize("size", [(1, 1), (37, 21), (322, 17)])
@pytest.mark.parametrize("level", [0, 100, 255, (200, 30, 90)])
def test_an_odd_size_repeats_its_edge(size, level):
    with cugrab.VideoWriter("v.mp4") as video:
        video.add(np.full((*size[::-1], np.size(level)), level, "u1"))
    (picture,) = pictures("v.mp4")
    assert picture.shape[1::-1] == tuple(max(16, n + n % 2) for n in size)
    assert np.abs(picture - level).max() <= 2


@pytest.mark.parametrize("format", ["Mono12p", "BayerGB10Packed", "YUV422_8"])
def test_packed_formats_look_like_plain_ones(format):
    plain = "Mono8" if "Mono" in format else "RGB8"
    for name in [format, plain]:
        sim("-n", 1, "-o", f"{name}.mp4", PixelFormat=name, Scene="Flat")
    assert abs(pictures(f"{format}.mp4").mean() - pictures(f"{plain}.mp4").mean()) < 3


@both_containers
def test_a_lost_frame_leaves_a_pause(name):
    features = {"AcquisitionFrameRate": 200, "SimFrameLoss": 0.3, "Scene": "FrameId"}
    (report,) = sim("-n", 30, "-o", name, "-o", "%02d.pgm", "--record", "run", **features)
    assert report["lost"] > 0
    (video,) = report["videos"]
    assert (video["output"], video["saved"], video["unsaved"]) == (name, 30, 0)
    assert isinstance(video["hardware_encoder"], bool)
    ids = np.array([cugrab.read_image(f"{i:02}.pgm").numpy()[0, 0] for i in range(30)], int)
    assert probe(name)[1] == pytest.approx(recorded_times("run"), abs=2e-4)
    assert np.abs(pictures(name).mean(axis=(1, 2, 3)) - ids).max() <= 3


@both_containers
def test_a_restarted_clock_leaves_a_pause_as_long_as_the_outage(name):
    features = {"SimUnplugEvery": 10, "SimUnplugTime": 0.3, "AcquisitionFrameRate": 200}
    start = time.monotonic()
    (report,) = sim("-n", 15, "-o", name, **features)
    steps = np.diff(probe(name)[1])
    assert (report["reconnects"], len(steps)) == (1, 14)
    assert steps.min() > 0
    assert 0.3 <= steps.max() <= time.monotonic() - start


@pytest.mark.parametrize(
    ("options", "rate"),
    [([], 30), (["--set=AcquisitionFrameRate=500"], 500), (["--video-rate=2"], 2)],
)
def test_a_file_without_times_gets_a_steady_rate(options, rate):
    cugrab.write_image("in.pgm", np.zeros((16, 16), "u1"))
    cugrab_command("grab", "-c", "file:in.pgm", "-n", 6, "-o", "v.mp4", *options)
    assert probe("v.mp4")[1] == pytest.approx(np.arange(6) / rate, abs=1e-4)


@pytest.mark.parametrize("source", ["in.raw", "-"])
def test_raw_frames_get_a_steady_rate(source):
    frames = bytes(4 * 16 * 16)
    pathlib.Path("in.raw").write_bytes(frames)
    grab = ["cugrab", "grab", "--device=cpu", "-c", f"file:{source}", "-o", "v.mp4"]
    grab += ["--set=Width=16", "--set=Height=16", "--set=PixelFormat=Mono8"]
    subprocess.run(grab, input=frames, check=True, timeout=120)
    assert probe("v.mp4")[1] == pytest.approx(np.arange(4) / 30, abs=1e-4)


def test_a_recording_keeps_its_times_as_it_loops():
    sim("-n", 4, "--record", "run", AcquisitionFrameRate=100)
    cugrab_command("grab", "-c", "file:run", "-n", 10, "-o", "v.mkv")
    steps = np.diff(recorded_times("run"))
    # The step from the end back to the start repeats the step before it.
    expected = np.resize([*steps, steps[-1]], 9)
    assert np.diff(probe("v.mkv")[1]) == pytest.approx(expected, abs=1e-4)


def test_another_size_is_scaled_to_fit():
    os.mkdir("in")
    cugrab.write_image("in/0.pgm", np.full((32, 64), 50, "u1"))
    cugrab.write_image("in/1.png", np.full((99, 99, 3), (0, 200, 0), "u1"))
    result = cugrab_command("grab", "-c", "file:in", "-p", "none", "-o", "v.mp4")
    assert "scaled to fit" in result.stderr
    first, second = pictures("v.mp4")
    assert np.abs(first - 50).max() <= 2
    assert np.abs(second[16, [4, 32]] - [(0, 0, 0), (0, 200, 0)]).max() <= 6


def test_a_condition_leaves_pauses_and_blobs_are_drawn():
    frames = np.zeros((6, 32, 32), "u1")
    frames[[1, 2, 5], 8:24, 8:24] = 255
    frames.tofile("in.raw")
    source = ["-c", "file:in.raw", "--set=Width=32", "--set=Height=32"]
    cugrab_command("grab", *source, "-p", "blobs", "--save-if", "blobs.count > 0", "-o", "v.mp4")
    assert probe("v.mp4")[1] == pytest.approx([0, 1 / 30, 4 / 30], abs=1e-4)
    assert np.ptp(pictures("v.mp4"), axis=3).max() > 50


def test_each_camera_and_each_output_gets_its_file():
    name = 'new/a "b" ! fakesink 100%%.MP4'
    sim("-c", "sim", "-n", 3, "-o", name, "-o", "%c.mkv", "-o", "last.png", PixelFormat="Mono16")
    for camera in range(2):
        assert len(probe(f'new/a "b" ! fakesink 100%-cam{camera}.MP4')[1]) == 3
        assert len(probe(f"{camera}.mkv")[1]) == 3
        assert cugrab.read_image(f"last-cam{camera}.png").format == "Mono16"


@both_containers
def test_a_killed_run_loses_less_than_a_second(name):
    command = [
        "cugrab",
        "grab",
        "-c",
        "file:-",
        "--set=PixelFormat=Mono8",
        "--set=Width=16",
        "--set=Height=16",
        "--device=cpu",
    ]
    with subprocess.Popen([*command, "-o", name], stdin=subprocess.PIPE) as process:
        process.stdin.write(bytes(16 * 16 * 100))
        process.stdin.flush()
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline and not has_frames(name, 100 - 15):
            time.sleep(0.1)
        process.kill()
    assert has_frames(name, 100 - 15)


def has_frames(name, count):
    try:
        return len(probe(name)[1]) >= count
    except (subprocess.CalledProcessError, LookupError):
        return False


@both_containers
def test_a_full_disk_ends_the_run_and_leaves_a_playable_file(name):
    np.random.default_rng(1).integers(0, 256, (300, 32, 32), "u1").tofile("in.raw")
    command = ["cugrab", "grab", "-c", "file:in.raw", "--set=Width=32", "--set=Height=32"]
    result = subprocess.run(
        [*command, "-p", "none", "--device=cpu", "--json", "-o", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
        env={**os.environ, "GST_REGISTRY_UPDATE": "no", "ORC_CODE": "backup"},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode == 1
    assert f"cannot write '{name}'" in result.stderr
    saved = json.loads(result.stdout)["cameras"][0]["saved"]
    assert 30 < saved < 300
    assert has_frames(name, saved - 15)


def test_the_first_encoder_that_works_is_used():
    result = cugrab_command(*SIM, "-n", 3, "-o", "v.mp4", "--encoder=none,jpegenc,openh264enc")
    assert b"to v.mp4, encoded by openh264enc in software" in result.stdout
    assert len(probe("v.mp4")[1]) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "old.mp4", "--encoder", "x264enc ! fakesink"], "GStreamer has no 'x264enc ! f"),
        (["-o", "old.mp4", "-o", "link.mkv"], "two outputs"),
        (["-o", "old.mp4", "-p", "tensor"], "needs pictures"),
        (["-o", "old.mp4", "--bitrate", "0"], "bit rate"),
        (["-o", "old.mp4", "--video-rate", "1e6"], "rate is from"),
        (["-o", "old.mp4/v.mp4"], "cannot write"),
        (["-o", "%d.mp4"], "no frame number"),
        (["-o", "rtmp://127.0.0.1/v.mp4"], "names no video"),
        (["-o", "v.png", "--bitrate", "100"], "need a video"),
    ],
)
def test_bad_options_change_nothing(options, cause):
    pathlib.Path("old.mp4").write_text("kept")
    os.symlink("old.mp4", "link.mkv")
    assert cause in refusal("grab", "-c", "sim", "-n", 1, *options)
    assert sorted(os.listdir()) == ["link.mkv", "old.mp4"]
    assert pathlib.Path("old.mp4").read_text() == "kept"


@pytest.mark.parametrize("missing", ["library", "plugins"])
def test_without_gstreamer_only_video_fails(missing, monkeypatch, tmp_path):
    if missing == "library":
        # The loader stops at the first file with the right name.
        pathlib.Path("libgstreamer-1.0.so.0").write_bytes(bytes(100))
        monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    else:
        monkeypatch.setenv("GST_PLUGIN_SYSTEM_PATH_1_0", str(tmp_path))
        monkeypatch.setenv("GST_REGISTRY_1_0", str(tmp_path / "registry"))
    cugrab_command(*SIM, "-n", 1, "-o", "v.png")
    for target in ["v.mp4", "rtsp://127.0.0.1:8554/v"]:
        message = refusal(*SIM, "-n", 1, "-o", target)
        assert "apt-get install gstreamer1.0-plugins-base" in message


def test_python_takes_times_from_frames_or_numbers(counter):
    with counter() as camera, cugrab.VideoWriter("frames.mp4") as video:
        times = []
        for frame in camera.frames(5):
            video.add(cugrab.sobel(frame), frame=frame)
            times.append(frame.camera_time_ns / 1e9)
            for wrong in ({"time_ns": frame}, {"frame": frame, "time_ns": 1}):
                with pytest.raises(cugrab.InputError, match="either a frame"):
                    video.add(frame, **wrong)
    assert video.encoder
    assert probe("frames.mp4")[1] == pytest.approx(np.subtract(times, times[0]), abs=1e-4)

    black = np.zeros((16, 16), "u1")
    video = cugrab.VideoWriter("numbers.mkv")
    for time_ns in [10_000_000_000, 12_500_000_000, None]:
        video.add(black, time_ns=time_ns)
    for time_ns in [11_000_000_000, -1]:
        with pytest.raises(cugrab.InputError, match="time"):
            video.add(black, time_ns=time_ns)
    with pytest.raises(TypeError):
        video.add(black, time_ns=13.5)
    del video
    assert probe("numbers.mkv")[1] == pytest.approx([0, 2.5, 2.5 + 1 / 30], abs=1e-4)


def test_python_gives_a_file_without_times_a_steady_rate():
    cugrab.write_image("in.pgm", np.zeros((16, 16), "u1"))
    with cugrab.Camera("file:in.pgm") as camera, cugrab.VideoWriter("v.mp4") as video:
        for _ in range(2):
            for frame in camera.frames(2):
                video.add(frame)
    assert probe("v.mp4")[1] == pytest.approx(np.arange(4) / 30, abs=1e-4)
    with pytest.raises(cugrab.InputError, match="closed"):
        video.add(np.zeros((16, 16), "u1"))

"""Video files and GStreamer pipelines as cameras, compared with what FFmpeg decodes."""

import pathlib
import re
import subprocess
import time

import numpy as np
import pytest
from command import cugrab_command, refusal
from videos import probe, with_video_tools  # noqa: F401

import cugrab

H264 = "-c:v libx264 -g 10 -pix_fmt yuv420p"
BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709"


def ffmpeg(*words):
    return subprocess.check_output(["ffmpeg", "-nostdin", "-y", "-v", "error", *words], timeout=60)


def make(name, options=H264):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=96x64:r=25:d=1.6", *options.split(), f"file:{name}")
    return pathlib.Path(name)


def reference(path, layout="rgb24"):
    exact = ["-vsync", "passthrough", "-sws_flags", "neighbor+accurate_rnd+full_chroma_int"]
    pixels = ffmpeg("-i", f"file:{path}", *exact, "-pix_fmt", layout, "-f", "rawvideo", "-")
    return np.frombuffer(pixels, "u2" if layout.endswith("le") else "u1").astype(int)


def read_into(pictures, name, **features):
    with cugrab.Camera(name, device="cpu") as camera:
        camera.features.update(**features)
        for frame in camera.frames():
            pictures.append(np.array(frame))
    return pictures


def read(name, **features):
    return np.array(read_into([], name, **features))


def read_until_error(path, words):
    pictures = []
    with pytest.raises(cugrab.InputError, match=words):
        read_into(pictures, f"file:{path}")
    return pictures


@pytest.mark.parametrize(
    ("name", "options", "layout"),
    [
        ('a ! "b" %d.MP4', H264, "rgb24"),
        ("sound.mkv", f"-f lavfi -i sine=d=1.6 {H264}", "rgb24"),
        ("a.ts", H264, "rgb24"),
        ("a.avi", "-c:v mjpeg", "rgb24"),
        ("a.webm", "-c:v libvpx", "rgb24"),
        ("odd.mov", "-vf scale=97:63 -c:v libx264 -pix_fmt yuv444p", "rgb24"),
        ("limited.mp4", f"{H264} {BT709}", "rgb24"),
        ("full.mp4", f"-c:v libx264 -pix_fmt yuvj420p {BT709}", "rgb24"),
        ("full.mkv", "-c:v libx264 -pix_fmt yuvj420p", "rgb24"),
        ("gray.mkv", "-vf scale=97:63 -c:v ffv1 -pix_fmt gray", "gray"),
        ("deep.mkv", "-c:v ffv1 -pix_fmt gray16le", "gray16le"),
        ("ten.mp4", "-c:v libx264 -pix_fmt yuv420p10le", "rgb48le"),
    ],
)
def test_a_file_gives_every_frame_in_its_true_colours(name, options, layout):
    expected = reference(make(name, options), layout)
    one_level = {"rgb24": 1, "rgb48le": 257}.get(layout, 0)
    assert abs(read(f"file:{name}").ravel() - expected).max() <= one_level


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_rotated_file_is_turned_upright(angle):
    ffmpeg("-i", make("a.mp4"), "-c", "copy", "-metadata:s:v", f"rotate={angle}", "turned.mp4")
    assert abs(read("file:turned.mp4").ravel() - reference("turned.mp4")).max() <= 1


def test_colour_can_be_read_as_gray_and_gray_as_a_mosaic():
    expected = reference(make("a.mp4"), "gray")
    assert abs(read("file:a.mp4", PixelFormat="Mono8").ravel() - expected).max() <= 1
    expected = reference(make("a.mkv", "-c:v ffv1 -pix_fmt gray"), "gray")
    assert np.array_equal(read("file:a.mkv", PixelFormat="BayerGR8").ravel(), expected)


def test_a_file_keeps_its_times_loops_and_starts_again():
    path = make("pause.mkv", f"-vf setpts=PTS+gte(N\\,20)*3/TB -vsync vfr {H264}")
    times = probe(path)[1]
    with cugrab.Camera(f"file:{path}", device="cpu") as camera:
        for count in (50, 5):
            found = [frame.camera_time_ns / 1e9 for frame in camera.frames(count)]
            assert found == pytest.approx([*times, *(times + times[-1] + 0.04)][:count])
        camera.features.ReplaySpeed = 20
        start = time.monotonic()
        assert sum(1 for _ in camera.frames()) == 40
        assert time.monotonic() - start >= times[-1] / 20


CONTAINERS = [
    ("a.mp4", "-movflags faststart"),
    ("fragments.mp4", "-movflags frag_keyframe+empty_moov"),
    ("a.mkv", ""),
    ("unclosed.mkv", "-live 1"),
    ("a.avi", ""),
    ("a.ts", ""),
]


def place_of_frame(path, index):
    """Returns the offset of a byte early in that frame's data."""
    command = ["ffprobe", "-v", "quiet", "-show_entries", "packet=pos", "-of", "csv", path]
    return int(re.findall(rb"packet,(\d+)", subprocess.check_output(command))[index]) + 80


@pytest.mark.parametrize(("name", "options"), CONTAINERS)
@pytest.mark.parametrize("filling", [None, b"\0" * 40, b"\0\0\1\x41" * 10], ids=["cut", "0", "1"])
def test_damage_gives_an_error_after_the_good_frames(name, options, filling):
    path = make(name, f"{H264} -bf 0 {options}")
    whole, data, at = read(f"file:{path}"), path.read_bytes(), place_of_frame(path, 25)
    path.write_bytes(data[:at] + (filling + data[at + 40 :] if filling else b""))
    good = read_until_error(path, "is damaged" if filling else "cut short")
    assert np.array_equal(good, whole[:25])


def test_a_transport_stream_may_be_joined_but_may_not_lack_a_frame():
    path = make("a.ts", f"{H264} -bf 0")
    data, start, end = path.read_bytes(), place_of_frame(path, 29), place_of_frame(path, 30)
    path.write_bytes(data + data)
    assert len(read("file:a.ts")) == 80
    path.write_bytes(data[: start - 80] + data[end - 80 :])
    assert len(read_until_error(path, "is damaged at byte")) == 29


def test_a_change_of_size_ends_the_run():
    small = make("small.ts", f"-vf scale=48:32 {H264} -output_ts_offset 2").read_bytes()
    pathlib.Path("both.ts").write_bytes(make("a.ts").read_bytes() + small)
    assert len(read_until_error("both.ts", "from 96x64 RGB8 to 48x32 RGB8")) == 40


def test_a_file_without_frames_is_refused():
    pathlib.Path("cut.mp4").write_bytes(make("a.mp4").read_bytes()[:5000])
    assert "no whole index" in refusal("grab", "-c", "file:cut.mp4")
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", "sound.mp4")
    assert "no video" in refusal("grab", "-c", "file:sound.mp4")


@pytest.mark.parametrize(
    ("layout", "shape", "pixel_format"),
    [
        ("video/x-raw,format=GRAY8", (6, 34), "Mono8"),
        ("video/x-raw,format=GRAY16_BE", (6, 34), "Mono16"),
        ("video/x-raw,format=BGR", (6, 34, 3), "BGR8"),
        ("video/x-raw,format=BGRx", (6, 34, 3), "RGB8"),
        ("video/x-raw,format=NV12", (6, 34, 3), "RGB8"),
        ("video/x-bayer,format=grbg", (6, 34), "BayerGR8"),
    ],
)
def test_a_pipeline_gives_its_frames_without_padding(layout, shape, pixel_format):
    name = f"gst:videotestsrc pattern=white num-buffers=3 ! {layout},width=34,height=6 ! appsink"
    with cugrab.Camera(name, device="cpu") as camera:
        assert camera.features.PixelFormat == pixel_format
    pictures = read(name)
    assert pictures.shape == (3, *shape)
    assert pictures.min() == pictures.max() >= 235


def test_a_live_pipeline_counts_what_its_source_and_its_consumer_lose():
    source = "videotestsrc is-live=true ! video/x-raw,width=32,height=8,framerate=200/1"
    with cugrab.Camera(f"gst:{source} ! identity drop-probability=0.3", buffers=2) as camera:
        times = []
        for frame in camera.frames(30, on_event=lambda _: None):
            times.append(frame.camera_time_ns)
            time.sleep(0.02 if len(times) == 10 else 0)
        assert camera.counts.lost >= round((times[-1] - times[0]) / 5e6) - 29 > 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "needs a GStreamer pipeline"),
        ("nosuchsrc", 'no element "nosuchsrc"'),
        ("videotestsrc ! ! queue", "syntax error"),
        ("videotestsrc ! fakesink", "with no sink"),
        ("filesrc location=absent ! decodebin", "No such file"),
        ("videotestsrc num-buffers=0", "without a frame"),
    ],
)
def test_a_bad_pipeline_is_refused(text, words):
    assert words in refusal("grab", "-c", f"gst:{text}")


def test_a_live_pipeline_that_fails_ends_the_run():
    name = "gst:videotestsrc is-live=true ! identity error-after=5"
    assert "has failed" in cugrab_command("grab", "-c", name, "-p", "none", status=1).stderr

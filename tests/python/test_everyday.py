"""Snapshots, copies, recordings as sequences, notebooks, and arrays in place of files."""

import pathlib
import subprocess
import sys
import threading

import numpy as np
import pytest
from test_manual import needs_source

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder")


def enable_chunks_and_parts(camera):
    camera.features.update(ChunkModeActive=True, ChunkSelector="FrameID", ChunkEnable=True)
    camera.features.update(ComponentSelector="Confidence", ComponentEnable=True)


def record(camera, count, folder="run"):
    """Returns copies of the frames that it has recorded."""
    frames = []
    with cugrab.Recorder(camera, folder, queue_frames=count) as recorder:
        for frame in camera.frames(count):
            assert recorder.add(frame)
            frames.append(frame.copy())
    return frames


def facts(frame):
    parts = [(part.format, part.numpy().tobytes()) for part in frame.parts]
    return frame.id, frame.sequence, frame.camera_time_ns, frame.arrival, parts


def test_snaps_outlive_their_camera_and_use_its_current_settings(counter, device):
    with counter(device=device, buffers=2) as camera:
        frames = [camera.snap() for _ in range(3)]
        camera.features.Width = 32
        narrow = camera.snap()
    assert narrow.shape == (48, 32)
    assert all((frame.numpy() == frame.id).all() and frame.device == device for frame in frames)


@pytest.mark.parametrize(("format", "dtype"), [("Mono8", "u1"), ("Mono12p", "u2")])
def test_a_burst_is_one_array_of_samples(counter, device, format, dtype):
    with counter(device=device, buffers=2) as camera:
        camera.features.PixelFormat = format
        camera.set_trigger("Software")
        stack = camera.burst(12)
    assert (stack.shape, stack.dtype) == ((12, 48, 64), dtype)
    assert (stack == np.arange(1, 13)[:, None, None]).all()


def test_a_burst_says_what_is_missing(counter, caplog):
    with counter() as camera:
        for count in (0, -1):
            with pytest.raises(cugrab.InputError, match="count"):
                camera.burst(count)
        camera.features.SimFrameLoss = 0.5
        assert len(camera.burst(40)) == 40
        assert "gaps" in caplog.text
        camera.set_trigger("Line0")
        with pytest.raises(TimeoutError, match="waits for Line0"):
            camera.snap(timeout=0.05)
    with cugrab.FrameFeed(8, 8) as feed:
        threading.Timer(0.1, feed.close).start()
        with pytest.raises(cugrab.CameraError, match="ended after 0 of 2"):
            feed.camera.burst(2)


def test_stop_ends_the_loop_and_frees_the_camera(counter):
    with counter() as camera:
        camera.stop()
        frames = camera.frames()
        with pytest.raises(cugrab.InputError, match=r"stop\(\)"):
            camera.snap()
        assert "streaming" in repr(camera)
        threading.Timer(0.05, camera.stop).start()
        assert sum(1 for _ in frames) == camera.counts.delivered
        assert camera.snap().shape == (48, 64)


def test_a_copy_has_all_of_its_frame_and_none_of_its_memory(counter, device):
    with counter(device=device, buffers=2) as camera:
        enable_chunks_and_parts(camera)
        kept = []
        for frame in camera.frames(6, timeout=10):
            kept.append((frame.copy(), facts(frame), frame.chunk("FrameID")))
            frame.release()
    for copy, expected, chunk in kept:
        assert (facts(copy), copy.chunk("FrameID")) == (expected, chunk)
        assert (cugrab.flip(copy, "x").numpy() == copy.id).all()
    with pytest.raises(cugrab.InputError, match="released"):
        frame.copy()


def test_a_recording_is_a_sequence_of_the_recorded_frames(counter, device):
    with counter(buffers=16) as camera:
        enable_chunks_and_parts(camera)
        originals = record(camera, 9)
    with cugrab.Recording("run", device=device) as recording:
        assert repr(recording) == "<cugrab.Recording 'run', 9 frames of 64x48 Mono8>"
        for part in (np.s_[:], np.s_[2:7], np.s_[::-2], np.s_[20:]):
            assert list(map(facts, recording[part])) == list(map(facts, originals[part]))
        assert facts(recording[1::2][np.int64(-1)]) == facts(originals[7])
        assert recording[4].chunk("FrameID") == originals[4].chunk("FrameID")
        assert np.array_equal(np.stack(recording[:3]), np.stack(originals[:3]))
        assert cugrab.stats(recording[5]).mean == originals[5].id
        for index in (9, -10):
            with pytest.raises(IndexError):
                recording[index]
        last = recording[-1]
    assert facts(last) == facts(originals[-1])
    with pytest.raises(cugrab.InputError, match="closed"):
        recording[0]


def test_damage_to_a_recording_is_named_and_spares_the_other_frames(counter, caplog):
    with counter(buffers=16) as camera:
        originals = record(camera, 4, "runs/cam0")
    pixels = bytearray(pathlib.Path("runs/cam0/frames.raw").read_bytes())
    pixels[64 * 48] ^= 1
    pathlib.Path("runs/cam0/frames.raw").write_bytes(pixels[:-1])
    pathlib.Path("runs/cam0/camera.xml").unlink()
    recording = cugrab.Recording("runs/cam0")
    assert (len(recording), "cut short" in caplog.text) == (3, True)
    assert facts(recording[2]) == facts(originals[2])
    with pytest.raises(cugrab.InputError, match=r"frame 1 .* checksum"):
        list(recording)
    with pytest.raises(cugrab.InputError, match=r"camera\.xml"):
        recording[0].chunk("Gain")
    for path, cause in [("runs", "runs/cam0"), ("no", "not exist"), (__file__, "not a recording")]:
        with pytest.raises(cugrab.InputError, match=cause):
            cugrab.Recording(path)


def shown(image):
    pathlib.Path("shown.png").write_bytes(image._repr_png_())
    return cugrab.read_image("shown.png").numpy()


def test_a_notebook_gets_a_small_colour_picture(device):
    red = np.zeros((64, 2560), "u2")
    red[::2, ::2] = 4095
    picture = shown(cugrab.from_numpy(red, "BayerRG12", device=device))
    assert picture.shape == (32, 1280, 3)
    assert (picture[4:-4, 4:-4] == (255, 0, 0)).all()
    ramp = np.arange(256, dtype="u1").reshape(16, 16)
    for pixels in (ramp, ramp.astype("f4") / 255):
        assert np.array_equal(shown(cugrab.from_numpy(pixels, device=device)), ramp)
    assert cugrab.tensor(ramp)._repr_png_() is None


def test_objects_say_what_they_are(counter):
    pipeline = cugrab.Pipeline("stats | sobel")
    with counter(device="cpu") as camera:
        frame = camera.snap()
        assert repr(frame) == f"<cugrab.Frame 64x48 Mono8 on cpu, id {frame.id}>"
        assert "Width = 64" in repr(camera.features)
        assert "ExposureTime" in dir(camera.features)
        assert "'image' (image)" in repr(pipeline(frame))
    assert repr(pipeline) == "<cugrab.Pipeline 'stats | sobel'>"
    assert "closed" in repr(camera)
    assert "closed" in repr(camera.features)
    for name in cugrab.__all__:
        kind = getattr(cugrab, name)
        assert not isinstance(kind, type) or kind.__repr__ is not object.__repr__, name


def test_a_stage_takes_an_array_as_it_takes_a_file(device):
    random = np.random.default_rng(1)
    pixels, flat = random.integers(100, 200, (2, 12, 16), "u1")
    image = cugrab.from_numpy(pixels, device=device)
    positions = random.uniform(0, 11, (5, 7, 2))
    for stage, option, array in [
        ("difference", "reference", flat),
        ("flatfield", "flat", flat),
        ("defects", "map", (flat > 190).astype("u1")),
        ("remap", "map", positions),
    ]:
        np.save("file.npy", array)
        expected = getattr(cugrab, stage)(image, **{option: "file.npy"})
        assert np.array_equal(getattr(cugrab, stage)(image, **{option: array}), expected)
        pipeline = cugrab.Pipeline(f"{{a: {stage} {option}=mine}}", images={"mine": array})
        assert np.array_equal(pipeline(image)["a"], expected)


def test_a_stage_sees_an_array_change_and_keeps_no_frame(counter):
    image, reference = np.full((2, 4, 4), 9, "u1")
    assert not cugrab.difference(image, reference).numpy().any()
    reference[...] = 2
    assert (cugrab.difference(image, reference).numpy() == 7).all()
    with counter(buffers=2) as camera:
        for frame in camera.frames(5, timeout=10):
            assert not cugrab.difference(frame, frame).numpy().any()
            frame.release()
    with pytest.raises(cugrab.InputError, match="<array map> does not hold"):
        cugrab.remap(image, image)
    with pytest.raises(cugrab.InputError, match=r"reference=<array reference>\).* same size"):
        cugrab.difference(image, image[:2])
    with pytest.raises(cugrab.InputError, match="one image"):
        cugrab.difference(image, np.stack([image] * 5))
    with pytest.raises(cugrab.InputError, match="no stage names the image 'typo'"):
        cugrab.Pipeline("difference reference=good", images={"good": image, "typo": image})


@needs_source
def test_the_package_starts_the_command():
    command = [sys.executable, "-m", "cugrab", "grab", "-c", "sim", "--device", "cpu", "-n", "1"]
    subprocess.run([*command, "-o", "a b.png"], check=True, timeout=60)
    assert cugrab.read_image("a b.png").width == 1280
    assert subprocess.run([*command, "--no-such-option"], timeout=60).returncode == 2

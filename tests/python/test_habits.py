"""What a user would naturally write works or raises. It neither hangs nor does nothing."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from command import cugrab_command

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder")


def run_script(text):
    """A process of its own has a single thread, and nothing cached."""
    script = "import multiprocessing, os, sys, cugrab, numpy as np\n" + text
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def record(frames):
    size = ["--set", "Width=8", "--set", "Height=8", "--set", "AcquisitionFrameRate=500"]
    cugrab_command("grab", "-c", "sim", *size, "-n", frames, "--record", "run")


def test_a_feature_is_an_attribute_of_the_features_and_not_of_the_camera(counter):
    with counter() as camera:
        camera.features.ExposureTime = 5
        assert camera.features["ExposureTime"] == camera.features.ExposureTime == 5
        with pytest.raises(cugrab.InputError, match="Did you mean ExposureTime"):
            camera.features.ExposurTime = 5
        with pytest.raises(AttributeError, match=r"camera\.features\.ExposureTime = 7"):
            camera.ExposureTime = 7
        camera.Label = "left"
        assert not hasattr(camera.features, "Absent")


def test_a_forked_child_runs_stages_on_the_cpu_and_is_refused_the_parents_camera():
    printed = run_script("""
image = cugrab.from_numpy(np.eye(8, dtype="u1"), device="cpu")
expected = cugrab.sobel(image).numpy().copy()
camera = cugrab.Camera("sim-gige", device="cpu")
frames = camera.frames()
next(frames)

def child():
    assert np.array_equal(cugrab.sobel(image), expected)
    for use in (lambda: camera.features["Width"], lambda: next(frames)):
        try:
            use()
        except cugrab.InputError as error:
            print(error, flush=True)
    camera.close()

process = multiprocessing.get_context("fork").Process(target=child)
process.start()
process.join()
next(frames)
sys.exit(process.exitcode)
""")
    assert printed.count("'spawn'") == 2


@pytest.mark.usefixtures("gpu")
def test_a_forked_child_is_refused_the_parents_gpu():
    printed = run_script("""
cugrab.sobel(np.eye(8, dtype="u1")).numpy()
if os.fork() == 0:
    try:
        cugrab.sobel(np.eye(8, dtype="u1"))
    except cugrab.InputError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
""")
    assert "'spawn'" in printed


@pytest.mark.parametrize("name", ["file:run", "sim"])
def test_keeping_every_frame_raises(name):
    record(20)
    printed = run_script(f"""
try:
    np.stack([frame.numpy() for frame in cugrab.Camera("{name}", device="cpu").frames(20)])
except cugrab.InputError as error:
    print(error)
""")
    assert "frame.copy()" in printed


def test_keeping_every_frame_only_warns_while_another_thread_could_release_one():
    record(12)
    kept = []
    warned = threading.Event()
    releaser = threading.Thread(target=lambda: warned.wait(60) and kept.clear())
    releaser.start()
    with cugrab.Camera("file:run", device="cpu") as camera:
        for frame in camera.frames(on_event=lambda event: event.kind == "starved" and warned.set()):
            kept.append(frame)
        assert camera.counts.delivered == 12
    releaser.join()


def test_a_timeout_whose_traceback_is_kept_leaves_the_camera_free(counter):
    with counter() as camera:
        camera.set_trigger("Line1")
        with pytest.raises(TimeoutError) as kept:
            next(camera.frames(1, timeout=0.05))
        camera.set_trigger("Off")
        assert next(camera.frames(1)).sequence >= 0
        assert kept.traceback


def test_every_event_comes_before_the_loop_ends():
    record(3)
    with open("run/frames.raw", "r+b") as frames:
        frames.seek(-1, os.SEEK_END)
        last = frames.read(1)[0]
        frames.seek(-1, os.SEEK_END)
        frames.write(bytes([last ^ 1]))
    with cugrab.Camera("file:run", device="cpu") as camera:
        for _ in range(20):
            events = []
            assert sum(1 for _ in camera.frames(on_event=events.append)) == 2
            assert ["checksum" in event.message for event in events] == [True]


def test_a_full_pool_at_the_end_is_reported(counter):
    events = []
    with counter(buffers=2) as camera:
        kept = list(camera.frames(seconds=0.3, on_event=events.append))
        assert (len(kept), camera.uncounted_gaps) == (2, 1)
    assert any("uncounted" in event.message for event in events)


def test_the_fall_back_to_the_cpu_is_logged_once():
    printed = run_script("""
os.environ["CUDA_VISIBLE_DEVICES"] = ""
cugrab.Camera("sim"), cugrab.Camera("sim")
""")
    assert printed.count("using the CPU") == 1


def test_dlpack_copies_on_request(device):
    pixels = np.arange(35, dtype="u1").reshape(5, 7)
    image = cugrab.from_numpy(pixels, device=device)
    copy = np.from_dlpack(image, device="cpu", copy=True)
    image.numpy()[...] = 0
    assert np.array_equal(copy, pixels)

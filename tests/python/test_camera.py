import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import cugrab


def test_frames_come_in_order_and_are_counted(counter, device):
    with counter(device=device) as camera:
        seen = [(frame.sequence, frame.id % 256, np.unique(frame)) for frame in camera.frames(20)]
        assert camera.counts.delivered == len(seen) == 20
    assert all(values.tolist() == [number] for _, number, values in seen)
    assert [sequence for sequence, *_ in seen] == sorted({sequence for sequence, *_ in seen})


def test_features_are_a_typed_mapping(counter, tmp_path):
    with counter() as camera:
        features = camera.features
        features["ExposureTime"] = np.float32(2000.5)
        features["ChunkModeActive"] = True
        assert features["ExposureTime"] == 2000.5
        assert features["ChunkModeActive"] is True
        assert dict(features)["Width"] == 64
        assert "Width" in features
        assert features.get("Widht") is None
        assert features.info("Width").maximum == 16384
        with pytest.raises(KeyError, match="mean Width"):
            features["Widht"]
        with pytest.raises(ValueError, match="16384"):
            features["Width"] = 10**6

        camera.save(tmp_path / "line.pfs")
        features["Width"] = 32
        assert camera.load(tmp_path / "line.pfs") == []
        assert features["Width"] == 64
    with pytest.raises(cugrab.InputError, match="closed"):
        features.get("Width")


def test_a_trigger_follows_the_start_and_a_timeout_ends_nothing(counter):
    with counter() as camera:
        camera.set_trigger("Software")
        frames = camera.frames(timeout=0.5)
        with pytest.raises(TimeoutError):
            next(frames)
        camera.trigger()
        assert next(frames).sequence == 0


def test_a_camera_that_returns_starts_another_connection(counter):
    with counter() as camera:
        camera.features.update(SimUnplugEvery=1, SimUnplugTime=0)
        frames = camera.frames(2, on_event=lambda event: None)
        assert [frame.connection for frame in frames] == [0, 1]


def test_absent_cameras_are_not_listed_or_reset():
    assert cugrab.list_cameras("gige") == []
    with pytest.raises(cugrab.InputError, match="A17"):
        cugrab.reset_camera("A17")


def test_leaving_a_loop_stops_the_camera(counter):
    with counter() as camera:
        for first in camera.frames():  # noqa: B007
            break
        camera.features["Width"] = 32
        assert (first.width, next(camera.frames()).width) == (64, 32)


def test_chunks_and_parts(counter):
    with counter() as camera:
        camera.features.update(ChunkModeActive=True, ChunkSelector="FrameID", ChunkEnable=True)
        camera.features.update(ComponentSelector="Confidence", ComponentEnable=True)
        frame = next(camera.frames())
    assert frame.chunk("FrameID") == frame.id
    assert frame.chunk_time_ns("FrameID") == frame.id  # The simulator's clock ticks in nanoseconds.
    with pytest.raises(cugrab.InputError, match="Timestamp"):
        frame.chunk_time_ns()
    assert frame.parts[1].numpy()[5, 0] == (frame.id + 5) % 256
    assert 0 < time.monotonic() - frame.arrival < 60


def test_events_reach_the_consumers_thread(counter):
    events = []
    with counter() as camera:
        camera.features.update(SimUnplugTime=0.1)
        for frame in camera.frames(on_event=lambda e: events.append((e, threading.get_ident()))):
            if frame.sequence == 0:
                camera.execute("SimUnplug")
            if any(event.kind == "reconnected" for event, _ in events):
                break
    assert {thread for _, thread in events} == {threading.get_ident()}


def test_another_thread_runs_during_a_wait_and_can_end_it(counter):
    camera = counter()
    camera.set_trigger("Software")
    frames = camera.frames()
    sys.setswitchinterval(1000)  # Only a wait that lets go of the GIL lets the timer in.
    try:
        threading.Timer(0.2, camera.close).start()
        assert list(frames) == []
    finally:
        sys.setswitchinterval(0.005)


def run_python(program):
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=False
    )


def test_ctrl_c_interrupts_a_wait():
    outcome = run_python("""
import cugrab, os, signal, threading
with cugrab.Camera("sim") as camera:
    camera.set_trigger("Software")
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    next(camera.frames())
""")
    assert outcome.stderr.endswith("KeyboardInterrupt\n")


def test_a_program_exits_cleanly_while_a_daemon_thread_streams():
    outcome = run_python("""
import cugrab, logging, threading, time
logging.getLogger("cugrab").setLevel(logging.ERROR)  # It would name the device.
camera = cugrab.Camera("sim")
camera.features.update(Width=64, Height=48, AcquisitionFrameRate=1e5)
kept = cugrab.sobel(next(camera.frames())).numpy()
def stream():
    for frame in camera.frames():
        cugrab.sobel(frame)
threading.Thread(target=stream, daemon=True).start()
time.sleep(0.3)
""")
    assert (outcome.returncode, outcome.stderr) == (0, "")


@pytest.mark.parametrize(
    ("mistake", "phrase"),
    [
        (lambda: cugrab.Camera("file:none.png"), "none.png"),
        (lambda: cugrab.Camera("sim", device="gpu"), "cuda"),
        (lambda: cugrab.Camera("sim", buffers=-1), "buffers"),
        (lambda: cugrab.Camera("sim", memory="maped").frames(), "mapped"),
        (lambda: cugrab.Camera("sim").frames(seconds=float("nan")), "seconds"),
        (lambda: cugrab.Camera("sim").frames(queue="last"), "latest"),
    ],
)
def test_mistakes_name_their_cause(mistake, phrase):
    with pytest.raises(cugrab.InputError, match=phrase):
        mistake()

"""A program pushes frames of its own, and uses them like a camera's."""

import _thread
import threading

import numpy as np
import pytest

import cugrab

PIXELS = np.random.default_rng(2).integers(0, 4096, (12, 20, 3), np.uint16)
ODD_PITCH = np.ndarray((6, 8), np.uint16, PIXELS.tobytes(), offset=1, strides=(19, 2))


def uniform(value):
    return np.full((6, 8), value, np.uint8)


@pytest.mark.parametrize(
    ("format", "pixels"),
    [
        ("RGB16", PIXELS[2:8, 3:11]),
        ("RGB16", PIXELS[:6, :8, ::-1]),
        ("RGB16", PIXELS[::-2, :8]),
        ("Mono12", PIXELS[:6, :8, :1]),
        ("BayerRG12", PIXELS[:8, :6, 0].T),
        ("Mono16", ODD_PITCH),
        ("Mono16", np.broadcast_to(np.arange(8, dtype=np.uint16), (6, 8))),
        ("Mono12p", PIXELS[:6, :12, 0].astype(np.uint8)),
    ],
)
def test_any_strides_give_the_same_pixels(format, pixels):
    with cugrab.FrameFeed(8, 6, format) as feed:
        frames = feed.camera.frames()
        assert feed.push(pixels, id=np.uint64(9), time_ns=1234)
    (frame,) = frames
    assert (frame.id, frame.camera_time_ns, frame.format) == (9, 1234, format)
    assert np.array_equal(frame.numpy(), pixels.squeeze())


def test_another_thread_pushes_while_frames_are_recorded_and_processed(tmp_path):
    feed = cugrab.FrameFeed(8, 6, buffers=2)
    ids = [*range(1, 50), *range(53, 99)]

    def supply():
        with feed:
            for number in ids:
                feed.push(uniform(number), id=number)

    threading.Thread(target=supply).start()
    pipeline = cugrab.Pipeline("stats")
    means = []
    with cugrab.Recorder(feed.camera, tmp_path / "run") as recorder:
        for count in (10, None):
            for frame in feed.camera.frames(count):
                recorder.add(frame)
                means.append(pipeline(frame).stats.mean)
    assert means == ids
    assert feed.camera.counts.lost == 3
    assert [frame.id for frame in cugrab.Camera(f"file:{tmp_path}/run").frames()] == ids


def test_a_full_pool_loses_frames_if_asked_to():
    with cugrab.FrameFeed(8, 6, when_full="lose", buffers=3) as feed:
        frames = feed.camera.frames()
        assert [feed.push(uniform(n)) for n in range(5)] == [True] * 3 + [False] * 2
    assert feed.is_closed
    assert not feed.push(uniform(0))
    assert [frame.numpy()[0, 0] for frame in frames] == [0, 1, 2]
    assert feed.camera.counts[:3] == (5, 3, 2)


def test_a_program_that_waits_for_itself_is_told():
    feed = cugrab.FrameFeed(8, 6, timeout=0.05, buffers=1)
    with pytest.raises(TimeoutError, match="before you push"):
        feed.push(uniform(1))
    frames = feed.camera.frames()
    feed.push(uniform(1))
    with pytest.raises(TimeoutError, match="release frames"):
        feed.push(uniform(2))
    assert next(frames).id == 1


def test_a_waiting_push_lets_other_threads_run_and_is_interrupted():
    feed = cugrab.FrameFeed(8, 6, timeout=None)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        feed.push(uniform(1))
    threading.Timer(0.05, feed.close).start()
    assert not feed.push(uniform(1))


@pytest.mark.parametrize(
    ("image", "arguments", "phrase"),
    [
        (uniform(1).T, {}, r"\(6, 8\) of uint8, not \(8, 6\)"),
        (uniform(1).astype(np.int8), {}, "of int8"),
        (cugrab.from_numpy(uniform(1), "BayerRG8", device="cpu"), {}, "not BayerRG8"),
        (uniform(1), {"id": -1}, "id cannot be -1"),
        (uniform(1), {"time_ns": 2**63}, "time_ns cannot be"),
    ],
)
def test_a_wrong_frame_is_refused(image, arguments, phrase):
    with pytest.raises(cugrab.InputError, match=phrase):
        cugrab.FrameFeed(8, 6).push(image, **arguments)

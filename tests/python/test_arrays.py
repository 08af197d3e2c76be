import hashlib
import time

import numpy as np
import pytest

import cugrab


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [
        ("Mono8", (48, 64), "uint8"),
        ("BayerRG12", (48, 64), "uint16"),
        ("RGB8", (48, 64, 3), "uint8"),
        ("Mono12p", (48, 96), "uint8"),
    ],
)
def test_each_protocol_shows_the_same_memory(counter, name, shape, dtype):
    with counter(device="cpu") as camera:
        camera.features.update(PixelFormat=name, SimRowAlignment=256)
        frame = next(camera.frames())
    views = [np.asarray(frame), frame.numpy(), np.from_dlpack(frame)]
    assert (frame.format, frame.shape, frame.dtype) == (name, shape, dtype)
    assert {(view.shape, view.dtype.name, view.strides[0]) for view in views} == {
        (shape, dtype, 256)
    }
    assert len({view.ctypes.data for view in views}) == 1
    assert not hasattr(frame, "__cuda_array_interface__")
    with pytest.raises(BufferError, match="padded"):
        hashlib.sha1(frame)


@pytest.mark.parametrize("view_of", [np.asarray, np.from_dlpack, memoryview])
def test_a_view_keeps_its_buffer_from_the_camera(counter, view_of):
    with counter(device="cpu", buffers=2) as camera:
        frames = camera.frames()
        with next(frames) as frame:
            number, view = frame.id, view_of(frame)
        others = {next(frames).numpy().ctypes.data for _ in range(20)}
        assert others.isdisjoint([np.asarray(view).ctypes.data])
    del camera, frames, frame
    assert np.all(np.asarray(view) == number)


def test_a_buffer_goes_back_with_its_last_view(counter):
    with counter(device="cpu", buffers=1) as camera:
        frames = camera.frames(timeout=0.5, on_event=lambda _: None)
        view = np.from_dlpack(next(frames))
        with pytest.raises(TimeoutError):
            next(frames)
        del view
        time.sleep(0.01)
        assert next(frames).sequence > 0


def test_a_released_frame_says_so(counter):
    with counter() as camera:
        frame = next(camera.frames())
    frame.release()
    for use in (np.asarray, np.from_dlpack, cugrab.sobel):
        with pytest.raises((cugrab.InputError, BufferError), match="released"):
            use(frame)
    assert repr(frame) == "<cugrab.Frame, empty>"


def test_images_go_through_files(tmp_path, device):
    pixels = np.random.default_rng(1).integers(0, 4096, (5, 7), np.uint16)
    cugrab.write_image(tmp_path / "a.pgm", cugrab.from_numpy(pixels[::-1], "Mono12", device=device))
    image = cugrab.read_image(tmp_path / "a.pgm", device=device)
    assert repr(image) == f"<cugrab.Array 7x5 Mono12 on {device}>"
    assert np.array_equal(image, pixels[::-1])


def test_other_arrays_are_refused():
    with pytest.raises(cugrab.InputError, match="float64"):
        cugrab.from_numpy(np.zeros((4, 4)))
    with pytest.raises(cugrab.InputError, match="uint16"):
        cugrab.from_numpy(np.zeros((4, 4), np.uint8), "Mono12")
    with pytest.raises(TypeError, match="list"):
        cugrab.sobel([[1]])

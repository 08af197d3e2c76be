import contextlib
import gc

import numpy as np
import pytest

import cugrab

KINDS = ["staged", "mapped", "managed"]


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.mark.parametrize("memory", KINDS)
def test_pytorch_and_cupy_see_the_very_pointer(counter, torch, cupy, memory):
    with counter(memory=memory) as camera:
        frame = next(camera.frames())
    for array in (frame, cugrab.tensor(frame, scale=1)):
        tensors = [torch.from_dlpack(array), torch.as_tensor(array, device="cuda")]
        arrays = [cupy.from_dlpack(array), cupy.asarray(array)]
        pointers = {t.data_ptr() for t in tensors} | {a.data.ptr for a in arrays}
        assert pointers == {array.__cuda_array_interface__["data"][0]}
        assert {float(x.max()) for x in tensors + arrays} == {frame.id % 256}
    is_in_place = torch.from_dlpack(frame).data_ptr() == frame.numpy().ctypes.data
    assert is_in_place == (memory != "staged")


@pytest.mark.parametrize("memory", KINDS)
@pytest.mark.parametrize("source", ["frame", "result"])
@pytest.mark.parametrize("way", ["default stream", "side stream", "array interface"])
def test_a_slow_consumer_never_sees_an_overwritten_frame(counter, torch, memory, source, way):
    stream = torch.cuda.default_stream() if way == "default stream" else torch.cuda.Stream()
    take = torch.from_dlpack
    if way == "array interface":
        take = lambda array: torch.as_tensor(array, device="cuda")  # noqa: E731
    pipeline = cugrab.Pipeline("flip axis=x")
    copies = torch.zeros((16, 48, 64), dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    numbers = []
    with counter(memory=memory, buffers=3) as camera, torch.cuda.stream(stream):
        for frame in camera.frames(len(copies), on_event=lambda _: None):
            tensor = take(frame if source == "frame" else pipeline(frame).image)
            torch.cuda._sleep(20_000_000)
            copies[len(numbers)].add_(tensor)
            numbers.append(frame.id % 256)
            del tensor, frame
    torch.cuda.synchronize()
    assert [copy.unique().tolist() for copy in copies] == [[number] for number in numbers]


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_the_consumers_stream_waits_for_the_pipeline(torch, on_side_stream):
    slow = cugrab.Pipeline(" | ".join(["blur size=31"] * 12))
    with torch.cuda.stream(torch.cuda.Stream()) if on_side_stream else contextlib.nullcontext():
        for level in (10, 20, 30):
            image = cugrab.from_numpy(np.full((3000, 4096), level, np.uint8))
            assert int(torch.from_dlpack(slow(image).image).min()) == level


def test_a_tensor_outlives_its_camera_and_its_stream(counter, cupy):
    with counter() as camera, cupy.cuda.Stream(non_blocking=True) as stream:
        frame = next(camera.frames())
        number, array = frame.id % 256, cupy.from_dlpack(frame)
        stream.synchronize()
    del camera, frame, stream
    gc.collect()
    assert cupy.unique(array).tolist() == [number]
    del array
    cupy.cuda.Device().synchronize()


def test_a_torchvision_network_runs_on_the_tensor_with_no_host_copy(torch):
    network = pytest.importorskip("torchvision").models.resnet18().eval().cuda()
    pipeline = cugrab.Pipeline("resize width=224 height=224 | tensor mean=0.45,0.45,0.45 std=0.22")
    with cugrab.Camera("sim", memory="mapped") as camera, torch.inference_mode():
        camera.features["PixelFormat"] = "BayerRG8"
        frames = camera.frames()
        network(torch.from_dlpack(pipeline(next(frames)).tensor))
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            batch = pipeline(next(frames)).tensor
            scores = network(torch.from_dlpack(batch))
            torch.cuda.synchronize()
        expected = network(torch.tensor(batch.numpy()).cuda())
    work = [event.name for event in profile.events()]
    assert any(name.startswith("fused_demosaic") for name in work)
    assert not [name for name in work if "HtoD" in name or "DtoH" in name]
    assert torch.allclose(scores, expected, atol=1e-4)

"""python -m cugrab.bench: this machine's figures for the package, beside their baselines."""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

from . import Camera, Frame, Pipeline

_ROUNDS = 15


def _idle_camera(width: int, height: int, buffers: int = 8) -> Camera:
    camera = Camera("sim", buffers=buffers)
    camera.features.update(
        Width=width, Height=height, PixelFormat="BayerRG8", Scene="None", AcquisitionFrameRate=1e6
    )
    return camera


def _time_us(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e6


def _compete(title: str, contenders: dict[str, Callable[[], float]]) -> list[float]:
    """They take turns, each after an uncounted run. Returns their medians."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(_ROUNDS):
        for name, measure in contenders.items():
            measure()
            samples[name].append(measure())
    print(f"{title}\n  {'microseconds':<28}{'median':>10}{'p10':>10}{'p90':>10}")
    for name, times in samples.items():
        figures = np.percentile(times, [50, 10, 90])
        print(f"  {name:<28}" + "".join(f"{figure:>10.1f}" for figure in figures))
    return [statistics.median(times) for times in samples.values()]


def _judge(goal: str, figure: float, most: float) -> None:
    print(f"  {goal}: {figure:.3f}, at most {most}: {'met' if figure <= most else 'missed'}\n")


def _measure_binding() -> None:
    count = 500
    pipeline = Pipeline("tensor")
    with _idle_camera(16, 16, buffers=2 * count) as camera:
        frames = camera.frames()
        pipeline(next(frames))

        def in_python() -> None:
            for _ in range(count):
                pipeline(next(frames)).tensor  # noqa: B018

        def in_cpp() -> None:
            pipeline._plans[0].run_in_cpp(frames._stream.acquisition, count)

        def each_us(loop: Callable[[], None]) -> float:
            while camera.counts.waiting < count:  # Or both would only keep the camera's pace.
                time.sleep(0.01)
            return _time_us(loop) / count

        python, cpp = _compete(
            f"A 16x16 frame to a queued tensor, on {camera.device}",
            {
                "Python": lambda: each_us(in_python),
                "C++": lambda: each_us(in_cpp),
            },
        )
    _judge("microseconds that the binding adds", python - cpp, 20)


def _measure_tensor() -> None:
    import cv2
    import torch

    pipeline = Pipeline(
        "demosaic method=bilinear | resize width=640 height=640 fit=letterbox | tensor"
    )

    def with_cugrab(frame: Frame) -> torch.Tensor:
        return torch.from_dlpack(pipeline(frame).tensor)

    def with_opencv(frame: Frame) -> torch.Tensor:
        small = cv2.resize(cv2.cvtColor(frame.numpy(), cv2.COLOR_BayerRGGB2RGB), (640, 469))
        boxed = np.pad(small, ((85, 86), (0, 0), (0, 0)))
        planes = np.ascontiguousarray(boxed.transpose(2, 0, 1), np.float32) / 255
        return torch.from_numpy(planes[None]).cuda()

    noise = np.random.default_rng(1).integers(0, 256, (3000, 4096), np.uint8)
    with _idle_camera(4096, 3000) as camera:
        frames = camera.frames()

        def fresh() -> Frame:
            frame = next(frames)
            frame.numpy()[...] = noise
            return frame

        def timed(prepare: Callable[[Frame], torch.Tensor]) -> float:
            frame = fresh()
            return _time_us(lambda: (prepare(frame), torch.cuda.synchronize()))

        if (with_cugrab(fresh()) - with_opencv(fresh())).abs().max() > 2.5 / 255:
            sys.exit("cugrab and OpenCV made different tensors.")
        ours, theirs = _compete(
            "4096x3000 BayerRG8 in the camera's buffer to a 640x640 tensor on the GPU",
            {
                "cugrab": lambda: timed(with_cugrab),
                "NumPy, OpenCV and .cuda()": lambda: timed(with_opencv),
            },
        )
    _judge("cugrab over the baseline", ours / theirs, 0.1)


def main() -> None:
    _measure_binding()
    with Camera("sim") as camera:
        has_gpu = camera.device != "cpu"
    if has_gpu and all(importlib.util.find_spec(name) for name in ("cv2", "torch")):
        _measure_tensor()
    else:
        print("The tensor is left out: it needs a GPU, PyTorch and OpenCV.")


if __name__ == "__main__":
    main()

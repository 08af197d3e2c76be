"""Several cameras on one model, from Python and from the command."""

import json
import threading

import numpy as np
import pytest
from command import cugrab_command, refusal

import cugrab

TELLING = """tiny (float[N, 1, 4, 4] x) => (float[N, 1] mean, float[N, 1] size) {
    mean = ReduceMean<axes = [2, 3], keepdims = 0>(x)
    shape = Shape(x)
    first = Constant<value = int64[1] {0}>()
    count = Gather(shape, first)
    real = Cast<to = 1>(count)
    zero = Sub(mean, mean)
    size = Add(zero, real)
}"""
DIFFERENCE = """tiny (float[1, 1, 4, 4] left, float[1, 1, 4, 4] right) => (float[1, 1] mean) {
    less = Sub(left, right)
    mean = ReduceMean<axes = [2, 3], keepdims = 0>(less)
}"""


@pytest.fixture
def save(model_file, tmp_path, monkeypatch):
    import onnx

    def save_model(text):
        header = '<ir_version: 8, opset_import: ["": 13]>'
        onnx.save(onnx.parser.parse_model(header + text), "m.onnx")
        return "infer model=m.onnx deadline_ms=10000"

    monkeypatch.chdir(tmp_path)
    return save_model


def plain(level, device, side=8):
    return cugrab.from_numpy(np.full((side, side), level, np.uint8), device=device)


def level_of(outputs):
    return round(255 * outputs["mean"].numpy().item())


def test_a_batch_keeps_its_order(save, device):
    pipeline = cugrab.Pipeline(save(TELLING))
    for start in (0, 100):
        results = pipeline.batch(plain(start + i, device, 8 + i) for i in range(3))
        assert [level_of(each.prediction) for each in results] == [start, start + 1, start + 2]
        assert [each.prediction["size"].numpy().item() for each in results] == [3, 3, 3]
    assert level_of(pipeline(plain(7, device)).prediction) == 7
    assert pipeline.batch([]) == []


def test_threads_with_a_pipeline_each_run_together(save, device):
    stages = save(TELLING).replace("10000", "200")
    planned = threading.Barrier(2)
    seen = {}

    def camera(level):
        pipeline, image = cugrab.Pipeline(stages), plain(level, device)
        pipeline(image)
        planned.wait(30)
        outputs = [pipeline(image).prediction for _ in range(5)]
        seen[level] = {level_of(o) for o in outputs}, max(o["size"].numpy().item() for o in outputs)
        planned.wait(30)

    threads = [threading.Thread(target=camera, args=(level,)) for level in (10, 20)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == {10: ({10}, 2), 20: ({20}, 2)}


def test_a_model_with_two_inputs_takes_a_pair(save, device):
    pipeline = cugrab.Pipeline(save(DIFFERENCE))
    dark, bright = plain(10, device), plain(70, device)
    assert [level_of(each.prediction) for each in pipeline.batch([bright, dark])] == [60, 60]
    for wrong in ([dark], [dark] * 3):
        with pytest.raises(cugrab.InputError, match="exactly 2"):
            pipeline.batch(wrong)
    with pytest.raises(cugrab.InputError, match="pair"):
        pipeline(dark)
    assert level_of(pipeline.batch([dark, bright])[0].prediction) == -60

    model = cugrab.Model("m.onnx", device=device)
    ones = np.ones(model.input_shape, np.float32)
    assert (model.input_count, level_of(model(ones, 0.8 * ones))) == (2, 51)
    with pytest.raises(cugrab.InputError, match="two inputs"):
        model(ones)


def test_the_command_batches_and_pairs_matched_cameras(save):
    def grab(stages, levels):
        words = ["grab", "-n", 4, "-p", stages, "--set", "Width=8", "--set", "Height=8"]
        for camera, level in enumerate(levels):
            np.save(f"{level}.npy", np.full((8, 8), level, np.uint8))
            words += ["-c", "sim", "--set", f"{camera}:SimImages={level}.npy"]
        return [*words, "--set", "PixelFormat=Mono8", "-o", "out%c.jsonl"]

    def written(camera, name, scale):
        with open(f"out{camera}.jsonl") as lines:
            return [round(scale * json.loads(x)["outputs"][name]["values"][0]) for x in lines]

    cugrab_command(*grab(save(TELLING), (10, 20, 30)), "--match", "count")
    for camera in range(3):
        assert written(camera, "mean", 255) == [10 + 10 * camera] * 4
        assert written(camera, "size", 1) == [3] * 4

    stages = save(DIFFERENCE)
    cugrab_command(*grab(stages, (10, 70)), "--match", "count")
    assert written(0, "mean", 255) == written(1, "mean", 255) == [-60] * 4
    assert "Match two cameras" in refusal(*grab(stages, (10, 70)))
    assert "exactly 2" in refusal(*grab(stages, (10, 20, 30)), "--match", "count")

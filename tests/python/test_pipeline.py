import concurrent.futures

import numpy as np
import pytest

import cugrab

PICTURE = np.random.default_rng(1).integers(0, 256, (12, 18, 3), np.uint8)


def test_results_stay_as_they_were_however_many_are_kept(counter, device):
    pipeline = cugrab.Pipeline("stats | {small: resize width=8 height=6; tensor scale=1 type=f16}")
    with counter(device=device) as camera:
        kept = [(frame.id % 256, pipeline(frame)) for frame in camera.frames(30)]
    del pipeline
    for number, results in kept:
        assert list(results) == ["stats", "small", "tensor"]
        assert results.stats.mean == number
        assert np.array_equal(results["small"], np.full((6, 8), number))
        assert np.array_equal(results.tensor, np.full((1, 1, 48, 64), number, np.float16))


def test_results_that_are_let_go_serve_again(device):
    pipeline = cugrab.Pipeline("gray")
    image = cugrab.from_numpy(PICTURE, device=device)
    assert len({pipeline(image).image.numpy().ctypes.data for _ in range(50)}) <= 4


def test_a_change_outlasts_a_new_plan(device):
    pipeline = cugrab.Pipeline("map expr=v+1 | threshold value=10")
    small, large = (cugrab.from_numpy(np.full((n, n), 50, np.uint8), device=device) for n in (4, 9))
    assert np.all(pipeline(small).image.numpy() == 255)
    pipeline.set("threshold", value=60)
    assert not pipeline(large).image.numpy().any()
    pipeline.set("map", expr="v + 11")
    assert np.all(pipeline(small).image.numpy() == 255)
    assert "9x9 Mono8" in pipeline.explain()


def test_threads_share_a_pipeline(device):
    pipeline = cugrab.Pipeline("map expr=v+1")

    def brightest(level):
        image = cugrab.from_numpy(np.full((32, 32), level, np.uint8), device=device)
        return {int(pipeline(image).image.numpy().max()) for _ in range(50)}

    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        assert list(threads.map(brightest, range(8))) == [{level + 1} for level in range(8)]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda a: cugrab.sobel(a, norm="l2"), "sobel norm=l2"),
        (lambda a: cugrab.blur(a, 3, kind="box"), "blur size=3 kind=box"),
        (lambda a: cugrab.convert(a, 16), "convert bits=16"),
        (lambda a: cugrab.crop(a, x=1, width=5, height=4), "crop x=1 width=5 height=4"),
        (lambda a: cugrab.flip(cugrab.unpack(a), "x"), "flip axis=x"),
        (lambda a: cugrab.rgb(cugrab.threshold(cugrab.gray(a), 99)), "threshold value=99 | rgb"),
        (lambda a: cugrab.gamma(cugrab.balance(a, r=1.5), 2), "balance r=1.5 | gamma value=2"),
        (lambda a: cugrab.matrix(a, np.eye(3)[::-1]), "matrix values=0,0,1,0,1,0,1,0,0"),
        (lambda a: cugrab.map(a, "v | 7"), "map expr='v | 7'"),
        (lambda a: cugrab.tensor(a, order="bgr", std=(1, 2, 3)), "tensor order=bgr std=1,2,3"),
        (
            lambda a: cugrab.resize(a, 40, 40, fit="corner", enlarge=False),
            "resize width=40 height=40 fit=corner enlarge=no",
        ),
    ],
)
def test_a_function_does_what_its_stage_does(call, text):
    (expected,) = cugrab.Pipeline(text)(PICTURE).values()
    assert np.array_equal(call(PICTURE), expected)


def test_stages_read_their_files_again_when_they_change(tmp_path):
    mosaic = cugrab.from_numpy(np.full((8, 8), 100, np.uint8), "BayerRG8")
    files = {name: tmp_path / f"'{name}\" | .pgm" for name in ("dark", "flat")}
    cugrab.write_image(files["flat"], np.full((8, 8), 200, np.uint8))
    for dark in (10, 30):
        cugrab.write_image(files["dark"], np.full((8, 8), dark, np.uint8))
        corrected = cugrab.flatfield(mosaic, **files)
        assert cugrab.stats(cugrab.demosaic(corrected)).mean == 100 - dark
    speck = np.eye(1, 64, 27, np.uint8).reshape(8, 8)
    cugrab.write_image(tmp_path / "map.pgm", speck)
    assert not cugrab.defects(speck, tmp_path / "map.pgm").numpy().any()


def test_a_model_takes_tensors_and_numpy(model_file, device):
    model = cugrab.Model(model_file, device=device)
    assert (model.input_shape, model.output_shapes["means"]) == ((1, 3, 32, 32), (1, 3))
    assert model.provider.upper() in model.description
    batch = cugrab.tensor(cugrab.resize(cugrab.from_numpy(PICTURE, device=device), 32, 32))
    expected = batch.numpy().mean(axis=(2, 3))
    for outputs in (model(batch), model(batch.numpy()), cugrab.infer(PICTURE, model_file)):
        assert np.allclose(outputs["means"], expected, atol=1e-5)
    with pytest.raises(cugrab.InputError, match="1x3x12x18"):
        model(cugrab.tensor(PICTURE))


def test_boxes_are_found_and_drawn(model_file, device):
    picture = cugrab.from_numpy(np.zeros((64, 64, 3), np.uint8), device=device)
    boxes = cugrab.detect(picture, model_file)
    assert boxes == [cugrab.Box(8, 16, 40, 32, 0.75, 2)]
    assert cugrab.detect(picture, model_file, threshold=0.8) == []
    cugrab.draw_boxes(picture, boxes)
    rows, columns = np.nonzero(cugrab.gray(picture))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (8, 16, 39, 31)


def test_mistakes_name_their_cause():
    with pytest.raises(cugrab.InputError, match=r"stage 2.*'sobel'"):
        cugrab.Pipeline("gray | sobl")
    with pytest.raises(cugrab.InputError, match="a, b"):
        _ = cugrab.Pipeline("a: gray; b: rgb")(PICTURE).image
    with pytest.raises(cugrab.InputError, match="not an image"):
        cugrab.sobel(cugrab.tensor(PICTURE))


def test_outputs_are_known_before_the_first_frame():
    pipeline = cugrab.Pipeline("stats | {small: resize width=8 height=8; input: tensor}")
    assert pipeline.outputs == {"stats": "stats", "small": "image", "input": "tensor"}

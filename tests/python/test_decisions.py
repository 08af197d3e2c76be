"""Conditions, the files that they select, and the outputs that follow them."""

import json
import pathlib

import numpy as np
import pytest
from command import cugrab_command, refusal
from part_scenes import COUNTS, FIND, parts, write_parts
from viewer import eventually

import cugrab

PLAY = ["grab", "-c", "file:parts.npy"]
BOTH = f"stats | {FIND}"
WIRING = ["LineSelector=Line1", "LineSource=UserOutput1"]


@pytest.fixture(autouse=True)
def _parts(_in_empty_folder):
    write_parts()


def files(folder="."):
    return sorted(path.name for path in pathlib.Path(folder).iterdir())


def test_images_keep_the_numbers_of_their_table_lines():
    outputs = ["-o", "all.jsonl", "-o", "rejects/%02d.png", "--record", "run"]
    done = cugrab_command(*PLAY, "-p", BOTH, "--save-if", "blobs.count != 2", *outputs, "--json")
    assert files("rejects") == ["01.png", "02.png", "04.png"]
    table = map(json.loads, pathlib.Path("all.jsonl").read_text().splitlines())
    assert [(line["frame"], len(line["blobs"])) for line in table] == list(enumerate(COUNTS))
    (camera,) = json.loads(done.stdout)["cameras"]
    assert (camera["selected"], camera["unsaved"], camera["recorded"]) == (3, 0, 5)
    assert "--record keeps every frame" in done.stderr


def test_a_plain_name_and_a_stream_get_only_selected_frames():
    pipeline = f"last: none; stream: none; {FIND}"
    outputs = ["-o", "last=last.npy", "-o", "stream=-"]
    done = cugrab_command(*PLAY, "-p", pipeline, "--save-if", "blobs.count % 3 == 0", *outputs)
    assert np.array_equal(np.load("last.npy"), parts(3))
    assert done.stdout == parts(0).tobytes() + parts(3).tobytes()
    assert "Selected 2 of 5 frames" in done.stderr


@pytest.mark.parametrize(("condition", "saved"), [("0", []), ("1", ["a.png"])])
def test_a_constant_selects_all_or_nothing(condition, saved):
    cugrab_command(*PLAY, "-p", "none", "--save-if", condition, "-o", "a.png")
    assert files() == [*saved, "parts.npy"]
    done = cugrab_command(*PLAY, "-p", "none", "--save-if", condition, "--json")
    assert json.loads(done.stdout)["cameras"][0]["selected"] == 5 * len(saved)


@pytest.mark.parametrize(
    ("count", "field", "value"),
    [
        (3, "blobs.count", 3),
        (3, "blobs.overflow", 0),
        (3, "blobs.total_area", 30),
        (3, "blobs.largest_area", 12),
        (3, "blobs.smallest_area", 8),
        (2, "blobs.mean_area", 9),
        (0, "blobs.smallest_area + blobs.mean_area", 0),
        (3, "stats.minimum", 10),
        (3, "stats.maximum", 200),
        (3, "stats.mean", float(parts(3).mean())),
        (0, "stats.sharpness", 0),
    ],
)
def test_a_field_has_its_exact_value(device, count, field, value):
    pipeline = cugrab.Pipeline(BOTH)
    results = pipeline(cugrab.from_numpy(parts(count), device=device))
    assert cugrab.Condition(f"{field} == {value!r}", pipeline)(results)
    assert not cugrab.Condition(f"{field} >= {value!r} + 1e-9", pipeline)(results)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3 * 4 - 6 / 4", 12.5),
        ("-7 % 4", -3),
        ("(1 < 2) + (2 <= 2) + (1 > 2) + (3 >= 3) + (1 != 1) + !0", 4),
        ("(1 && 0) + 2 * (0 || 5)", 2),
        ("(6 & 3) + (4 | 1) + (1 << 4) + (9 >> 1)", 27),
        ("abs(-2) + sqrt(9) + floor(1.7) + ceil(1.2) + round(2.5)", 11),
        ("exp(0) + log(1) + pow(2, 5) + min(1, 2) + max(1, 2)", 36),
        ("clamp(9, 0, 4) + (0 ? 10 : 20)", 24),
        ("16777217 - 16777216", 1),
    ],
)
def test_operators_work_as_in_c(text, value):
    pipeline = cugrab.Pipeline("none")
    results = pipeline(parts(0))
    assert cugrab.Condition(f"({text}) == {value}", pipeline)(results)
    assert not cugrab.Condition(f"({text}) == {value + 1}", pipeline)(results)


def test_any_outputs_name_can_be_read():
    pipeline = cugrab.Pipeline(f"a-b: {FIND} min_area=11; b: {FIND}; 2nd: stats")
    assert cugrab.Condition("b.count-a-b.count==2&&2nd.minimum==10", pipeline)(pipeline(parts(3)))


def test_colours_and_boxes_can_be_read(model_file):
    pathlib.Path("m.onnx").symlink_to(model_file)
    pipeline = cugrab.Pipeline("stats | detect model=m.onnx")
    results = pipeline(np.broadcast_to(np.uint8([90, 50, 10]), (32, 32, 3)).copy())
    for text in ["boxes.count == 1", "boxes.best_score == 0.75", "stats.red == 90"]:
        assert cugrab.Condition(text, pipeline)(results), text
    green_and_blue = cugrab.Condition("stats.green - stats.blue == 40", pipeline)
    assert green_and_blue(results)
    with pytest.raises(cugrab.InputError, match="gray"):
        green_and_blue(pipeline(parts(1)))


def test_areas_past_the_limit_get_one_warning():
    condition = "blobs.overflow && blobs.total_area == 8"
    done = cugrab_command(*PLAY, "-p", f"{FIND} limit=1", "--save-if", condition)
    assert b"Selected 3 of 5" in done.stdout
    assert done.stderr.count("only the first 1") == 1


@pytest.mark.parametrize(
    ("condition", "phrase"),
    [
        ("blobs.cont > 1", "'blobs.count'"),
        ("blobs.count.x", "unknown name"),
        ("boxes.count", "'boxes.count'"),
        ("v > 1", "unknown name 'v'"),
        ("blobs.count = 6", "=="),
        ("5 < blobs.count < 7", "&&"),
        ("blobs.count >", "ends at character 14"),
        ("", "ends"),
        ("(" * 500, "nesting"),
        ("1" + "+blobs.count" * 60, "Shorten"),
        ("stats.red > 1", "gray"),
    ],
)
def test_a_wrong_condition_is_refused_before_the_first_frame(condition, phrase):
    outputs = ["-o", "a.csv", "-o", "%d.png", "--record", "run"]
    assert phrase in refusal(*PLAY, "-p", BOTH, "--save-if", condition, *outputs)
    assert files() == ["parts.npy"]


def test_a_condition_needs_a_measurement():
    assert "Add stats, blobs or detect" in refusal(*PLAY, "--save-if", "stats.mean < 20")


@pytest.mark.parametrize("pixel_format", ["BayerRG12p", "BGR8", "RGB12"])
def test_bayer_and_rgb_formats_have_colours(pixel_format):
    camera = ["-c", "sim", "--set", "Width=64", "--set", f"PixelFormat={pixel_format}"]
    done = cugrab_command("grab", *camera, "-n", 2, "-p", "stats", "--save-if", "stats.red > 0")
    assert b"Selected 2 of 2" in done.stdout


def test_yuv_has_colours_only_after_rgb():
    grab = ["grab", "-c", "sim", "--set=Width=64", "--set=PixelFormat=YUV422_8", "-n", 2]
    grab += ["--save-if", "stats.red > 0"]
    assert "put rgb before stats" in refusal(*grab, "-p", "stats", "-o", "a.csv")
    assert files() == ["parts.npy"]
    assert b"Selected 2 of 2" in cugrab_command(*grab, "-p", "rgb | stats").stdout


def test_a_wrong_signal_is_refused():
    sim = ["grab", "-c", "sim", "-n", 1]
    assert "--save-if" in refusal(*sim, "--signal", "UserOutput1")
    assert "UserOutput" in refusal(*sim, "--save-if", "1", "--signal", "Line1")
    assert "no output" in refusal(*PLAY, "--save-if", "1", "--signal", "UserOutput1")


def test_an_output_without_a_line_gets_a_warning():
    grab = ["grab", "-c", "sim", "-n", 1, "-p", "none", "--save-if", "1", "--signal", "UserOutput0"]
    wiring = ["--set=LineSelector=Line2", "--set=LineSource=UserOutput0"]
    assert "LineSource=UserOutput0" in cugrab_command(*grab).stderr
    assert "LineSource" not in cugrab_command(*grab, *wiring).stderr


@pytest.mark.parametrize("simulator", ["sim", "sim-gige"])
def test_the_reject_line_follows_the_parts(view, simulator):
    settings = ["SimImages=parts.npy", "TriggerSource=Software", "TriggerMode=On", *WIRING]
    decision = ["-p", FIND, "--save-if", "blobs.count != 2", "--signal", "UserOutput1"]
    viewer = view("-c", simulator, *(f"--set={each}" for each in settings), *decision)
    eventually(lambda: viewer.camera()["started"])
    assert viewer.feature("LineStatus") is False
    rejects = 0
    for frame, count in enumerate(COUNTS):
        rejects += count != 2
        assert viewer.set("TriggerSoftware").status == 204
        eventually(lambda n=frame + 1: viewer.camera()["delivered"] == n)
        eventually(lambda n=rejects: viewer.camera()["selected"] == n)
        eventually(lambda wanted=count != 2: viewer.feature("LineStatus") is wanted)
    assert viewer.stop()["cameras"][0]["unsignalled"] == 0


@pytest.mark.parametrize("simulator", ["sim", "sim-gige"])
def test_python_sets_an_output(simulator):
    with cugrab.Camera(simulator) as camera:
        camera.features.update(LineSelector="Line1", LineSource="UserOutput1")
        camera.features.UserOutputSelector = "UserOutput2"
        for is_on in (True, False):
            camera.set_output("UserOutput1", is_on)
            assert camera.features.LineStatus is is_on
            assert camera.features.UserOutputValueAll == 2 * is_on
        assert camera.features.UserOutputSelector == "UserOutput2"
        with pytest.raises(cugrab.InputError, match="UserOutput7"):
            camera.set_output("UserOutput7", True)

"""Labels, key points, oriented boxes and masks, against a decoding in NumPy."""

import csv
import json
import pathlib
import pickle

import numpy as np
import pytest
from command import cugrab_command
from PIL import Image
from yolo_models import chosen, make, on_grid, save_model

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder", "model_file")

WIDTH, HEIGHT = 320, 192
INPUT = (96, 128)  # The models take this height and width.
CELLS = 12 * 16 + 6 * 8 + 3 * 4
NAMES = {0: "cat", 1: "dog", 2: "bird"}
DETECT = "detect model=model.onnx"


def affine(*six):
    return np.reshape([*six, 0, 0, 1], (3, 3)).astype(float)


WARP = np.array([[0.9, 0.2, -5], [-0.15, 0.95, 25], [0.0002, 0.0001, 1]])
# Each entry has the matrix from the frame to the stages' result, and the size of that result.
STAGES = {
    "": (np.eye(3), 320, 192),
    "flip axis=x |": (affine(-1, 0, 320, 0, 1, 0), 320, 192),
    "rotate angle=90 |": (affine(0, -1, 192, 1, 0, 0), 192, 320),
    "crop x=30 y=20 width=256 height=128 | flip axis=y | rotate angle=270 |": (
        affine(0, -1, 148, -1, 0, 286),
        128,
        256,
    ),
    "resize width=128 height=96 |": (affine(0.4, 0, 0, 0, 0.5, 0), 128, 96),
    f"warp matrix={','.join(map(str, WARP.ravel()))} |": (
        affine(1, 0, 0.5, 0, 1, 0.5) @ WARP @ affine(1, 0, -0.5, 0, 1, -0.5),
        320,
        192,
    ),
}


def to_model(stages):
    matrix, width, height = STAGES[stages]
    gain = min(INPUT[1] / width, INPUT[0] / height)
    across, down = round(width * gain), round(height * gain)
    left, top = (INPUT[1] - across) // 2, (INPUT[0] - down) // 2
    return affine(across / width, 0, left, 0, down / height, top) @ matrix


def moved(matrix, points):
    result = np.concatenate([points, np.ones_like(points[..., :1])], -1) @ matrix.T
    return result[..., :2] / result[..., 2:]


BOXES = np.array([[62.3, 30.2, 30.5, 20.7], [66.1, 66.4, 25.2, 28.8]])
SCORES = np.array([[0.1, 0.2, 0.9], [0.7, 0.1, 0.3]])
CORNERS = np.hstack([BOXES[:, :2] - BOXES[:, 2:] / 2, BOXES[:, :2] + BOXES[:, 2:] / 2])


def save_task(task, extras, layout="plain", more=(), names=NAMES, **metadata):
    """The weaker box comes first, and a third box is there to be dropped."""
    if layout in ("plain", "transposed"):
        rows = np.hstack([BOXES, SCORES, extras])
        twin = np.hstack([BOXES[0] + 0.5, SCORES[0] / 2, extras[1] if task != "obb" else extras[0]])
        output = on_grid(twin, *rows[::-1], cells=CELLS)
        output = output.transpose(0, 2, 1) if layout == "transposed" else output
    else:
        place = BOXES if task == "obb" else CORNERS
        output = chosen(*np.column_stack([place, SCORES.max(1), SCORES.argmax(1), extras])[::-1])
        metadata.update({"end2end": True} if layout == "end2end" else {"args": {"nms": True}})
    save_model([output, *more], 3, INPUT, task=task, names=names, **metadata)


def detect(stages="", frame=None, device="cpu"):
    frame = np.zeros((HEIGHT, WIDTH), "u1") if frame is None else frame
    return cugrab.Pipeline(f"{stages} {DETECT}")(cugrab.from_numpy(frame, device=device)).boxes


def in_frame(mask):
    whole = np.zeros((HEIGHT, WIDTH), bool)
    whole[mask.y : mask.y + mask.height, mask.x : mask.x + mask.width] = mask.numpy()
    return whole


def pose(values=3):
    points = np.random.default_rng(1).uniform(0, 1, (2, 5, 3))
    points[..., :2] = CORNERS[:, None, :2] + points[..., :2] * BOXES[:, None, 2:]
    return points[..., :values]


def segments():
    random = np.random.default_rng(2)
    return random.normal(size=(2, 32)), random.normal(size=(1, 32, 24, 32))


CASES = [("plain", stages) for stages in STAGES] + [
    (layout, "rotate angle=90 |") for layout in ("transposed", "end2end", "nms")
]
each_case = pytest.mark.parametrize(("layout", "stages"), CASES)


@each_case
@pytest.mark.parametrize("values", [2, 3])
def test_key_points_lie_in_the_frame(layout, stages, values):
    points = pose(values)
    save_task("pose", points.reshape(2, -1), layout, kpt_shape=[5, values])
    boxes = detect(stages)
    assert [box.label for box in boxes] == ["bird", "cat"]
    found = np.array([box.keypoints for box in boxes], float)
    expected = moved(np.linalg.inv(to_model(stages)), points[..., :2])
    np.testing.assert_allclose(found[..., :2], expected, atol=1e-3)
    np.testing.assert_allclose(found[..., 2], points[..., 2] if values == 3 else np.nan, atol=1e-6)


@each_case
def test_oriented_boxes_turn_with_the_frame(layout, stages):
    radians = np.array([[0.4], [2.1]])
    save_task("obb", radians, layout)
    for box, (x, y, width, height), turn in zip(detect(stages), BOXES, radians[:, 0], strict=True):
        offsets = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
        points = (
            x + 1j * y + (offsets.real * width + 1j * offsets.imag * height) * np.exp(1j * turn)
        )
        corners = moved(np.linalg.inv(to_model(stages)), np.c_[points.real, points.imag])
        np.testing.assert_allclose(box.oriented.corners, corners, atol=1e-3)
        a, b, c, d = corners @ [1, 1j]
        along, across = (b - a + c - d) / 2, (d - a + c - b) / 2
        angle = np.degrees(np.arctan(along.imag / along.real))
        expected = (*corners.mean(0), abs(along), abs(across), angle)
        assert box.oriented[:5] == pytest.approx(expected, abs=1e-3)
        assert box.angle == box.oriented.angle


@each_case
def test_masks_are_the_interpolated_sums_of_the_prototypes(layout, stages):
    weights, prototypes = segments()
    save_task("segment", weights, layout, [prototypes])
    centres = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1) + 0.5
    x, y = np.moveaxis(moved(to_model(stages), centres), -1, 0)
    for box, weight, (x1, y1, x2, y2) in zip(detect(stages), weights, CORNERS, strict=True):
        inside = (x >= x1) & (x < x2) & (y >= y1) & (y < y2)
        across = np.maximum(0, 1 - abs(x[inside, None] / 4 - 0.5 - np.arange(32)))
        down = np.maximum(0, 1 - abs(y[inside, None] / 4 - 0.5 - np.arange(24)))
        logits = np.zeros(x.shape)
        logits[inside] = ((down @ np.tensordot(weight, prototypes[0], 1)) * across).sum(1)
        is_certain = ~inside | (abs(logits) > 1e-4)
        assert box.mask.area == in_frame(box.mask).sum() > 500
        np.testing.assert_array_equal(in_frame(box.mask)[is_certain], logits[is_certain] > 0)


@pytest.mark.parametrize("stages", STAGES)
def test_a_mask_covers_what_the_model_saw_and_no_padding(stages, device):
    """The mask is whatever is brighter than 0.4, which the letterbox's grey is too."""
    frame = np.zeros((HEIGHT, WIDTH), "u1")
    frame[50:130, 70:130] = frame[90:130, 130:230] = 204
    kernel = np.float32([1, 0, 0]).reshape(1, 3, 1, 1)
    nodes = [make.make_node("Conv", ["images", "kernel", "bias"], ["prototypes"])]
    output = on_grid([64, 48, 200, 200, 0.9, 1], cells=CELLS)
    weights = {"kernel": kernel, "bias": np.float32([-0.4])}
    save_model([output], 1, INPUT, nodes, weights, task="segment")
    (box,) = detect(stages, frame, device)
    found, bright = in_frame(box.mask), frame > 0
    assert (found & bright).sum() / (found | bright).sum() > 0.93


ODD_NAMES = [
    "it's",
    "a \"b\", {c}: 'd' \\",
    "猫 é 🐈",
    "tab\tline\n\x07\xa0\u200b\U000e0001",
    "=1+1",
    " @SUM(A1)",
    "007",
    "<img src=x onerror=alert(1)>",
]


def save_names(names):
    rows = [[5 + 10 * i, 40, 12 + 10 * i, 50, 0.9 - i / 100, i] for i in range(len(ODD_NAMES))]
    save_model([chosen(*rows)], 0, INPUT, task="detect", end2end=True, names=names)


@pytest.mark.parametrize(
    "names",
    [
        dict(enumerate(ODD_NAMES)),
        dict(reversed(list(enumerate(ODD_NAMES)))),
        ODD_NAMES,
        ascii(dict(enumerate(ODD_NAMES))),
        json.dumps(dict(enumerate(ODD_NAMES)), indent=1),
    ],
    ids=["dict", "reversed", "list", "ascii", "json"],
)
def test_names_are_read_as_python_and_json_write_them(names):
    save_names(names)
    assert [box.label for box in detect()] == ODD_NAMES


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("{1: 7, 2: np.str_('b'), 99999999999: 'c', 'x': 'd',}", [None, "7", "b"]),
        ("{0: '\\ud800', 1: '\\x', 2: 'open\\}", ["\ufffd", "\ufffd", "open\\"]),
        ("cat, dog", [None] * 3),
    ],
)
def test_a_class_without_a_readable_name_has_no_label(names, labels):
    save_names(names)
    assert [box.label for box in detect()[:3]] == labels


def grab(*outputs, stages=DETECT):
    Image.new("L", (WIDTH, HEIGHT), 50).save("in.png")
    words = [word for output in outputs for word in ("-o", output)]
    return cugrab_command("grab", "-c", "file:in.png", "-p", stages, "--json", *words)


def tables(stages=DETECT):
    summary = json.loads(grab("a.jsonl", "a.csv", "a.png", stages=stages).stdout)
    boxes = json.loads(pathlib.Path("a.jsonl").read_bytes())["boxes"]
    assert summary["cameras"][0]["boxes"] == boxes
    with open("a.csv", encoding="utf-8", newline="") as file:
        return boxes, list(csv.DictReader(file)), np.asarray(Image.open("a.png"))


def test_labels_stay_text_in_tables():
    save_names(ODD_NAMES)
    boxes, rows, _ = tables()
    assert [box["label"] for box in boxes] == ODD_NAMES
    cells = [*ODD_NAMES[:3], "tab line  \xa0\u200b\U000e0001", "'=1+1", "' @SUM(A1)", "'007"]
    assert [row["label"] for row in rows] == [*cells, ODD_NAMES[-1]]


def test_key_points_and_labels_are_saved():
    points = pose()
    points[1, :, 2] = [0.9, 0.1, 0.1, 0.1, np.nan]
    points[1, :2, :2] = [[60, 62], [70, 72]]
    save_task("pose", points.reshape(2, -1), kpt_shape=[5, 3])
    boxes, rows, picture = tables()
    expected = np.array(detect()[1].keypoints)
    np.testing.assert_allclose(np.array(boxes[1]["keypoints"], float), expected, atol=0.006)
    assert float(rows[1]["keypoint1.y"]) == boxes[1]["keypoints"][1][1]
    assert rows[1]["keypoint4.score"] == ""
    seen, hidden = (picture[int(y), int(x)].tolist() for x, y, _ in expected[:2])
    assert (seen, hidden) == ([0, 255, 0], [50, 50, 50])
    left, top = round(boxes[0]["x1"]), round(boxes[0]["y1"])
    caption = picture[top - 11 : top, left : left + 30].reshape(-1, 3)
    assert np.unique(caption, axis=0).tolist() == [[0, 0, 0], [0, 160, 255]]


def test_oriented_boxes_are_saved():
    save_task("obb", np.array([[0.4], [0.8]]))
    boxes, rows, picture = tables()
    box = boxes[1]
    keys = ["x", "y", "width", "height", "angle"]
    assert [box[key] for key in keys] == pytest.approx(detect()[1].oriented[:5], abs=0.006)
    assert [float(rows[1][key]) for key in keys] == [box[key] for key in keys]
    x, y = np.mean(box["corners"][1:3], axis=0).astype(int)
    assert picture[y, x].tolist() == [0, 255, 0]
    assert picture[int(box["y2"]) - 1, int(box["x1"])].tolist() == [50, 50, 50]


def test_masks_are_saved_and_python_draws_the_same():
    weights, prototypes = segments()
    save_task("segment", weights, more=[prototypes])
    boxes, rows, picture = tables()
    found = detect()
    assert boxes[1]["mask"] == {**found[1].mask._asdict(), "area": int(rows[1]["mask_area"])}
    x1, y1, x2, y2 = map(int, found[1][:4])
    inner = np.s_[y1 + 4 : y2 - 4, x1 + 4 : x2 - 4]
    np.testing.assert_array_equal(picture[inner][..., 1] > 50, in_frame(found[1].mask)[inner])
    own = cugrab.from_numpy(np.full((HEIGHT, WIDTH, 3), 50, "u1"), device="cpu")
    cugrab.draw_boxes(own, found)
    np.testing.assert_array_equal(own.numpy(), picture)


def test_a_frame_without_boxes_fills_every_column():
    save_task("pose", pose(2).reshape(2, -1), kpt_shape=[5, 2])
    _, (row,), _ = tables(f"stats | {DETECT} threshold=0.99")
    assert list(row)[7:13] == ["minimum", "maximum", "mean", "sharpness", "label", "keypoint0.x"]
    assert (row["mean"], row["keypoint4.y"]) == ("50", "")


def test_parts_that_do_not_fit_give_a_warning():
    save_task("pose", pose().reshape(2, -1), kpt_shape=[4, 3])
    result = grab("a.jsonl")
    assert "no key points" in result.stderr
    assert "keypoints" not in pathlib.Path("a.jsonl").read_text()
    save_task("segment", segments()[0])
    assert "no masks" in grab("a.jsonl").stderr


def test_a_box_is_still_a_tuple_of_six():
    save_task("pose", pose().reshape(2, -1), kpt_shape=[5, 3])
    box = detect()[0]
    assert box == cugrab.Box(*box) == tuple(box._asdict().values())
    assert len(box) == 6
    assert pickle.loads(pickle.dumps(box)).keypoints == box.keypoints
    assert (box.angle, box.mask, cugrab.Box._make(box).label) == (None, None, None)


def test_wild_values_are_drawn_within_the_picture():
    picture = cugrab.from_numpy(np.zeros((20, 30, 3), "u1"), device="cpu")
    far = [(-1e30, 5), (1e30, 5), (np.nan, np.inf), (np.nan, 0)]
    mask = (-5, 18, 2**31 - 1, 2, [0, 2**32 - 1, 7, 7])
    cugrab.draw_boxes(picture, [cugrab.Box(0, 0, 0, 0, 1, 0, "x", far, (0,) * 5 + (far,), mask)])
    assert picture.numpy()[18:, :, 1].all()
    assert not picture.numpy()[8:18].any()


def test_a_viewer_gets_masks_in_the_pixels_of_its_picture(view):
    weights, prototypes = segments()
    save_task("segment", weights, more=[prototypes])
    Image.new("L", (WIDTH, HEIGHT)).save("in.png")
    viewer = view("-c", "file:in.png", "-p", DETECT)
    query = "details=1&x=120&y=30&width=150&height=90&max_width=50&max_height=50"
    response = viewer.picture(query)
    box = json.loads(response.body[response.about["picture_bytes"] :])[0]
    del box["mask"]["area"]
    # At a third of the size, each pixel has the centre of a pixel of the frame.
    expected = in_frame(detect()[0].mask)[31:120:3, 121:270:3]
    assert expected.any()
    np.testing.assert_array_equal(in_frame(cugrab.Mask(**box["mask"]))[:30, :50], expected)
    assert box["label"] == "bird"

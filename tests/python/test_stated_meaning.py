"""What a model, a calibration or a bead list says about itself is followed, or refused by name."""

import json
import os
import pathlib

import numpy as np
import pytest
from bead_scene import scene
from command import cugrab_command, play, refusal
from PIL import Image
from yolo_models import chosen, on_grid, save_model

import cugrab

pytestmark = pytest.mark.usefixtures("_in_empty_folder")

THE_BOX = (250, 220, 350, 420, 0.9)


def detect(stages="detect model=model.onnx", shape=(640, 640)):
    return cugrab.Pipeline(stages)(cugrab.from_numpy(np.zeros(shape, "u1"), device="cpu")).boxes


MASKS = np.zeros((1, 32, 8, 8))
POINTS = [300, 300, 0.8] * 17
FRACTIONS = [300 / 640, 0.5, 100 / 640, 200 / 640]
POSE = {"task": "pose", "kpt_shape": [17, 3]}
MODELS = {
    "pose": ([on_grid([300, 320, 100, 200, 0, 0.9, *POINTS])], POSE),
    "obb": ([on_grid([300, 320, 200, 100, 0, 0.9, np.pi / 2])], {"task": "obb"}),
    "segment": ([on_grid([300, 320, 100, 200, 0, 0.9, *[2] * 32]), MASKS], {"task": "segment"}),
    "end2end_pose": ([chosen([*THE_BOX, 1, *POINTS])], {**POSE, "end2end": True}),
    "nms_segment": (
        [chosen([*THE_BOX, 1, *[0.5] * 32]), MASKS],
        {"task": "segment", "args": {"nms": True}},
    ),
    "end2end_obb": (
        [chosen([300, 320, 200, 100, 0.9, 1, np.pi / 2])],
        {"task": "obb", "end2end": True},
    ),
    "old_rtdetr": ([chosen([*FRACTIONS, 0, 0.9])], {"task": "detect", "description": "rt-detr-l"}),
    "new_rtdetr": ([chosen([*FRACTIONS, 0.9, 1])], {"task": "detect", "head": "RTDETRDecoder"}),
}


@pytest.mark.usefixtures("model_file")
class TestModels:
    @pytest.mark.parametrize("name", MODELS)
    def test_each_layout_gives_the_one_box(self, name):
        outputs, metadata = MODELS[name]
        save_model(outputs, 2, **metadata)
        (box,) = detect()
        assert box == pytest.approx((*THE_BOX, 1), abs=1e-3)

    def test_rtdetr_is_known_by_its_shape_and_gets_a_stretched_picture(self):
        save_model([chosen([*FRACTIONS, 0, 0, 0.9])], 3, task="detect")
        (box,) = detect(shape=(320, 640))
        assert box == pytest.approx((250, 110, 350, 210, 0.9, 2), abs=1e-3)

    def test_oriented_boxes_are_suppressed_by_their_true_overlap(self):
        thin = [300, 10, 0.9, np.pi / 4]
        save_model(
            [on_grid([300, 300, *thin], [315, 285, *thin], [302, 302, *thin])], 1, task="obb"
        )
        assert len(detect()) == 2

    def test_an_open_size_becomes_that_of_the_export(self):
        output = on_grid([100, 80, 20, 20, 0.9], cells=1050)
        save_model([output], 1, size=("h", "w"), task="detect", imgsz=[160, 320])
        (box,) = detect(shape=(320, 640))
        assert box[:4] == pytest.approx((180, 140, 220, 180))

    def test_what_contradicts_the_metadata_is_refused(self):
        save_model(MODELS["pose"][0], 2, **POSE)
        with pytest.raises(cugrab.InputError, match="another decoder"):
            detect("detect model=model.onnx decoder=yolov5")
        save_model(MODELS["pose"][0], 2, task="classify")
        with pytest.raises(cugrab.InputError, match="task is 'classify'"):
            detect()
        save_model(MODELS["obb"][0], 80, task="obb")
        with pytest.raises(cugrab.InputError, match="names 80 classes"):
            detect()


K = [300, 0, 320, 0, 300, 240, 0, 0, 1]
D = [-0.3, 0.1, 0, 0, 0]
PLAIN = f"camera_matrix: {K}\ndistortion_coeffs: {D}\n"
KALIBR = (
    "cam0:\n  camera_model: pinhole\n  intrinsics: [300, 300, 320, 240]\n"
    "  distortion_model: radtan\n  distortion_coeffs: [-0.3, 0.1, 0, 0]\n  resolution: [640, 480]\n"
)
OST = (
    "# oST version 5.0 parameters\n[image]\n\nwidth\n640\n\nheight\n480\n\n[narrow_stereo]\n\n"
    "camera matrix\n300 0 320\n0 300 240\n0 0 1\n\ndistortion\n-0.3 0.1 0 0 0\n"
)


def undistort_command(text, before=""):
    Image.fromarray(np.tile(np.arange(640, dtype="u2") * 100, (480, 1))).save("ramp.png")
    pathlib.Path("lens").write_bytes(text if isinstance(text, bytes) else text.encode())
    return "-p", before + "undistort calibration=lens"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (PLAIN, None),
        (KALIBR, None),
        (OST.replace("\n", "\r\n"), None),
        (json.dumps({"note": "\N{CAMERA}", "mtx": K, "dist": [D], "camera_model": "acA640"}), None),
        (f"M1: {K}\nD1: {D}\nM2: {K}\nD2: {D}\n", "second camera"),
        (PLAIN + "projection_matrix: [250, 0, 320, 0, 0, 250, 240, 0, 0, 0, 1, 0]", "projection"),
        (PLAIN.replace("300, 0,", "300, 0.5,"), "skew"),
        (OST + "rectification\n0.99 0.1 0\n-0.1 0.99 0\n0 0 1\n", "rectification"),
    ],
)
def test_a_calibration_is_applied_and_the_rest_is_named(text, warning):
    samples, printed = play("ramp.png", *undistort_command(text), dtype="u2")
    assert samples[240 * 640 + 100] == 12913
    assert warning in printed if warning else "warning" not in printed


@pytest.mark.parametrize(
    ("text", "before", "cause"),
    [
        (PLAIN + "camera_model: omni", "", "omni"),
        (KALIBR.replace("radtan", "fov"), "", "fov"),
        (PLAIN + "width: 1280\nheight: 960", "", "1280x960"),
        (KALIBR.replace("640, 480", "752, 480"), "", "752x480"),
        (f"K: {np.reshape(K, (3, 3)).T.tolist()}\nD: {D}", "", "transposed"),
        (PLAIN + "binning_x: 2", "", "binning_x"),
        (b"PK\3\4\0\0", "", ".npz"),
        (PLAIN, "crop x=100 width=400 height=200 | flip axis=x | ", "follows crop"),
        (PLAIN, "resize width=320 height=240 | gamma value=2 | ", "follows resize"),
    ],
)
def test_a_calibration_that_does_not_fit_is_refused(text, before, cause):
    message = refusal("grab", "-c", "file:ramp.png", *undistort_command(text, before))
    assert cause in message
    assert "lens" in message


@pytest.mark.parametrize("before", ["flip axis=x", "crop width=620 height=470"])
def test_a_calibration_that_may_fit_a_changed_image_gets_a_warning(before):
    centred = PLAIN.replace("320", "310").replace("240", "235")
    _, printed = play("ramp.png", *undistort_command(centred, before + " | "), dtype="u2")
    assert f"undistort follows {before.split()[0]}" in printed


def track(source, *options):
    printed = cugrab_command("track", "-c", f"file:{source}", *options, "-o", "-").stdout
    return np.genfromtxt(printed.splitlines(), delimiter=",", names=True, ndmin=1)


def test_beads_are_tracked_in_colour_and_float_files():
    gray = (scene(41.3, 39.6, 9) >> 8).astype("u1")
    Image.fromarray(gray).save("gray.png")
    Image.fromarray(np.dstack([gray] * 3)).save("colour.png")
    Image.fromarray(gray.astype("f4")).save("float.tif")
    expected = track("gray.png", "--beads", "auto")
    for name in ("colour.png", "float.tif"):
        found = track(name, "--beads", "auto")
        for column in ("x", "y", "mean"):
            assert found[column] == pytest.approx(expected[column], abs=0.01)


TRACKMATE = (
    "LABEL,POSITION_X,POSITION_Y,FRAME\nLabel,X,Y,Frame\nLabel,X,Y,Frame\n,(pixel),(pixel),\n"
)


@pytest.mark.parametrize(
    "text",
    [
        ",y,x,mass,frame\n0,60.7,80.2,9,1\n1,60.6,80.3,9,0\n2,60.8,80.1,9,2\n",
        TRACKMATE + "ID1,80.3,60.6,0\n",
        "# beads of the third run\n80.3 60.6\n",
    ],
)
def test_a_list_has_each_bead_once(text):
    pathlib.Path("beads.csv").write_text(text)
    assert np.array_equal(cugrab.read_beads("beads.csv"), [(80.3, 60.6)])


def test_a_list_in_micrometres_is_refused():
    pathlib.Path("beads.csv").write_text(TRACKMATE.replace("pixel", "micron") + "ID1,8,6,0\n")
    with pytest.raises(cugrab.InputError, match="not in pixels"):
        cugrab.read_beads("beads.csv")


def test_planes_go_by_the_sequence_and_none_may_be_empty():
    os.mkdir("stack")
    for number in range(40):
        cugrab.write_image(f"stack/{number}.png", scene(41, 39, number // 2))
    pathlib.Path("beads.csv").write_text("41,39\n")
    cugrab_command("grab", "-c", "file:stack", "--record", "run")
    rows = pathlib.Path("run/index.csv").read_text().splitlines(keepends=True)
    pathlib.Path("run/index.csv").write_text("".join(rows[:4] + rows[5:7] + rows[8:]))
    make = ["track", "-c", "file:run", "--beads", "beads.csv", "--make-lut", "z.radialzlut"]
    assert "plane 3 of the focus stack has no frame" in refusal(*make)
    cugrab_command(*make, "--frames-per-plane", 2)
    found = track("stack/30.png", "--beads", "beads.csv", "--lut", "z.radialzlut")
    assert found["z"] == pytest.approx([15], abs=0.1)

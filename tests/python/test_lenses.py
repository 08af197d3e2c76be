"""Stereo files of every make, matrices as arrays, and crops before undistort."""

import json
import pathlib

import numpy as np
import pytest

import cugrab

SIZE = (160, 120)
K1 = np.array([[150, 0, 81], [0, 152, 59], [0, 0, 1.0]])
K2 = np.array([[148, 0, 78], [0, 149, 62], [0, 0, 1.0]])
D1, D2 = [-0.2, 0.05, 0.001, 0.002, 0], [-0.15, 0.03, -0.002, 0.001, 0]
R = np.array([[np.cos(0.05), 0, np.sin(0.05)], [0, 1, 0], [-np.sin(0.05), 0, np.cos(0.05)]])
T = np.array([-0.1, 0.004, 0.002])
RAMPS = (np.dstack([*np.meshgrid(range(160), range(120)), np.ones((120, 160))]) * 400).astype("u2")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text):
    pathlib.Path("lens").write_bytes(text.encode())
    return "lens"


def yaml(indent="", **entries):
    return "".join(f"{indent}{k}: {json.dumps(np.array(v).tolist())}\n" for k, v in entries.items())


def pixels(image):
    return np.asarray(image).astype(int)


def rig(model="pinhole"):
    count = 4 if model == "fisheye" else 5
    left = cugrab.Calibration(K1, D1[:count], model=model, size=SIZE)
    right = cugrab.Calibration(K2, D2[:count], model=model, size=SIZE)
    return cugrab.stereo_rectify(left, right, R, T)


def kalibr(model):
    def camera(k, d):
        return yaml(
            "  ",
            camera_model="pinhole",
            distortion_model=model,
            intrinsics=k[[0, 1, 0, 1], [0, 1, 2, 2]],
            distortion_coeffs=d[:4],
            resolution=SIZE,
        )

    pose = yaml("  ", T_cn_cnm1=np.vstack([np.c_[R, T], [0, 0, 0, 1]]))
    return f"cam0:\n{camera(K1, D1)}cam1:\n{pose}{camera(K2, D2)}"


def ost(camera):
    matrices = camera.camera_matrix, camera.distortion, camera.rotation, camera.projection
    names = "camera matrix", "distortion", "rectification", "projection"
    return "[image]\nwidth\n160\nheight\n120\n[stereo]\n" + "".join(
        f"{name}\n{' '.join(map(str, m.ravel()))}\n"
        for name, m in zip(names, matrices, strict=True)
    )


def stereo_files():
    left, right = rig()
    pose = yaml(R=R, T=T)
    stored = yaml(R1=left.rotation, R2=right.rotation, P1=left.projection, P2=right.projection)
    both = yaml(M1=K1, D1=D1, M2=K2, D2=D2)
    return [
        both + pose,
        both + stored,
        f"%YAML:1.0\n---\n{both}%YAML:1.0\n---\n{stored}",
        yaml(K0=K1, D0=D1, K1=K2, D1=D2, R=[0, 0.05, 0], T=T),
        yaml(cameraMatrixL=K1, distCoeffsL=D1, cameraMatrixR=K2, distCoeffsR=D2) + stored,
        yaml(**{"LEFT.K": K1, "LEFT.D": D1, "RIGHT.K": K2, "RIGHT.D": D2}) + pose,
        kalibr("radtan"),
        ost(left) + ost(right),
    ]


@pytest.mark.parametrize("number", range(8))
def test_every_spelling_of_a_rig_gives_the_same_pair(number):
    path = saved("\ufeff" + stereo_files()[number].replace("\n", "\r\n"))
    for side, camera in zip(("left", "right"), rig(), strict=True):
        read = cugrab.read_calibration(path, rectify=side, size=SIZE)
        assert read.projection == pytest.approx(camera.projection)
        expected = pixels(cugrab.undistort(RAMPS, camera))
        assert abs(pixels(cugrab.undistort(RAMPS, path, rectify=side)) - expected).max() <= 1


def test_a_point_lands_on_one_row_and_its_disparity_gives_its_depth():
    left, right = rig()
    point = np.array([0.2, -0.1, 2.0])
    a = left.projection[:, :3] @ left.rotation @ point
    b = right.projection[:, :3] @ right.rotation @ (R @ point + T)
    assert a[1] / a[2] == pytest.approx(b[1] / b[2])
    assert -right.projection[0, 3] / (a[0] / a[2] - b[0] / b[2]) == pytest.approx(a[2])


def test_kalibr_ros_and_arrays_agree_on_a_fisheye():
    _, right = rig("fisheye")
    expected = pixels(cugrab.undistort(RAMPS, right))
    matrices = {"camera_matrix": K2, "distortion": D2[:4], "projection": right.projection}
    ros = yaml(**matrices, rectification_matrix=right.rotation, distortion_model="equidistant")
    for result in (
        cugrab.undistort(RAMPS, saved(kalibr("equidistant")), rectify="right"),
        cugrab.undistort(RAMPS, saved(ros), rectify="yes"),
        cugrab.undistort(RAMPS, **matrices, rotation=right.rotation, model="fisheye"),
        cugrab.Pipeline(right.stage())(RAMPS).image,
    ):
        assert abs(pixels(result) - expected).max() <= 1


@pytest.mark.parametrize("fuse", [False, True])
@pytest.mark.parametrize("size", [SIZE, None])
@pytest.mark.parametrize("rectify", ["no", "right"])
def test_undistort_follows_crops(fuse, size, rectify, caplog):
    saved(stereo_files()[0] + (yaml(image_size=size) if size else ""))
    crops = "crop x=10 y=4 width=140 height=110 | crop x=20 y=16 width=100 height=80"
    stage = f"undistort calibration=lens rectify={rectify}"
    whole = pixels(cugrab.Pipeline(stage)(RAMPS).image)[20:100, 30:130]
    pipeline = cugrab.Pipeline(f"{crops} | convert bits=16 | {stage}", fuse=fuse)
    expected = np.clip(whole, np.array([30, 20, 0]) * 400, np.array([129, 99, 1]) * 400)
    assert abs(pixels(pipeline(RAMPS).image) - expected).max() <= 1
    assert ("states no size" in caplog.text) == (size is None)
    with pytest.raises(cugrab.InputError, match="another plan"):
        pipeline.set("undistort", rectify=rectify)


def test_a_calibration_can_be_cropped():
    _, right = rig()
    part = cugrab.undistort(RAMPS[20:100, 30:130].copy(), right.cropped(30, 20, 100, 80))
    whole = cugrab.undistort(RAMPS, right)
    assert abs(pixels(part)[30:50, 40:60] - pixels(whole)[50:70, 70:90]).max() <= 1


def test_four_coefficients_without_a_model_are_never_read_silently(caplog):
    assert cugrab.read_calibration(saved(yaml(K=K1, D=D1[:4]))).model == "pinhole"
    assert "may be a fisheye" in caplog.text
    with pytest.raises(cugrab.InputError, match="may be a fisheye"):
        cugrab.read_calibration(saved(yaml(K=K1, D=[0.1, 0.1, -0.2, 0.1])))
    assert cugrab.read_calibration("lens", model="fisheye").model == "fisheye"
    with pytest.raises(cugrab.InputError, match="two lens models"):
        cugrab.Calibration(K1, D1[:4])


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (kalibr("fov"), {}, "fov"),
        (kalibr("radtan").replace("pinhole", "omni"), {}, "omni"),
        (kalibr("radtan"), {"model": "fisheye"}, "contradicts"),
        (kalibr("radtan"), {"size": (80, 60)}, "contradicts"),
        (kalibr("radtan"), {"rectify": "yes"}, "two cameras"),
        (kalibr("radtan").replace("T_cn", "X"), {"rectify": "left"}, "nor R and T"),
        (yaml(K=K1, D=D1), {"rectify": "right"}, "one camera"),
        (yaml(K=K1, D=D1), {"rectify": "yes"}, "no projection"),
        (yaml(K=K1, D=[0.1] * 10), {}, "10 distortion"),
        (yaml(K=K1, D=[0.1] * 5, fisheye=True), {}, "a fisheye has 4"),
        (yaml(K=K1, D=D1, R=R * 2, P=K1), {"rectify": "yes"}, "rotation matrix"),
        (yaml(K1=K1, D1=D1, K2=K2, R=R, T=T), {"rectify": "right"}, "distortion_coefficients"),
        (yaml(K=K1, D=D1), {"distortion": D1}, "either"),
    ],
    ids=range(13),
)
def test_what_cannot_be_applied_is_refused(text, options, cause):
    with pytest.raises(cugrab.InputError, match=cause):
        cugrab.undistort(RAMPS, saved(text), **options)

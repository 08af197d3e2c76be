"""Tests the requests with which the live page sets a camera up."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from viewer import SMALL, eventually


def shown(viewer):
    about = viewer.picture().about
    return about["width"], about["height"], about["format"]


def await_more_frames(viewer):
    before = viewer.camera()["delivered"]
    eventually(lambda: viewer.camera()["delivered"] > before + 2)


def test_the_size_and_format_change_and_the_counts_carry_over(view, device, tmp_path):
    viewer = view(*SMALL, "-p", "stats", "-o", "all.jsonl", "--device", device)
    await_more_frames(viewer)
    for name, value in [("Width", 800), ("PixelFormat", "BayerRG12p"), ("Height", 100)]:
        assert viewer.set(name, value).status == 204
    eventually(lambda: shown(viewer) == (800, 100, "BayerRG12p"))
    camera = viewer.stop()["cameras"][0]
    assert (camera["width"], camera["height"], camera["format"]) == (800, 100, "BayerRG12p")
    lines = (tmp_path / "all.jsonl").read_text().splitlines()
    assert len(lines) + camera["unsaved"] == camera["delivered"]


def test_a_refused_change_leaves_the_camera_running_as_before(view, device):
    pipeline = "crop x=0 y=0 width=600 height=400 | demosaic"
    viewer = view(
        *SMALL, "--set=PixelFormat=BayerRG8", "--set=OffsetX=8", "-p", pipeline, "--device", device
    )
    for refusal, cause in [
        (viewer.set("Width", -1), b"Width"),
        (viewer.set("Width", 320), b"crop"),
        (viewer.set("PixelFormat", "Mono8"), b"demosaic"),
        (viewer.post("region", x=40, y=40, width=64, height=64), b"crop"),
    ]:
        assert (refusal.status, cause in refusal.body) == (400, True), refusal.body
    names = ("Width", "Height", "OffsetX", "OffsetY", "PixelFormat")
    assert [viewer.feature(name) for name in names] == [640, 480, 8, 0, "BayerRG8"]
    await_more_frames(viewer)


def test_a_restart_keeps_the_frame_limit_and_the_software_triggers(view):
    viewer = view(*SMALL, "-n", "40", "--trigger", "Software", "--trigger-rate", "40")
    assert viewer.set("Width", 320).status == 204
    camera = viewer.await_end()["cameras"][0]
    assert (camera["delivered"], camera["width"]) == (40, 320)


@pytest.mark.parametrize(
    ("options", "cause"), [("-c sim --match count", b"matched"), ("--stack -o a.npy", b"stack")]
)
def test_a_matched_or_stacked_run_refuses_to_restart(view, options, cause):
    viewer = view(*SMALL, *options.split())
    refusal = viewer.set("Width", 320)
    assert (refusal.status, cause in refusal.body) == (400, True)
    await_more_frames(viewer)


@pytest.mark.parametrize("camera", ["sim", "sim-gige"])
def test_a_region_of_interest_keeps_the_bayer_pattern(view, camera):
    viewer = view("-c", camera, *SMALL[2:], "--set=PixelFormat=BayerRG8")
    answer = viewer.post("region", x=33, y=21, width=203, height=101)
    assert json.loads(answer.body) == {"x": 32, "y": 20, "width": 200, "height": 100}
    eventually(lambda: shown(viewer) == (200, 100, "BayerRG8"))


def test_levels_samples_and_clipping_are_those_of_the_raw_frame(view, device, tmp_path):
    mosaic = np.random.default_rng(2).integers(0, 4000, (48, 64), np.uint16)
    mosaic[10, 20] = 4095
    mosaic.tofile(tmp_path / "a.raw")
    layout = ["--set=Width=64", "--set=Height=48", "--set=PixelFormat=BayerGR12"]
    viewer = view("-c", "file:a.raw", *layout, "--device", device)

    levels = viewer.levels("x=3&y=1&width=40&height=30")
    names = np.tile([["G", "R"], ["B", "G"]], (24, 32))[1:31, 3:43]
    for name, colour in zip("RGB", levels["colours"], strict=True):
        own = mosaic[1:31, 3:43][names == name]
        assert colour["histogram"] == np.bincount(own >> 4, minlength=256).tolist()
        assert (colour["maximum"], colour["mean"]) == (own.max(), pytest.approx(own.mean()))
    assert [colour["clipped"] for colour in levels["colours"]] == [0, 1, 0]

    wanted = "samples_x=5&samples_y=7&samples_width=3&samples_height=2"
    picture = viewer.picture(f"max_width=32&clipped=1&{wanted}")
    body = io.BytesIO(picture.body[picture.about["picture_bytes"] :])
    mask = np.asarray(Image.open(io.BytesIO(body.read(picture.about["clipped_bytes"]))))
    assert np.argwhere(mask).tolist() == [[5, 10]]
    assert json.load(body) == mosaic[7:9, 5:8].ravel().tolist()


def test_the_focus_measure_follows_blur_and_not_brightness(view, tmp_path):
    sharp = np.random.default_rng(3).integers(500, 4000, (16, 16)).repeat(4, 0).repeat(4, 1)
    blurred = sum(np.roll(sharp, (i, j), (0, 1)) for i in range(-2, 3) for j in range(-2, 3)) // 25
    np.save(tmp_path / "a.npy", np.hstack([sharp, 8 * sharp, 8 * blurred]).astype(np.uint16))
    viewer = view("-c", "file:a.npy")
    dark, bright, soft = (viewer.levels(f"x={x}&width=64&height=64")["focus"] for x in (0, 64, 128))
    assert dark == pytest.approx(bright)
    assert 0 < soft < 0.7 * bright


def test_a_pause_holds_the_picture_while_the_run_goes_on(view):
    viewer = view(*SMALL)
    viewer.picture()
    assert viewer.post("display", paused=True).status == 204
    await_more_frames(viewer)
    held = viewer.picture().about["number"]
    assert viewer.picture(f"after={held}").about["number"] == held
    viewer.post("display", paused=False)
    eventually(lambda: viewer.picture().about["number"] > held)


def test_recordings_go_to_new_folders_that_the_server_names(view, tmp_path):
    viewer = view(*SMALL, "--recordings", "clips")
    assert viewer.post("recording", on=True, folder="elsewhere").status == 400
    done = []
    for _ in range(2):
        assert viewer.post("recording", on=True).status == 200
        eventually(lambda: viewer.camera()["recording"]["recorded"])
        assert viewer.set("Width", 320).status == 400
        done.append(json.loads(viewer.post("recording", on=False).body))
    assert sorted(tmp_path / each["folder"] for each in done) == sorted(tmp_path.glob("clips/*"))
    for each in done:
        assert (tmp_path / each["folder"] / "frames.raw").stat().st_size >= each[
            "recorded"
        ] * 640 * 480
    assert viewer.stop()["cameras"][0]["recorded"] == sum(each["recorded"] for each in done)
    assert shown(view("-c", f"file:{done[1]['folder']}")) == (640, 480, "Mono8")


def test_a_recording_that_cannot_start_leaves_the_run_alone(view, tmp_path):
    (tmp_path / "recordings").write_text("a file")
    viewer = view(*SMALL)
    refusal = viewer.post("recording", on=True)
    assert (refusal.status >= 400, b"recordings" in refusal.body) == (True, True)
    await_more_frames(viewer)


def test_every_control_is_guarded(view, tmp_path):
    viewer = view(*SMALL, "--allow-host", "board.test")
    good = {"Content_Type": "application/json", "Authorization": f"Bearer {viewer.token}"}
    for what, body in [
        ("region", '{"x": 0, "y": 0, "width": 64, "height": 64}'),
        ("display", '{"paused": true}'),
        ("recording", '{"on": true}'),
    ]:
        path = f"/cameras/0/{what}"
        assert viewer.ask(path, body, **good | {"Authorization": ""}).status == 401
        assert viewer.ask(path, body, **good | {"Origin": "http://other.test"}).status == 403
        assert viewer.ask(path, body, **good | {"Content_Type": "text/plain"}).status == 415
        assert viewer.ask(path, **good).status == 404
        for bad in ("", "[]", "{}", body.replace("true", "1").replace("64", "1e99")):
            assert viewer.ask(path, bad, **good).status == 400
    camera = json.loads(viewer.ask("/state", **good).body)["cameras"][0]
    assert (camera["width"], camera["paused"], list(tmp_path.glob("rec*"))) == (640, False, [])
